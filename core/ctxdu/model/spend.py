"""Tokens that were paid for, and their list price in US dollars."""

import math
from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Protocol

# The two cache lifetimes that Anthropic documents. Each read renews them. Others promise none.
FIVE_MINUTES = 5 * 60
ONE_HOUR = 60 * 60
_COST_DECIMALS = 6

BreakCause = Literal[
    "expired", "compaction", "model_changed", "tools_changed", "system_changed",
    "messages_changed", "unknown",
]  # fmt: skip


class PaidCall(Protocol):
    """What pricing needs of a client's `Call`, which describes each field."""

    model: str
    time: float | None
    prompt: int
    output: int | None
    cache_read: int
    cache_write: int
    cache_write_hour: int | None
    cache_miss_reason: str
    is_inherited: bool
    is_estimate: bool
    is_fast: bool

    @property
    def key(self) -> str: ...

    @property
    def uncached(self) -> int: ...

    @property
    def as_billed(self) -> Sequence["PaidCall"]: ...


class Rates(NamedTuple):
    """Dollars for one token of each kind."""

    input: float
    cache_read: float
    cache_write: float
    cache_write_hour: float
    output: float

    def writing(self, lifetime: int | None) -> float:
        """To a cache that lasts so many seconds."""
        return self.cache_write_hour if lifetime == ONE_HOUR else self.cache_write


class Spend(NamedTuple):
    """Of any number of calls. `Spend()` is that of no calls."""

    calls: int = 0
    input: int = 0
    """The uncached part alone."""
    cache_read: int = 0
    cache_write: int = 0
    output: int = 0
    cost: float | None = None
    """Of the calls that have a price. None if none has."""
    unpriced_calls: int = 0
    estimated_calls: int = 0
    """Those whose log does not say exactly what was billed."""
    fast_calls: int = 0
    """Those that ran in a dearer mode, whose surcharge `cost` leaves out."""

    @property
    def tokens(self) -> int:
        return self.input + self.cache_read + self.cache_write + self.output

    @property
    def completeness(self) -> tuple[float, ...]:
        """Of the copies of a call, the greatest counts: the others were cut short.

        The figures after the output break ties, so that the order of reading decides nothing.
        """
        cached = self.cache_read, self.cache_write
        return -self.estimated_calls, self.output, self.cost or 0, *cached, -self.unpriced_calls

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"cost": rounded_cost(self.cost)}


class CacheState(NamedTuple):
    """The provider's copy of the prompt, as the last call left it."""

    time: float | None
    """Of the last call, in seconds since the epoch."""
    lifetime: int | None
    """In seconds. None where neither the log nor the provider says."""
    warm_cost: float | None
    expired_cost: float | None
    """Both are what it costs to send the prompt again, without the answer."""
    rates: Rates | None = None

    @property
    def expires_at(self) -> float | None:
        if self.time is None or self.lifetime is None:
            return None
        return self.time + self.lifetime

    def is_warm(self, now: float) -> bool | None:
        """None if that cannot be known."""
        return None if self.expires_at is None else now < self.expires_at


class CallLog(NamedTuple):
    """A transcript's calls, before they are priced."""

    in_file: Sequence[PaidCall] | None
    """On any branch. None if only the end of a long log was read."""
    on_branch: Sequence[PaidCall]
    after_compaction: frozenset[int]
    """The index on the branch of the first call after each compaction, made or yet to come."""
    shown: int
    """How many calls of the branch the context has had."""
    is_looking_back: bool


class PricedBreak(NamedTuple):
    """A call that paid again for much of what the cache had held."""

    call: int
    """Its number on the timeline, from 1."""
    tokens: int
    cause: BreakCause
    cost: float | None
    """Beyond that of reading those tokens from the cache."""


class Bill(NamedTuple):
    spend: Spend | None
    """None if only the end of a long log was read. There are then no breaks either."""
    breaks: tuple[PricedBreak, ...]
    cache: CacheState | None


def rounded_cost(cost: float | None) -> float | None:
    return None if cost is None else round(cost, _COST_DECIMALS)


def total_of(spends: Sequence[Spend]) -> Spend:
    """It gives the same cost to the last digit in any order."""
    if not spends:
        return Spend()
    columns = dict(zip(Spend._fields, zip(*spends, strict=True), strict=True))
    costs = [cost for cost in columns.pop("cost") if cost is not None]
    counts = {name: sum(column) for name, column in columns.items()}
    return Spend(cost=math.fsum(costs) if costs else None, **counts)


def dollars(cost: float | None, mark: str = "") -> str:
    """`mark` goes before an estimate."""
    if cost is None:
        return "no price"
    return "<$0.01" if 0 < cost < 0.005 else f"{mark}${cost:,.2f}"
