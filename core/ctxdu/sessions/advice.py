"""At most three changes that would have saved money in a period, with the setting to copy.

`savings_in` replays a conversation once, with each change, and the index keeps what every call
would have saved. `advice_for` adds up those of a period. The agent is taken to do the same work,
and never to read again what a change removed, so a saving is an upper bound.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import compress, pairwise
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

import msgspec

from ctxdu.clients import client_named
from ctxdu.clients.events import Call, Thread, entries_in
from ctxdu.clients.protocol import Run, SettingToCopy
from ctxdu.clients.tools import ToolUse
from ctxdu.compaction.forecast import TYPICAL_SUMMARY
from ctxdu.compaction.verdict import LITTLE_TRIM
from ctxdu.io.cache import reusing
from ctxdu.model.amounts import counted, thousands, within
from ctxdu.model.spend import Rates
from ctxdu.sessions.prices import miss_rate, rates_for

if TYPE_CHECKING:
    from ctxdu.sources.transcript.replay import PastWindow

# The sizes at which to try compacting. The first is about the earliest that Claude Code allows.
_POINTS = (70_000, 100_000, 150_000, 200_000, 300_000, 500_000)
# Chosen near real compactions: the summary, and what the client keeps or attaches again.
_LEFT_BY_COMPACTION = 7_000
_LEFT_BY_TRIM = 1 / 3  # Of the history: what `ctxdu trim` aims for.
_LONG_PAUSE = 15 * 60  # Chosen, in seconds. Nobody would trim at every shorter one.

_MOST_CHANGES = 3
# Chosen. Below either, a saving is not worth a change: in dollars, and of the period's cost.
_LEAST_SAVING = 0.5
_LEAST_SHARE = 0.02
# Chosen. Each compaction loses detail, so a later point wins if it saves this much of the best.
_NEARLY_BEST = 0.75
_MOST_TOOLS = 3  # Chosen: few enough to think about each.


@dataclass(frozen=True, kw_only=True)
class AdvisedChange:
    kind: Literal["compact", "unused", "trim"]
    change: str
    """What to do, in one line."""
    saving: float
    """Dollars in the period, at most. Savings overlap, so they may not be added up."""
    reason: str
    """What the replay found."""
    setting: str
    """The text to copy: a setting or a command."""
    where: str
    """Where that goes."""


class Series(NamedTuple):
    """What one change would have saved, in dollars. A loss is negative."""

    by_call: list[float]
    acts_at: list[int]
    """The calls before which it compacts or trims."""


class Schema(NamedTuple):
    tool: str
    tokens: int
    first_call: int
    end_call: int


class Savings(msgspec.Struct, frozen=True, kw_only=True):
    """A call is given by its place among those of the conversation's windows."""

    client: str
    run: Run
    compacting: dict[int, Series]
    """By each point that it passed."""
    trimming: Series
    schemas: list[Schema]
    schema_prices: list[float]
    """What each call paid for a token of the fixed part."""
    tools_used: list[str]


class Replayed(NamedTuple):
    """One conversation, as the period and today's settings see it."""

    savings: Savings
    is_counted: Sequence[bool]
    """For each of its calls: it was made in the period, and no other log answers for it."""
    window: int
    compacts_at: int
    is_subagent: bool = False


class _Total(NamedTuple):
    saving: float
    acts: int


def advice_for(conversations: Iterable[Replayed], total: float) -> tuple[AdvisedChange, ...]:
    """The largest saving first. `total` is what the period cost."""
    active = [one for one in conversations if any(one.is_counted)]
    by_client = defaultdict(list)
    for one in active:
        by_client[one.savings.client].append(one)

    least = max(_LEAST_SAVING, total * _LEAST_SHARE)
    found = list(_trim(active))
    with reusing({}):
        for client, own in by_client.items():
            found += [*_earlier_compaction(client, own, least), *_unused_tools(client, own)]
    found.sort(key=attrgetter("saving"), reverse=True)
    return tuple(advice for advice in found[:_MOST_CHANGES] if advice.saving >= least)


def _total(replays: Sequence[tuple[Series, Sequence[bool]]]) -> _Total:
    return _Total(
        saving=sum(sum(compress(series.by_call, counts)) for series, counts in replays),
        acts=sum(counts[call] for series, counts in replays for call in series.acts_at),
    )


def _earlier_compaction(
    name: str, own: Sequence[Replayed], least: float
) -> Iterator[AdvisedChange]:
    client = client_named(name)
    # A setting may be for one model, and then only that model's conversations count for it.
    replays = defaultdict(list)
    setting_for = cache(client.setting_to_compact_at)
    as_set_today = []
    for one in own:
        for point, series in sorted(one.savings.compacting.items()):
            if point >= one.compacts_at:
                as_set_today.append((series, one.is_counted))
                break
            if setting := setting_for(point, one.window, one.savings.run):
                replays[point, setting].append((series, one.is_counted))

    totals = {change: _total(replayed) for change, replayed in replays.items()}
    best = max((total.saving for total in totals.values()), default=0)
    if _total(as_set_today).saving >= best * _NEARLY_BEST:
        return  # The setting has been changed since these calls.
    enough = max(least, best * _NEARLY_BEST)
    if good := [change for change, total in totals.items() if total.saving >= enough]:
        point, setting = max(good)
        total = totals[point, setting]
        yield AdvisedChange(
            kind="compact",
            change=f"Have {client.title} compact at {thousands(point)} tokens",
            saving=total.saving,
            reason=(
                f"{counted(len(replays[point, setting]), 'conversation')} grew past that. "
                f"It takes {counted(total.acts, 'more compaction')}, whose cost is taken off; "
                "each loses detail. The setting allows for the client's reserve."
            ),
            setting=setting.text,
            where=_place_of(setting),
        )


def _unused_tools(name: str, own: Sequence[Replayed]) -> Iterator[AdvisedChange]:
    used = {tool for one in own for tool in one.savings.tools_used}
    costs: dict[str, float] = defaultdict(float)
    for one in own:
        one_token: dict[tuple[int, int], float] = {}
        for tool, tokens, first, end in one.savings.schemas:
            if (first, end) not in one_token:
                prices = one.savings.schema_prices[first:end]
                one_token[first, end] = sum(compress(prices, one.is_counted[first:end]))
            if tool not in used and one_token[first, end]:
                costs[tool] += tokens * one_token[first, end]

    client = client_named(name)
    tools = sorted(costs, key=lambda tool: (-costs[tool], tool))[:_MOST_TOOLS]
    if tools and (setting := client.setting_to_withhold(tools)):
        names = ", ".join(tool.replace("mcp__", "MCP server ") for tool in tools)
        yield AdvisedChange(
            kind="unused",
            change=f"Turn off {names} in {client.title}",
            saving=sum(costs[tool] for tool in tools),
            reason="Sent with the prompt, and never called in this period.",
            setting=setting.text,
            where=_place_of(setting),
        )


def _trim(conversations: Sequence[Replayed]) -> Iterator[AdvisedChange]:
    total = _total(
        [(one.savings.trimming, one.is_counted) for one in conversations if not one.is_subagent]
    )
    yield AdvisedChange(
        kind="trim",
        change="Trim a session before a long pause",
        saving=total.saving,
        reason=(
            f"After {counted(total.acts, 'pause')} of {_LONG_PAUSE // 60} minutes or more, "
            "the history was paid for again. A trim leaves about a third of it."
        ),
        setting="ctxdu trim",
        where="a shell in the project's folder; then resume as it says",
    )


def _place_of(setting: SettingToCopy) -> str:
    if setting.path.is_relative_to(Path.home()):
        return f"~/{setting.path.relative_to(Path.home()).as_posix()}"
    return str(setting.path)


def savings_in(thread: Thread, windows: "Sequence[PastWindow]") -> Savings:
    priced = [_Window(window.calls, window.ledger.fixed) for window in windows]
    calls = [call for window in windows for call in window.calls]
    largest = max((call.prompt for call in calls), default=0)
    uses = [entry.tool for entry in entries_in(thread.events) if entry.tool]
    return Savings(
        client=thread.client,
        run=Run(calls[-1].model if calls else "", thread.version, thread.folder, thread.route),
        compacting={
            point: _series(effect for window in priced for effect in window.compacting_at(point))
            for point in _POINTS
            if point < largest
        },
        trimming=_series(effect for window in priced for effect in window.trimming()),
        schemas=list(_schemas(thread, windows)),
        schema_prices=[price for window in priced for price in window.schema_prices()],
        tools_used=sorted({f"mcp__{use.server}" if use.server else use.name for use in uses}),
    )


class _Effect(NamedTuple):
    saving: float = 0
    acts: bool = False


_NO_CHANGE = _Effect()
_UNPRICED = Rates(0, 0, 0, 0, 0)


def _series(effects: Iterable[_Effect]) -> Series:
    series = Series(by_call=[], acts_at=[])
    for index, (saving, acts) in enumerate(effects):
        series.by_call.append(round(saving, 6))
        if acts:
            series.acts_at.append(index)
    return series


class _Window:
    """The calls between two logged compactions, which every replay keeps."""

    def __init__(self, calls: Sequence[Call], fixed: int) -> None:
        self.calls = calls
        self.fixed = fixed
        self.rates = [_rates(call, call.prompt) for call in calls]

    def compacting_at(self, point: int) -> Iterator[_Effect]:
        after = self.fixed + _LEFT_BY_COMPACTION
        freed = 0
        for call, logged_rates in zip(self.calls, self.rates, strict=True):
            # The log's own prompt shrinks where the client cleared results.
            freed = min(freed, max(0, call.prompt - after))
            size = call.prompt - freed
            compacts = size > max(point, after)
            if not freed and not compacts:
                yield _NO_CHANGE
                continue
            # What was freed came right after the fixed part, so it was the first to be cached.
            read_of_fixed = min(call.cache_read, self.fixed)
            read = max(read_of_fixed, call.cache_read - freed)
            rates = _rates(call, size)
            cost = _cost(call, rates, size, read)
            if compacts:
                # That prompt goes to be summarised, and the call follows on a new history.
                cost += TYPICAL_SUMMARY * rates.output
                cost += _cost(call, _rates(call, after), after, self.fixed if read else 0)
                cost -= (call.output or 0) * rates.output  # The answer is given only once.
                freed = call.prompt - after
            yield _Effect(_cost(call, logged_rates, call.prompt, call.cache_read) - cost, compacts)

    def trimming(self) -> Iterator[_Effect]:
        """A trim calls no model, and a cache that has expired is written again anyway.

        Only that writing counts, so the saving is a part of what the cache break cost.
        """
        yield _NO_CHANGE
        for (before, call), rates in zip(pairwise(self.calls), self.rates[1:], strict=True):
            pause = call.time - before.time if call.time and before.time else 0
            history = min(before.prompt, call.prompt) - self.fixed
            has_expired = call.cache_read <= self.fixed + history * _LEFT_BY_TRIM
            is_long_pause = pause >= _LONG_PAUSE and before.model == call.model
            freed = history * (1 - _LEFT_BY_TRIM)
            if is_long_pause and has_expired and freed > call.prompt * LITTLE_TRIM:
                yield _Effect(freed * (miss_rate(call, rates) - rates.cache_read), acts=True)
            else:
                yield _NO_CHANGE

    def schema_prices(self) -> Iterator[float]:
        """Schemas come first in a prompt, so they are the last to miss the cache."""
        for call, rates in zip(self.calls, self.rates, strict=True):
            share_read = min(1, call.cache_read / max(1, self.fixed))
            yield share_read * rates.cache_read + (1 - share_read) * miss_rate(call, rates)


def _rates(call: Call, size: int) -> Rates:
    return rates_for(call.model, call.time, size) or _UNPRICED


def _cost(call: Call, rates: Rates, size: int, read: int) -> float:
    """Had its prompt been of this size, and this much of it cached."""
    prompt = read * rates.cache_read + (size - read) * miss_rate(call, rates)
    return prompt + (call.output or 0) * rates.output


def _schemas(thread: Thread, windows: "Sequence[PastWindow]") -> Iterator[Schema]:
    """An agent cannot do without the tools that read, change and run, so those are left out."""
    # Slow to import, and a run that finds everything in the index does not need it.
    from ctxdu.sources.transcript.fixed_part import size_of

    first = 0
    for window in windows:
        entries = [line.entry for line in window.ledger.lines]
        pieces = client_named(thread.client).fixed_part(thread.snapshot, entries).pieces
        sizes = within(
            window.ledger.fixed, [size_of(piece, window.ledger.gauge) for piece in pieces]
        )
        end = first + len(window.calls)
        for piece, size in zip(pieces, sizes, strict=True):
            if piece.tool and ToolUse(piece.tool, {}).action in ("plan", "agent", "other"):
                yield Schema(piece.tool, size, first, end)
        first = end
