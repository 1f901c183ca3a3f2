"""Finds what is in the window but no longer of use."""

from collections.abc import Sequence

from ctxdu.clients import client_named
from ctxdu.clients.events import Entry
from ctxdu.model import Waste
from ctxdu.sources.superseded import LaterResults, ToolResult
from ctxdu.sources.transcript.ledger_lines import LedgerLine

# Chosen, not fitted. Naming a smaller item would cost about as much as dropping it saves.
_WORTH_NAMING = 40
# Chosen, not fitted: a few pages of text, from well before the step in hand.
_LARGE = 2000
_OLD_AFTER_CALLS = 15

_HABITS = {
    Waste.READ_AGAIN: "ask for line ranges",
    Waste.LARGE_AND_OLD: "leave big reads to a subagent",
    Waste.SAME_OUTPUT: "ask for quieter output",
}


def dead_weight(lines: Sequence[LedgerLine], calls: int) -> dict[int, Waste]:
    """Why each line that is dead weight is so, by its position."""
    wastes: dict[int, Waste] = {}
    later = LaterResults()
    has_later_list = False
    for index, line in reversed(list(enumerate(lines))):
        if line.note:
            continue  # The client has cleared it already.
        entry = line.entry
        waste = None
        if entry.kind == "call" and entry.tool and entry.tool.replaces_todo_list:
            waste = Waste.REPLACED_LIST if has_later_list else None
            has_later_list = True
        elif entry.kind == "result":
            result = ToolResult(entry.tool, entry.text, entry.failed, bool(entry.images))
            waste = later.supersede(result) or _aged(line, calls)
            later.add(result)
        if waste and line.tokens >= _WORTH_NAMING:
            wastes[index] = waste
    return wastes


def _aged(line: LedgerLine, calls: int) -> Waste | None:
    is_large_and_old = line.tokens >= _LARGE and calls - line.call >= _OLD_AFTER_CALLS
    return Waste.LARGE_AND_OLD if is_large_and_old and not _lasts(line.entry) else None


def _lasts(result: Entry) -> bool:
    """A plan, a subagent's report and a loaded schema do not go stale with age."""
    return bool(result.stretch or (result.tool and result.tool.action in ("plan", "agent")))


def remedy(waste: Waste, client: str) -> str:
    lever = client_named(client).dead_weight_remedy
    return f"{lever}; next time, {_HABITS[waste]}" if waste in _HABITS else lever
