"""Plays events into ledgers: that of the last window, or roughly those of all."""

from collections.abc import Callable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ctxdu.clients import client_named
from ctxdu.clients.events import Call, Clearing, Compaction, Entry, Event, Thread
from ctxdu.sources.transcript.gauge import Gauge, calibrated
from ctxdu.sources.transcript.ledger import FixedPart, Ledger, change_between, window_start

# Chosen above the largest real first prompts, which `make constants` prints. In a log that does
# not show the conversation's start, more than this is taken to be history from before it begins.
LARGEST_FIXED_PART = 110_000
_LARGEST_IF_MIDWAY = 70_000


Watcher = Callable[[Ledger], None]


def keep_ledger(
    thread: Thread, events: Sequence[Event], gauge: Gauge, watcher: Watcher | None = None
) -> Ledger:
    """The ledger of the last window in `events`. `watcher` sees it as each call was sent it."""
    fixed_part = FixedPart(
        known=None,
        typical=client_named(thread.client).typical_fixed_part,
        largest=_largest_fixed_part(thread),
    )
    # Where history is known to be missing, the first call cannot measure the fixed part.
    at_start = fixed_part._replace(largest=fixed_part.typical) if thread.lacks_start else fixed_part
    opening = _replay(thread.opening, gauge, at_start)
    measured = opening.fixed if opening.fixed_is_measured else None

    window = events[window_start(events) :]
    is_first_window = thread.opening and _first_prompt(window) == _first_prompt(thread.opening)
    fixed_part = at_start if is_first_window else fixed_part._replace(known=measured)
    ledger = _replay(window, gauge, fixed_part, watcher)
    if not ledger.calls:
        ledger.fixed = fixed_part.typical if measured is None else measured
    ledger.estimate_unmeasured()
    return ledger


def _largest_fixed_part(thread: Thread) -> int:
    if thread.begins_midway:
        return _LARGEST_IF_MIDWAY
    kinds = {event.kind for event in thread.opening if isinstance(event, Entry)}
    if "request" in kinds and "result" not in kinds:
        # Nothing came before, so tool schemas are all that can make the first prompt large.
        return _first_prompt(thread.opening) or LARGEST_FIXED_PART
    return LARGEST_FIXED_PART


def _first_prompt(events: Sequence[Event]) -> int | None:
    return next((event.prompt for event in events if isinstance(event, Call)), None)


def _replay(
    events: Sequence[Event], gauge: Gauge, fixed_part: FixedPart, watcher: Watcher | None = None
) -> Ledger:
    ledger = Ledger(gauge)
    previous: Call | None = None
    for event in events:
        if isinstance(event, Entry):
            ledger.add(event)
        elif isinstance(event, Clearing) and event.removed:
            ledger.remove(event.removed)
        elif isinstance(event, Clearing):
            ledger.clear(event.ids)
        elif isinstance(event, Call):
            if previous:
                ledger.settle(event.prompt, change_between(previous, event, ledger.fixed))
            else:
                ledger.open(event.prompt, fixed_part)
            if watcher:
                watcher(ledger)
            ledger.respond(event)
            previous = event
    return ledger


class PromptSizes(NamedTuple):
    """Of what one call was sent."""

    fixed: int
    lines: list[int]
    """Of the ledger's first so many lines."""


class PastWindow(NamedTuple):
    calls: list[Call]
    sizes: list[PromptSizes]
    ledger: Ledger


def rough_windows(thread: Thread) -> Iterator[PastWindow]:
    """Divided by the length of each text, so that no tokenizer is loaded."""
    starts = [index for index, event in enumerate(thread.events) if isinstance(event, Compaction)]
    for start, end in pairwise([0, *starts, len(thread.events)]):
        events = thread.events[start:end]
        if calls := [event for event in events if isinstance(event, Call)]:
            yield _rough_window(thread, events, calls)


def _rough_window(thread: Thread, events: Sequence[Event], calls: list[Call]) -> PastWindow:
    sizes = []

    def note(ledger: Ledger) -> None:
        sizes.append(PromptSizes(ledger.fixed, [line.tokens for line in ledger.lines]))

    model = calls[-1].model or client_named(thread.client).default_model
    gauge = calibrated(events, model, lambda counter, text: counter.count(text), None, rough=True)
    return PastWindow(calls, sizes, keep_ledger(thread, events, gauge, note))
