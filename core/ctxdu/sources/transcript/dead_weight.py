"""Finds what is in the window but no longer of use."""

from collections.abc import Sequence
from typing import get_args

from ctxdu.clients.events import Entry
from ctxdu.model.context import Waste
from ctxdu.pruning.recallable import is_trimmed_to_a_stub
from ctxdu.pruning.superseded import Record, RecordKind, superseded
from ctxdu.sources.transcript.ledger import LedgerLine

# Chosen, not fitted. Naming a smaller item would cost about as much as dropping it saves.
_WORTH_NAMING = 40
# Chosen, not fitted: a few pages of text, from well before the step in hand.
_LARGE = 2000
_OLD_AFTER_CALLS = 15

_KINDS: dict[str, RecordKind] = {kind: kind for kind in get_args(RecordKind)}
_HABITS = {
    Waste.READ_AGAIN: "ask for line ranges",
    Waste.LARGE_AND_OLD: "leave big reads to a subagent",
    Waste.SAME_OUTPUT: "ask for quieter output",
}


def dead_weight(lines: Sequence[LedgerLine], calls: int) -> dict[int, Waste]:
    """Why each line that is dead weight is so, by its position."""
    overtaken = superseded([record_of(line) for line in lines])
    wastes = {}
    for index, line in enumerate(lines):
        waste = overtaken.get(index) or _aged(line, calls)
        if line.entry.kind == "call" and waste is Waste.REWRITTEN:
            continue  # Its arguments can be shortened, but it still says what was done.
        if waste and line.tokens >= _WORTH_NAMING and not is_trimmed_to_a_stub(line.entry.text):
            wastes[index] = waste
    return wastes


def record_of(line: LedgerLine) -> Record:
    entry = line.entry
    return Record(
        # A line with a note has been cleared by the client already.
        kind="other" if line.note else _KINDS.get(entry.kind, "other"),
        text=entry.text,
        tool=entry.tool,
        call_id=entry.call_id,
        failed=entry.failed,
        has_images=bool(entry.images),
        is_stub=is_trimmed_to_a_stub(entry.text),
        size=line.tokens,
    )


def _aged(line: LedgerLine, calls: int) -> Waste | None:
    if line.entry.kind != "result" or line.note:
        return None
    is_large_and_old = line.tokens >= _LARGE and calls - line.call >= _OLD_AFTER_CALLS
    return Waste.LARGE_AND_OLD if is_large_and_old and not _lasts(line.entry) else None


def _lasts(result: Entry) -> bool:
    """A plan, a subagent's report and a loaded schema do not go stale with age."""
    return bool(result.stretch or (result.tool and result.tool.action in ("plan", "agent")))


def remedy(waste: Waste) -> str:
    lever = "a trim (t, or ctxdu trim)"
    return f"{lever}; next time, {_HABITS[waste]}" if waste in _HABITS else lever
