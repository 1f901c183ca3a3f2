"""What each call's cost is put down to, as the index keeps it: figures, and masked names."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import accumulate, compress
from typing import Literal, NamedTuple

import msgspec

from ctxdu.model.quota import QuotaReading
from ctxdu.model.spend import Spend
from ctxdu.sessions.advice import Savings
from ctxdu.sessions.rows import SessionRow

Cause = Literal[
    "client's prompt and tools", "instructions and skills", "MCP servers", "files read", "edits",
    "commands", "subagents' reports", "searches and other tools", "messages", "thinking", "output",
    "cache breaks", "compactions", "rewound calls", "other",
]  # fmt: skip


class Subject(msgspec.Struct, frozen=True, array_like=True, gc=False):
    cause: Cause
    name: str
    kind: Literal["", "file", "command", "server", "skill", "schema"] = ""
    tool: str = ""
    """The tool whose calls and results these are, or whose schema."""


class PricedCall(msgspec.Struct, frozen=True, array_like=True, gc=False):
    key: str
    """The same for its copies in other logs. It may be empty."""
    time: float | None
    model: str
    spend: Spend
    number: int = 0
    """On the timeline, from 1. 0 for a call that is not on the branch."""
    is_inherited: bool = False


class Portion(msgspec.Struct, array_like=True, gc=False):
    """One subject's part in some calls."""

    cost: float = 0
    carried: int = 0
    """Its tokens times the calls that sent them."""
    is_priced: bool = False
    is_unpriced: bool = False
    """Both are set if only some of the calls have a price."""

    def add(self, other: "Portion") -> None:
        self.cost += other.cost
        self.carried += other.carried
        self.is_priced |= other.is_priced
        self.is_unpriced |= other.is_unpriced


class Stay(NamedTuple):
    """Tokens that the calls from `first` up to `end` were sent. Negative for some that left."""

    subject: int
    tokens: int
    first: int
    end: int


class CallPrices(NamedTuple):
    new: float
    """Of a token that this call is the first to send."""
    old: float
    direct: list[tuple[int, float]]
    """By subject, what was not paid for carrying: output, or a cache break."""


class Workings(msgspec.Struct, frozen=True):
    """Enough to divide the cost of any choice of calls. Subjects and calls go by position."""

    stays: list[Stay]
    prices: list[CallPrices]

    def shares(self, calls: Sequence[PricedCall], counts: Sequence[bool]) -> dict[int, Portion]:
        # Running totals, so that any run of calls takes one subtraction.
        pairs = list(zip(calls, counts, strict=True))
        sent = [0, *accumulate(counts)]
        unpriced = [0, *accumulate(on and call.spend.cost is None for call, on in pairs)]
        old = [0, *accumulate(one.old * on for one, on in zip(self.prices, counts, strict=True))]
        shares: dict[int, Portion] = defaultdict(Portion)
        for subject, tokens, first, end in self.stays:
            if times := sent[end] - sent[first]:
                price = old[end] - old[first]
                if tokens > 0 and counts[first]:
                    price += self.prices[first].new - self.prices[first].old
                lacking = unpriced[end] - unpriced[first]
                shares[subject].add(
                    Portion(tokens * price, tokens * times, lacking < times, lacking > 0)
                )
        for (call, on), prices in zip(pairs, self.prices, strict=True):
            has_price = call.spend.cost is not None
            for subject, cost in prices.direct if on else ():
                shares[subject].add(Portion(cost, 0, has_price, not has_price))
        return dict(shares)


class Attribution(msgspec.Struct, frozen=True):
    """Of one conversation."""

    calls: list[PricedCall]
    """Those of the branch in order, and then the others."""
    subjects: list[Subject]
    totals: dict[int, Portion]
    """Over all the calls that it did not inherit."""
    savings: Savings
    quota: list[QuotaReading]
    workings: msgspec.Raw
    """Left as JSON, since most conversations lie in a period whole."""


class Conversation(NamedTuple):
    row: SessionRow
    root: SessionRow
    """The session that it is a subagent of, or else the same as `row`."""
    attribution: Attribution


class Counted(NamedTuple):
    """A conversation's part in a period."""

    row: SessionRow
    root: SessionRow
    attribution: Attribution
    counts: list[bool]
    """For each call, whether it was made in the period, and is the copy that counts."""
    calls: list[PricedCall]
    """Those that count."""

    def shares(self) -> Iterator[tuple[Subject, Portion]]:
        """They sum to the cost of `calls`."""
        calls, subjects = self.attribution.calls, self.attribution.subjects
        shares = self.attribution.totals
        if self.counts != [not call.is_inherited for call in calls]:
            shares = self._workings().shares(calls, self.counts)
        return ((subjects[index], share) for index, share in shares.items())

    def shares_by_call(self, cause: str, name: str) -> Iterator[tuple[PricedCall, Portion]]:
        """What each call paid for the subjects of that name."""
        calls, subjects = self.attribution.calls, self.attribution.subjects
        wanted = {i for i, one in enumerate(subjects) if (one.cause, one.name) == (cause, name)}
        workings = self._workings()
        stays = [stay for stay in workings.stays if stay.subject in wanted]
        for index in compress(range(len(calls)), self.counts):
            call, prices = calls[index], workings.prices[index]
            held = [stay for stay in stays if stay.first <= index < stay.end]
            tokens = sum(stay.tokens for stay in held)
            new = sum(stay.tokens for stay in held if stay.first == index and stay.tokens > 0)
            direct = [cost for subject, cost in prices.direct if subject in wanted]
            if tokens or direct:
                cost = new * prices.new + (tokens - new) * prices.old + sum(direct)
                has_price = call.spend.cost is not None
                yield call, Portion(cost, tokens, has_price, not has_price)

    def _workings(self) -> Workings:
        return msgspec.json.decode(self.attribution.workings, type=Workings)


def counted_in(conversations: Sequence[Conversation], start: float, end: float) -> list[Counted]:
    """Of a call's copies the fullest counts, and among equals the first."""
    fullest: dict[str, PricedCall] = {}
    for one in conversations:
        for call in one.attribution.calls:
            if call.key and not call.is_inherited:
                rival = fullest.setdefault(call.key, call)
                if rival is not call and call.spend.completeness > rival.spend.completeness:
                    fullest[call.key] = call
    found = []
    for row, root, attribution in conversations:
        counts = [
            start <= (call.time or row.last_active) < end
            and not call.is_inherited
            and fullest.get(call.key, call) is call
            for call in attribution.calls
        ]
        if calls := list(compress(attribution.calls, counts)):
            found.append(Counted(row, root, attribution, counts, calls))
    return found
