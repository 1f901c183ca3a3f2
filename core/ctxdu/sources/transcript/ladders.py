"""The order in which a transcript is cut. Only a budget that the user sets takes these steps.

Results, calls and replies go as they do in a message list. What shortens text is imported late,
since the status line never cuts.
"""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from ctxdu.clients.events import Entry
from ctxdu.clients.tools import ToolUse
from ctxdu.model.context import Count, Ladder, Level, Step
from ctxdu.pruning.superseded import Record
from ctxdu.sources.transcript.dead_weight import record_of
from ctxdu.sources.transcript.ledger import LedgerLine

if TYPE_CHECKING:
    from ctxdu.pruning.ladders import RecordLadder

_STANDING_ORDERS = ("instructions", "summary", "memory", "plan")
_BY_THE_MODEL = ("thinking", "reply", "call")
# Chosen: the budget is not known here, and a window is usually cut to about a third.
_SHARE_KEPT = 1 / 3


class WindowLadders:
    """The ladder of each line of a window. Nothing is worked out until one is asked for."""

    def __init__(self, lines: Sequence[LedgerLine]) -> None:
        # A ledger that is being followed goes on changing its lines.
        self._lines = [replace(line) for line in lines]

    def at(self, index: int, text: str, level: Level, count: Count) -> Ladder:
        """`text` is the item's, which only stands in where the log holds none."""
        line, shared = self._lines[index], self._shared[index]
        entry = line.entry
        drop = _own_drop(line)
        if drop is None and shared.drop:
            drop = replace(shared.drop, reason="newer steps need the room in your budget")
        if text != entry.text or entry.kind not in ("result", "call", "reply"):
            return Ladder(text, (drop,) if drop else ())
        ladder = replace(shared, drop=drop).at(level, count)
        if entry.kind == "call" and entry.tool and isinstance(entry.tool.arguments, dict):
            return Ladder(text, tuple(_spelled(step, entry.tool) for step in ladder.steps))
        return ladder

    @cached_property
    def _shared(self) -> "list[RecordLadder]":
        from ctxdu.pruning.ladders import ladders_of
        from ctxdu.pruning.worth import ages_in_turns

        ages = ages_in_turns([line.entry.kind in _BY_THE_MODEL for line in self._lines])
        records = list(map(_record, self._lines, ages))
        return ladders_of(records, int(sum(one.size for one in records) * _SHARE_KEPT))


def _record(line: LedgerLine, age: int) -> Record:
    entry = line.entry
    is_in_a_turn = entry.kind in ("reply", "call", "result")
    return record_of(line)._replace(
        text=_as_sent(entry),
        age=age,
        group=str(age) if is_in_a_turn else None,
        protected=not is_in_a_turn,
    )


def _as_sent(entry: Entry) -> str:
    if entry.kind == "call" and entry.tool and isinstance(entry.tool.arguments, dict):
        return json.dumps(entry.tool.arguments, ensure_ascii=False, default=str)
    return entry.text


def _spelled(step: Step, tool: ToolUse) -> Step:
    """A call is shortened as JSON, and shown as the transcript shows its other calls."""
    if (shorten := step.shorten) is None:
        return step
    return replace(step, shorten=lambda room: ToolUse(tool.name, json.loads(shorten(room))).text)


def _own_drop(line: LedgerLine) -> Step | None:
    """For what does not go with its turn."""
    from ctxdu.pruning.worth import Worth

    entry, call = line.entry, line.call
    if entry.kind == "request":
        return Step((Worth.ESSENTIAL, 2, call), "your budget has no room even for your own words")
    if entry.kind in _STANDING_ORDERS or (entry.tool and entry.tool.action == "plan"):
        return Step((Worth.ESSENTIAL, 1, call), "your budget has no room even for this")
    if entry.kind in ("thinking", "notice"):
        return Step((Worth.ROUTINE, call), "thinking and notices go before the work itself")
    if entry.kind in ("tools", "skill"):
        return Step((Worth.IN_USE, call), "the work needs the room in your budget")
    return None
