"""Divides each rise in a plan's quota among the sessions that made calls during it."""

import os
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from statistics import median_low
from typing import Any, NamedTuple

import msgspec

from ctxdu.clients import STATUS_LINE_CLIENT
from ctxdu.io.quota_notes import noted_quota
from ctxdu.model.amounts import counted
from ctxdu.model.quota import RESET_DRIFT_SECONDS, QuotaReading

_MINUTES_A_DAY = 24 * 60
_PAUSE_SECONDS = 15 * 60  # Chosen: longer than a working agent goes without a call.
_AWAY_SECONDS = 2 * 3600  # Chosen: longer than a slow conversation does.
_LEEWAY = 2  # Chosen: providers do not weigh calls exactly by their list price.
_ROUNDING = 1.0  # Readings are whole percentages, so the smallest call can add one.
_DOLLARS_A_TOKEN = 1e-6  # Chosen: only to weigh the calls of a model that has no price.


class QuotaCall(msgspec.Struct, frozen=True, gc=False):
    time: float
    cost: float | None
    tokens: int


@dataclass(frozen=True, kw_only=True)
class Activity:
    """One conversation. Those with the same path, such as a session's subagents, share a row."""

    client: str
    path: str
    title: str
    calls: Sequence[QuotaCall]
    """Those that it paid for itself."""
    readings: Sequence[QuotaReading] = ()
    """Those in its log."""


@dataclass(frozen=True)
class QuotaShare:
    path: str
    title: str
    percent: float


@dataclass(frozen=True, kw_only=True)
class QuotaWindow:
    """`sessions` and `elsewhere` sum to `used_percent`. How it is divided is an estimate."""

    client: str
    limit: str
    window_minutes: int
    used_percent: float
    read_at: float
    resets_at: float
    sessions: tuple[QuotaShare, ...]
    """The largest first."""
    elsewhere: float
    earlier: float
    """The part of `elsewhere` that was used before the period, or before the first reading."""
    is_latest: bool = True
    """False once a later window of its kind has taken its place."""

    @property
    def name(self) -> str:
        """Such as `codex, 7 days`."""
        minutes = self.window_minutes
        if minutes >= _MINUTES_A_DAY:
            length = counted(round(minutes / _MINUTES_A_DAY), "day")
        else:
            length = counted(round(minutes / 60), "hour") if minutes >= 60 else f"{minutes} min"
        limit = "" if self.limit in ("", self.client) else f" ({self.limit})"
        return f"{self.client}{limit}, {length}"

    @property
    def parts(self) -> list[QuotaShare]:
        """The sessions, and then the rest of `used_percent` in rows that have no path."""
        rest = (
            QuotaShare("", "elsewhere", round(self.elsewhere - self.earlier, 2)),
            QuotaShare("", "earlier, not divided", self.earlier),
        )
        return [*self.sessions, *(share for share in rest if share.percent)]

    def as_json(self) -> dict[str, Any]:
        return vars(self) | {"sessions": [vars(share) for share in self.sessions]}


class _Seen(NamedTuple):
    reading: QuotaReading
    path: str


class _Rise(NamedTuple):
    percent: float
    weights: dict[str, float]
    """Of the calls made during it, by path."""
    longest_pause: float

    @property
    def weight(self) -> float:
        return sum(self.weights.values())


def quota_of(activities: Sequence[Activity], since: float = 0) -> list[QuotaWindow]:
    """Every window that was read since then: the latest ones first, and of those the longest."""
    seen: dict[tuple[str, str, int], list[_Seen]] = defaultdict(list)
    sources = [(one.client, one.path, one.readings) for one in activities]
    if notes := noted_quota():
        paths = {os.path.realpath(one.path): one.path for one in activities}
        sources += [(STATUS_LINE_CLIENT, paths.get(real, real), notes[real]) for real in notes]
    for client, path, readings in sources:
        for reading in readings:
            seen[client, reading.limit, reading.window_minutes].append(_Seen(reading, path))

    windows = []
    for (client, _, _), of_kind in seen.items():
        newest = max(one.reading.time for one in of_kind)
        for run in _by_window(of_kind):
            if run[-1].reading.time >= since:
                window = _divided(client, run, _payers(client, run, of_kind, activities), since)
                windows.append(replace(window, is_latest=window.resets_at > newest))
    # Until a window is used, its reset time moves on, and so it would be listed many times.
    shown = [one for one in windows if one.used_percent or one.is_latest]
    return sorted(shown, key=lambda one: (not one.is_latest, -one.window_minutes, -one.read_at))


def _by_window(seen: Sequence[_Seen]) -> Iterator[list[_Seen]]:
    """No log names the account. The reset time tells both windows and accounts apart."""
    first_reset: dict[float, float] = {}
    start = 0.0
    for reset in sorted({one.reading.resets_at for one in seen}):
        start = reset if reset - start > RESET_DRIFT_SECONDS else start
        first_reset[reset] = start

    def window(one: _Seen) -> float:
        return first_reset[one.reading.resets_at]

    return (sorted(run) for _, run in groupby(sorted(seen, key=window), key=window))


def _payers(
    client: str, run: Sequence[_Seen], of_kind: Sequence[_Seen], activities: Sequence[Activity]
) -> list[Activity]:
    """The conversations that drew on this window, and not on another account or an API key."""
    own = [one for one in activities if one.client == client]
    readers = {one.path for one in run}
    if client != STATUS_LINE_CLIENT:
        return [one for one in own if one.path in readers]
    # A session may run without a status line, so only a reading of another window rules it out.
    first, last = run[0].reading.time, run[-1].reading.time
    others = {one.path for one in of_kind if first <= one.reading.time <= last} - readers
    return [one for one in own if one.path not in others]


def _divided(
    client: str, run: Sequence[_Seen], payers: Sequence[Activity], since: float
) -> QuotaWindow:
    # Use never falls within a window, so a lower reading is a stale one from a slower session.
    peaks = [run[0].reading]
    for reading, _ in run:
        if reading.used_percent > peaks[-1].used_percent:
            peaks = [reading] if reading.time < since else [*peaks, reading]

    percents = _explained(list(_rises(peaks, payers)))
    titles = {one.path: one.title for one in reversed(payers)}
    shares = [
        QuotaShare(path, titles[path], percent) for path, percent in percents.items() if percent
    ]
    last = peaks[-1]
    return QuotaWindow(
        client=client,
        limit=last.limit,
        window_minutes=last.window_minutes,
        used_percent=last.used_percent,
        read_at=run[-1].reading.time,
        resets_at=last.resets_at,
        sessions=tuple(sorted(shares, key=lambda share: -share.percent)),
        elsewhere=abs(round(last.used_percent - sum(percents.values()), 2)),
        earlier=peaks[0].used_percent,
    )


def _rises(peaks: Sequence[QuotaReading], payers: Sequence[Activity]) -> Iterator[_Rise]:
    calls = sorted(
        (call.time, one.path, call.cost or call.tokens * _DOLLARS_A_TOKEN)
        for one in payers
        for call in one.calls
        if peaks[0].time < call.time <= peaks[-1].time
    )
    times = [time for time, _, _ in calls]
    for before, after in pairwise(peaks):
        during = slice(bisect_right(times, before.time), bisect_right(times, after.time))
        weights: dict[str, float] = defaultdict(float)
        for _, path, weight in calls[during]:
            weights[path] += weight
        moments = pairwise([before.time, *times[during], after.time])
        pause = max(end - start for start, end in moments)
        yield _Rise(after.used_percent - before.used_percent, weights, pause)


def _explained(rises: Sequence[_Rise]) -> dict[str, float]:
    """The percent that each path took.

    The first call after a pause reports all that was used elsewhere meanwhile. So of a rise that is
    far too large for its calls, they take only what such calls usually do.
    """
    rises = [rise for rise in rises if rise.weight]
    rates = [one.percent / one.weight for one in rises if one.longest_pause < _AWAY_SECONDS]
    rate = median_low(rates or [0])
    percents: dict[str, float] = defaultdict(float)
    for rise in rises:
        usual = rate * rise.weight
        is_too_large = rise.percent > _LEEWAY * usual + _ROUNDING
        local = usual if is_too_large and rise.longest_pause > _PAUSE_SECONDS else rise.percent
        for path, weight in rise.weights.items():
            percents[path] += local * weight / rise.weight

    # It is the running total that is rounded, so that the shares still sum to the whole.
    total = 0.0
    for path, percent in percents.items():
        percents[path] = round(round(total + percent, 2) - round(total, 2), 2)
        total += percent
    return percents
