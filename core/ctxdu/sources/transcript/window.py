"""How large a transcript's window is, and when it will be compacted.

The transcript's own latest evidence comes first, then the client's settings, then the model.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from ctxdu.clients import client_named
from ctxdu.clients.events import Call, Compaction, Event, Thread
from ctxdu.clients.models import possible_windows, window_for_model
from ctxdu.clients.protocol import Client, Run, WindowSize
from ctxdu.io.state import Store
from ctxdu.sources.transcript.ledger import window_start

# All chosen, not fitted.
_LARGEST_OVERSHOOT = 40_000  # One step of large results can pass the point by this much.
_LARGEST_UNDERSHOOT = 15_000  # Versions of a client differ this much in their reserve.
_BEYOND_ERROR = 1.1  # A size must pass a limit by this factor to disprove it.


class Limits(NamedTuple):
    window: WindowSize
    compacts_at: int


class _WindowEvidence(NamedTuple):
    compacted_at: int
    """The size at the last automatic compaction. 0 without one, or if it is out of date."""
    prompts: list[int]
    """Those since that compaction."""
    peak: int


def limits_of(
    thread: Thread, recent: Sequence[Event], model: str, reported: WindowSize | None = None
) -> Limits:
    """`reported` is a size that the client gave elsewhere than in its log."""
    client = client_named(thread.client)
    run = _run_of(thread, model)
    evidence = _evidence(thread, recent, model)
    if reported:
        window = reported
    elif thread.window:
        window = WindowSize(tokens=thread.window, source="logged in the transcript")
    elif evidence.compacted_at:
        window = _window_from_compaction(evidence.compacted_at, client, run)
    else:
        window = _window_from_prompts(evidence, client, run)

    point = client.compaction_point(window.tokens, run)
    size = evidence.compacted_at
    confirms_the_point = point <= size <= point + _LARGEST_OVERSHOOT
    if 0 < size < window.tokens and not confirms_the_point:
        point = size
    return Limits(window=window, compacts_at=max(1, point))


def limits_for_window(tokens: int, thread: Thread, model: str) -> Limits:
    """For a size that the user gave, which outranks all evidence."""
    point = client_named(thread.client).compaction_point(tokens, _run_of(thread, model))
    window = WindowSize(tokens=tokens, source="set by --window")
    return Limits(window=window, compacts_at=max(1, point))


def reported_window(log: Path) -> WindowSize | None:
    """The size that the status line was last given for this log."""
    tokens = Store(log).read(repair=False).window
    return WindowSize(tokens=tokens, source="reported to the status line") if tokens else None


def _run_of(thread: Thread, model: str) -> Run:
    return Run(model=model, version=thread.version, folder=thread.folder, route=thread.route)


def _evidence(thread: Thread, recent: Sequence[Event], model: str) -> _WindowEvidence:
    automatic = [one for one in thread.compactions if one.is_automatic and one.size_before]
    latest = automatic[-1] if automatic else None
    compactions: Sequence[Compaction] = thread.compactions
    before: Sequence[Event] = ()
    if latest:
        compactions = compactions[compactions.index(latest) :]
    if latest and latest in recent:
        before = recent[: recent.index(latest)]

    prompts = [event.prompt for event in recent[len(before) :] if isinstance(event, Call)]
    peak = max([*prompts, *(one.size_before for one in compactions)], default=0)
    models = [event.model for event in before if isinstance(event, Call)]
    windows = {window_for_model(one, thread.client, thread.route) for one in (*models[-1:], model)}
    is_of_another_model = len(windows) > 1
    if latest is None or is_of_another_model or peak > latest.size_before * _BEYOND_ERROR:
        return _WindowEvidence(compacted_at=0, prompts=prompts, peak=peak)
    return _WindowEvidence(compacted_at=latest.size_before, prompts=prompts, peak=peak)


def _window_from_compaction(size: int, client: Client, run: Run) -> WindowSize:
    """A usual size that would compact there, or else the room that the client keeps to."""
    source = f"inferred from a compaction at {size:,}"
    sizes = possible_windows(run.model, client.name, run.route)
    for tokens in (_expected_window(client, run).tokens, *sizes):
        point = client.compaction_point(tokens, run)
        if point - _LARGEST_UNDERSHOOT <= size <= point + _LARGEST_OVERSHOOT:
            return WindowSize(tokens=tokens, source=source)
    return WindowSize(tokens=size + client.usual_reserve, source=source)


def _window_from_prompts(evidence: _WindowEvidence, client: Client, run: Run) -> WindowSize:
    expected = _expected_window(client, run)
    sizes = possible_windows(run.model, client.name, run.route)
    if not _outgrew(min(sizes[0], expected.tokens), evidence):
        return expected
    roomy = (size for size in (expected.tokens, *sizes) if size >= evidence.peak)
    source = f"inferred from a prompt of {evidence.peak:,}"
    return WindowSize(tokens=next(roomy, evidence.peak), source=source)


def _outgrew(tokens: int, evidence: _WindowEvidence) -> bool:
    """One prompt a little over a limit does not disprove it."""
    larger = [prompt for prompt in evidence.prompts if prompt > tokens]
    return len(larger) > 1 or evidence.peak > tokens * _BEYOND_ERROR


def _expected_window(client: Client, run: Run) -> WindowSize:
    if configured := client.configured_window(run):
        return configured
    if tokens := window_for_model(run.model, client.name, run.route):
        return WindowSize(tokens=tokens, source="assumed from the model")
    return WindowSize(tokens=client.fallback_window, source="assumed from the client")


def calls_since_compaction(events: Sequence[Event]) -> int | None:
    window = events[window_start(events) :]
    if not window or not isinstance(window[0], Compaction):
        return None
    return sum(isinstance(event, Call) for event in window)
