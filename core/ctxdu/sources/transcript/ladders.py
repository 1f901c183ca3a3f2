"""The cuts that a copy of a transcript can carry out, and their order.

Results, calls and replies get shorter as they do in a message list. None is removed, so every
call keeps its result, and each says how to get its whole text back. What shortens text is imported
late, since the status line never cuts.
"""

import json
import math
import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from ctxdu.clients.events import Call, Entry
from ctxdu.io.references import recall_command
from ctxdu.model.context import Count, Ladder, Level, Renditions, Step
from ctxdu.model.facts import Link
from ctxdu.pruning.recallable import (
    arguments_with_command,
    bare_arguments,
    command_in,
    names_for_stubs,
    stub_of,
    with_command,
    without_command,
)
from ctxdu.pruning.stubs import is_stub, stub_naming
from ctxdu.pruning.superseded import Record
from ctxdu.pruning.thinking import SPOILED, binds_thinking
from ctxdu.sources.transcript.dead_weight import record_of
from ctxdu.sources.transcript.gauge import CLAUDE_TOKENIZERS
from ctxdu.sources.transcript.ledger import Ledger, LedgerLine

if TYPE_CHECKING:
    from ctxdu.pruning.ladders import RecordLadder

BY_THE_MODEL = ("thinking", "reply", "call")

# Chosen: the budget is not known here, and a window is usually cut to about a third.
_SHARE_KEPT = 1 / 3
_SHORTENED = ("reply", "call", "result")
# A tag on a line of its own, and the short one-line elements that follow it.
_TAGS = re.compile(r"\s*<[\w-]+>\n(?:<([\w-]+)>.{0,200}</\1>\n)*")
_NOT_FROM_A_MESSAGE = ("system", "tools", "skill")
# Only the places of cuts are chosen by length, since a tokenizer is slow. What is left is counted.
_CHARACTERS_A_TOKEN = 4
# Tuned on real transcripts. A cut costs its command, about 20 tokens, and must save more than that.
_LEAST_CUT = 35
# Further from the local count, a measured size is of other text than the log holds.
_LEAST_SCALE, _MOST_SCALE = 0.7, 1.5


class WindowLadders:
    """The cuts of each line of a window. Nothing is worked out until one is asked for."""

    def __init__(
        self, ledger: Ledger, ids: Sequence[str], calls: Sequence[Call], *, model: str, log: Link
    ) -> None:
        # A ledger that is being followed goes on changing its lines.
        self.lines = [replace(line) for line in ledger.lines]
        self.ids = ids
        self.calls = calls
        self.gauge = ledger.gauge
        self.log = log
        self._model = model
        self._cuts: dict[int, LineCuts] = {}

    def of(self, index: int) -> "LineCuts | None":
        """None for a line that a copy cannot change."""
        line = self.lines[index]
        entry = line.entry
        if entry.kind == "thinking":
            can_change = index in self.removable_thinking
        else:
            is_logged = entry.is_text_sent and bool(entry.text or entry.images)
            is_fixed = entry.is_fixed or entry.kind in _NOT_FROM_A_MESSAGE
            can_change = is_logged and not (is_fixed or line.note or line.is_inferred)
        return self._cuts.setdefault(index, LineCuts(self, index)) if can_change else None

    @cached_property
    def binds_thinking(self) -> bool:
        """Whether the model rejects signed thinking that follows a cut."""
        return self.gauge.family in CLAUDE_TOKENIZERS and binds_thinking(self._model)

    @cached_property
    def removable_thinking(self) -> frozenset[int]:
        """Only Claude's. Other providers want a call's reasoning to stay with it."""
        if self.gauge.family not in CLAUDE_TOKENIZERS:
            return frozenset()
        logged = {entry for call in self.calls for entry in call.response}
        end = len(self.lines) if self.binds_thinking else self._start_of_open_turn()
        entries = enumerate(line.entry for line in self.lines[:end])
        return frozenset(at for at, one in entries if one.kind == "thinking" and one in logged)

    def _start_of_open_turn(self) -> int:
        """Older models need the thinking of a turn that is still calling tools."""
        kinds = [line.entry.kind for line in self.lines]
        last = max((at for at, kind in enumerate(kinds) if kind in BY_THE_MODEL), default=0)
        if kinds[last : last + 1] == ["reply"]:
            return len(kinds)
        # What the user types beside a result does not end the turn.
        said = [(at, kind) for at, kind in enumerate(kinds) if kind in (*_SHORTENED, "request")]
        pairs = pairwise(said)
        starts = (at for (_, before), (at, kind) in pairs if (before, kind) == ("reply", "request"))
        return max(starts, default=0)

    def spoiled(self, renditions: Renditions) -> dict[str, str]:
        """A block is bound to all before it, so after any cut they all go."""
        if not self.binds_thinking or not any(map(partial(self.is_cut, renditions), self._cuts)):
            return {}
        ids = (self.ids[at] for at in sorted(self.removable_thinking))
        return {id: SPOILED for id in ids if renditions.get(id)}

    def is_cut(self, renditions: Renditions, index: int) -> bool:
        text = renditions.get(self.ids[index])
        cuts = self._cuts.get(index)
        return cuts is not None and text is not None and (not text or text in cuts.made)

    @cached_property
    def ages(self) -> list[int]:
        from ctxdu.pruning.worth import ages_in_turns

        return ages_in_turns([line.entry.kind in BY_THE_MODEL for line in self.lines])

    @cached_property
    def shared(self) -> "list[RecordLadder]":
        from ctxdu.pruning.ladders import ladders_of

        records = list(map(_record, self.lines, self.ages))
        visible = sum(line.tokens for line in self.lines if line.entry.kind != "thinking")
        return ladders_of(records, int(visible * _SHARE_KEPT))

    @cached_property
    def names(self) -> list[list[str]]:
        return names_for_stubs([one.record for one in self.shared], _by_length)


class LineCuts:
    def __init__(self, window: WindowLadders, index: int) -> None:
        self._window = window
        self._index = index
        self._line = window.lines[index]
        self._entry = self._line.entry
        self.made: dict[str, dict[str, Any] | None] = {}
        """Each shorter text that was made, with its arguments if it is a call that has a map."""

    @property
    def is_work(self) -> bool:
        """Anything else is cut only if the user drops it."""
        entry = self._entry
        has_unlogged_part = entry.kind == "result" and entry.stretch  # A tool's schema, or a PDF.
        return _kind(entry) in _SHORTENED and not has_unlogged_part and not _is_the_users(entry)

    def ladder(self, text: str, level: Level, count: Count) -> Ladder:
        """`text` is the item's, which only stands in where the log holds none."""
        from ctxdu.pruning.worth import Worth

        entry = self._entry
        if entry.kind == "thinking":
            first = (Worth.SUPERSEDED, -1, self._index)
            return Ladder(text, (Step(first, "thinking goes before the work itself"),))
        if not self.is_work:
            return Ladder(text)
        shared = self._window.shared[self._index]
        steps = [
            replace(step, shorten=partial(self._shortened, step.shorten, text))
            for step in shared.at(None, _by_length).steps
            if step.shorten
        ]
        if entry.images:
            rank = (Worth.ORDINARY, shared.appraisal.per_token)
            steps = [Step(rank, "an image", lambda _: self.stub(""))]
        # In place of the drop that a message list would make. It saves little, and loses names.
        # So it comes after every other ordinary cut.
        if _by_length(text) > _LEAST_CUT:
            age = shared.record.age
            last = (Worth.ORDINARY if age else Worth.ESSENTIAL, math.inf, -age)
            steps.append(Step(last, "no room for more than a stub", lambda _: self.stub("")))
        is_capped = level and entry.kind == "result" and not entry.images
        return Ladder(self._capped(level, count) if is_capped else text, tuple(steps))

    def dropped(self, why: str) -> str | None:
        """Only the user may drop what is not the agent's work."""
        return self.stub(why) if self.is_work or not why else None

    def stub(self, why: str) -> str:
        """Dead weight has a `why`, and keeps its names. What the user dropped keeps nothing."""
        entry = self._entry
        if entry.kind == "thinking":
            return ""
        if (arguments := _arguments_of(entry)) is not None:
            return self._as_call(bare_arguments(arguments))
        record = self._window.shared[self._index].record
        names = self._window.names[self._index] if why else ()
        return self._as_text(stub_of(record, why, names))

    @property
    def text_size(self) -> int:
        """Without the frame around it, which no cut takes away."""
        return max(0, self._line.tokens - self._window.gauge.frame(self._entry))

    def size_of(self, text: str) -> int:
        shorter = replace(self._entry, text=text, images=())
        return round(self._window.gauge.weight(shorter) * self._scale)

    @cached_property
    def _scale(self) -> float:
        scale = self._line.tokens / max(1, self._window.gauge.weight(self._entry))
        return scale if _LEAST_SCALE <= scale <= _MOST_SCALE else 1

    def _shortened(self, shorten: Callable[[int], str], whole: str, room: int) -> str:
        record = self._window.shared[self._index].record
        text = shorten(room)
        if record.kind == "result" and is_stub(text):
            text = stub_naming("", text, self._window.names[self._index])
        if _by_length(record.text) - _by_length(text) < _LEAST_CUT:
            return whole
        if _arguments_of(self._entry) is None:
            return self._as_text(text)
        return self._as_call(json.loads(text))

    def _capped(self, level: Level, count: Count) -> str:
        from ctxdu.pruning.results import Result

        text = self._entry.text
        if level is None or count(text) <= level.token_target:
            return text
        room = level.token_target - count(with_command("", self._command)) - 1
        body = Result(name="", head="", body=without_command(text))
        return self._as_text(body.within(room, level, count))

    def _as_text(self, kept: str) -> str:
        opening = _opening_of(self._entry)
        kept = opening + kept.removeprefix(opening)
        return self._noted(with_command(kept, self._command), None)

    def _as_call(self, kept: dict[str, Any]) -> str:
        entry = self._entry
        arguments = arguments_with_command(kept, _arguments_of(entry), self._command)
        if arguments is None or entry.tool is None:
            return entry.text
        return self._noted(replace(entry.tool, arguments=arguments).text, arguments)

    def _noted(self, text: str, arguments: dict[str, Any] | None) -> str:
        if text != self._entry.text:
            self.made[text] = arguments
        return text

    @cached_property
    def _command(self) -> str:
        """What an earlier trim cut is whole only where that trim said."""
        window = self._window
        return command_in(self._entry.text) or recall_command(window.log, window.ids[self._index])


def _kind(entry: Entry) -> str:
    """A subagent that ran in the background reports in a notice."""
    return "result" if entry.agent and _opening_of(entry) else entry.kind


def _opening_of(entry: Entry) -> str:
    """A notice keeps its first tags. Without them it would pass for the user's words."""
    tags = _TAGS.match(entry.text) if entry.kind == "notice" else None
    return tags[0] if tags else ""


def _is_the_users(entry: Entry) -> bool:
    """An answer, a refusal and an edited plan all reach the agent as a tool's result."""
    is_answer = entry.tool and (entry.tool.questions or entry.tool.proposes_plan)
    return bool(entry.answers or entry.is_interruption or is_answer)


def _by_length(text: str) -> int:
    return -(-len(text) // _CHARACTERS_A_TOKEN)


def _arguments_of(entry: Entry) -> dict[str, Any] | None:
    arguments = entry.tool.arguments if entry.kind == "call" and entry.tool else None
    return arguments if isinstance(arguments, dict) else None


def _record(line: LedgerLine, age: int) -> Record:
    entry = line.entry
    is_in_a_turn = _kind(entry) in _SHORTENED
    arguments = _arguments_of(entry)
    if arguments is None:
        text = without_command(entry.text).removeprefix(_opening_of(entry))
    else:
        text = json.dumps(without_command(arguments), ensure_ascii=False, default=str)
    record = record_of(line)
    return record._replace(
        kind="result" if _kind(entry) == "result" and not line.note else record.kind,
        text=text,
        age=age,
        group=str(age) if is_in_a_turn else None,
        protected=not is_in_a_turn,
    )
