"""Tokens that were paid for, and their list price in US dollars."""

from collections.abc import Sequence
from typing import Any, Literal, NamedTuple, Protocol

_COST_DECIMALS = 6

BreakCause = Literal[
    "expired", "compaction", "model_changed", "tools_changed", "system_changed",
    "messages_changed", "unknown",
]  # fmt: skip
SubjectKind = Literal["file", "command", "tool", "server", "skill"]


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


class Spend(NamedTuple):
    """Of any number of calls. Spends add with `+`, and `Spend()` is that of no calls."""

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

    def __add__(self, other: "Spend") -> "Spend":  # type: ignore[override]
        return Spend(
            calls=self.calls + other.calls,
            input=self.input + other.input,
            cache_read=self.cache_read + other.cache_read,
            cache_write=self.cache_write + other.cache_write,
            output=self.output + other.output,
            cost=add_costs(self.cost, other.cost),
            unpriced_calls=self.unpriced_calls + other.unpriced_calls,
            estimated_calls=self.estimated_calls + other.estimated_calls,
            fast_calls=self.fast_calls + other.fast_calls,
        )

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


class Subject(NamedTuple):
    kind: SubjectKind
    name: str
    folder: str = ""
    """For a file, the working folder that its name starts from."""


class Burden(NamedTuple):
    """What carrying one subject from call to call came to. Its figures are estimates."""

    subject: Subject
    carried: int
    """Its tokens times the calls that sent them."""
    cost: float | None
    is_partly_unpriced: bool
    lever: str
    """What would make it less."""


def add_costs(first: float | None, second: float | None) -> float | None:
    """The sum of those that are known, or None if neither is."""
    if first is None:
        return second
    return first + (second or 0)


def rounded_cost(cost: float | None) -> float | None:
    return None if cost is None else round(cost, _COST_DECIMALS)
