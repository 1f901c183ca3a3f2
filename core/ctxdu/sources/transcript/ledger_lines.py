"""An entry with its size, and the two ways in which sizes are corrected."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from ctxdu.clients.events import Entry
from ctxdu.model.amounts import apportion


@dataclass(slots=True, kw_only=True)
class LedgerLine:
    entry: Entry
    tokens: int
    call: int
    """How many calls of this window came before it."""
    measured: bool = False
    is_inferred: bool = False
    """The log shows only the occasion for it, so it has no size until growth gives it one."""
    note: str = ""
    """Set once the client has cleared it."""


def total(lines: Iterable[LedgerLine]) -> int:
    return sum(line.tokens for line in lines)


def divide(tokens: int, lines: Sequence[LedgerLine]) -> None:
    """Resizes the lines in proportion, so that they sum to `tokens`."""
    parts = apportion(tokens, [line.tokens for line in lines]) if lines else []
    for line, part in zip(lines, parts, strict=True):
        line.tokens = part


def take(tokens: int, lines: Sequence[LedgerLine], note: str = "") -> int:
    """Takes tokens from these lines in order, and returns what they could not give.

    A line that loses more than half gets the note.
    """
    for line in lines:
        taken = min(tokens, line.tokens)
        if taken <= 0:
            continue
        if taken > line.tokens // 2:
            line.note = note
        line.tokens -= taken
        tokens -= taken
    return tokens
