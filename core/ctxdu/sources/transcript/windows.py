"""Every window that a transcript has had, sized roughly: what was in it, and for which calls."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from ctxdu.clients import client_named
from ctxdu.clients.events import Call, Clearing, Compaction, Entry, Event, Thread
from ctxdu.clients.fixed_part import FixedPiece
from ctxdu.io.limits import MEGABYTE
from ctxdu.io.log_lines import opened_log
from ctxdu.model.errors import InputError
from ctxdu.sources.transcript.calibration import calibrated
from ctxdu.sources.transcript.fixed_part import size_of
from ctxdu.sources.transcript.follower import Follower
from ctxdu.sources.transcript.formats import format_of
from ctxdu.sources.transcript.gauge import Gauge
from ctxdu.sources.transcript.ledger import Ledger
from ctxdu.sources.transcript.replay import keep_ledger


class Stay(NamedTuple):
    """An entry's time in a window. Calls are given by their index among the window's."""

    entry: Entry
    tokens: int
    first_call: int
    end_call: int | None = None
    """The first that was no longer sent it, if the client cleared it."""


class PastWindow(NamedTuple):
    calls: list[Call]
    stays: list[Stay]
    ledger: Ledger

    def size_of(self, piece: FixedPiece) -> int:
        return min(self.ledger.fixed, size_of(piece, self.ledger.gauge))


def whole_thread(path: Path, session: str | None = None) -> Thread:
    with opened_log(path, MEGABYTE) as stream:
        format = format_of(stream, path)
    if format is None:
        raise InputError(path, "it is not a transcript")
    return Follower(path, format, session).thread(history=True)


def rough_windows(thread: Thread) -> Iterator[PastWindow]:
    starts = [index for index, event in enumerate(thread.events) if isinstance(event, Compaction)]
    for start, end in pairwise([0, *starts, len(thread.events)]):
        events = thread.events[start:end]
        if calls := [event for event in events if isinstance(event, Call)]:
            model = calls[-1].model or client_named(thread.client).default_model
            ledger = keep_ledger(thread, events, _rough_gauge(events, model))
            yield PastWindow(calls=calls, stays=list(_stays(ledger, events)), ledger=ledger)


def _rough_gauge(events: Sequence[Event], model: str) -> Gauge:
    return calibrated(
        events, model, lambda tokenizer, text: tokenizer.count(text), None, rough=True
    )


def _stays(ledger: Ledger, events: Sequence[Event]) -> Iterator[Stay]:
    cleared_at: dict[str, int] = {}
    calls = 0
    for event in events:
        if isinstance(event, Call):
            calls += 1
        elif isinstance(event, Clearing):
            cleared_at = dict.fromkeys(event.ids, calls) | cleared_at
    for line in ledger.lines:
        entry = line.entry
        if line.note and entry.id in cleared_at:
            # The ledger has only the size of the placeholder that was left.
            yield Stay(entry, ledger.gauge.weight(entry), line.call, cleared_at[entry.id])
        else:
            yield Stay(entry, line.tokens, line.call)
