"""The little of a conversation that the table of sessions needs, and the quick way to read it."""

from collections.abc import Callable, Sequence
from dataclasses import fields
from operator import attrgetter
from typing import Any, BinaryIO, NamedTuple, Protocol

from ctxdu.clients.events import Call, Compaction, Thread

_CALL_FIELDS = tuple(one.name for one in fields(Call) if one.name not in ("response", "billed"))
_figures_of = attrgetter(*_CALL_FIELDS)

Mark = Call | Compaction
StoredCall = tuple[Any, ...]
"""A call's figures without its response, and then what was billed, in the same form."""


class Outline(NamedTuple):
    thread: Thread
    """Its events may be just the first request and the last few messages. Its calls are all."""
    marks: Sequence[Mark]
    """The calls and compactions that lead to the present."""
    subagent: str | None = None
    """Set for a subagent that is logged in its parent's file."""
    last_time: float | None = None
    """Of its last record, where the log dates them."""


class Scanned(NamedTuple):
    outlines: list[Outline]
    """The file's own conversation comes first. There are none if it holds only bookkeeping."""
    progress: Callable[[], object]
    """Gives where the next scan can go on from: data for msgspec, with no user's text."""


class UsageScan(Protocol):
    def __call__(self, stream: BinaryIO, progress: bytes | None) -> Scanned:
        """`progress` is the JSON of an earlier scan's, if the file has only grown since."""


def stored_call(call: Call) -> StoredCall:
    return *_figures_of(call), [stored_call(one) for one in call.billed]


def restored_call(stored: Sequence[Any]) -> Call:
    *figures, billed = stored
    call = Call(**dict(zip(_CALL_FIELDS, figures, strict=True)))
    call.billed = [restored_call(one) for one in billed]
    return call
