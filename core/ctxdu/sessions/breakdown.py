"""Where a period's money went: by cause, day, project and model, down to sessions and calls."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from functools import partial
from math import inf
from operator import attrgetter

from ctxdu.model.facts import Link
from ctxdu.model.spend import Spend, total_of
from ctxdu.sessions.advice import AdvisedChange, Replayed, advice_for
from ctxdu.sessions.causes import Conversation, Counted, Portion, PricedCall, Subject, counted_in
from ctxdu.sessions.quota import Activity, QuotaCall, QuotaWindow, quota_of
from ctxdu.sessions.rows import Expense, Ranking, SessionRow, start_of

_UNKNOWN = "(unknown)"
_LONGEST_QUIET_RUN = 7  # Days. A longer gap between two days with calls gets no rows.
_LEVERS = {
    "file": "ask for line ranges, or split the file",
    "command": "ask for quieter output",
    "tool": "ask it for less, or compact after its large calls",
    "server": "ask it for less, or turn it off where it is not needed",
    "skill": "shorten its description and body, or remove it if it is not used",
}


@dataclass(frozen=True, kw_only=True)
class Row:
    name: str
    """A day's is its local date, as 2026-01-31. A cache break's is a `BreakCause`."""
    cost: float | None
    """None if none of its calls has a price."""
    subagents: float = 0
    """The part of `cost` that subagents spent."""
    before: float | None = None
    """In the period before. None where there is nothing to compare."""
    is_partly_unpriced: bool = False
    is_estimate: bool = False
    link: Link | None = None
    """For a session or a call."""
    call: int | None = None
    """A call's number on its timeline, if it is on the branch."""
    time: float | None = None
    """Of a call, or of a session's last activity."""
    parts: Callable[[], tuple["Row", ...]] = field(default=tuple, compare=False, repr=False)
    """The rows one level down, which sum to it, the costliest first. They are made on demand."""


@dataclass(frozen=True, kw_only=True)
class Breakdown:
    """`causes`, `days`, `projects` and `models` each sum to the cost in `spend`."""

    since: float | None
    """The period's length in seconds, or None for all time."""
    spend: Spend
    before: Spend | None
    """Of the period of the same length before it."""
    subagents: float
    sessions: int
    causes: tuple[Row, ...]
    days: tuple[Row, ...]
    """The oldest first."""
    projects: tuple[Row, ...]
    models: tuple[Row, ...]
    quota: tuple[QuotaWindow, ...] = ()
    advice: tuple[AdvisedChange, ...] = ()
    failed: int = 0
    """How many transcripts could not be read, and are left out."""


def breakdown_of(
    found: Sequence[Conversation | None], since: float | None, now: float
) -> Breakdown:
    """None stands for a transcript that could not be read."""
    conversations = [one for one in found if one]
    start = start_of(since, now)
    period = counted_in(conversations, start, inf)
    earlier = [] if since is None else counted_in(conversations, start - since, start)

    def compared(rows_of: Callable[[Sequence[Counted]], tuple[Row, ...]]) -> tuple[Row, ...]:
        if not earlier:
            return rows_of(period)
        before = {row.name: row.cost for row in rows_of(earlier)}
        return tuple(replace(row, before=before.get(row.name, 0)) for row in rows_of(period))

    spend = _spend_of(period)
    projects = compared(partial(_by_call, lambda row, _: row.project))
    return Breakdown(
        since=since,
        spend=spend,
        before=None if since is None else _spend_of(earlier),
        subagents=sum(row.subagents for row in projects),
        sessions=len({one.root.key for one in period}),
        causes=compared(_causes),
        days=tuple(_with_quiet_days(_by_call(_day_of, period))),
        projects=projects,
        models=compared(partial(_by_call, lambda _, call: call.model)),
        quota=tuple(quota_of(_activities(conversations, period), max(0, start))),
        advice=advice_for([*map(_replayed, period)], spend.cost or 0),
        failed=len(found) - len(conversations),
    )


def _activities(conversations: Sequence[Conversation], period: Sequence[Counted]) -> list[Activity]:
    calls = {one.row.key: one.calls for one in period}
    return [
        Activity(
            client=row.client,
            path=root.link.path,
            title=root.title,
            calls=[
                QuotaCall(call.time, call.spend.cost, call.spend.tokens)
                for call in calls.get(row.key, ())
                if call.time
            ],
            readings=attribution.quota,
        )
        for row, root, attribution in conversations
    ]


def _replayed(one: Counted) -> Replayed:
    return Replayed(
        one.attribution.savings,
        [on for call, on in zip(one.attribution.calls, one.counts, strict=True) if call.number],
        window=one.row.window or 0,
        compacts_at=one.row.compacts_at or 0,
        is_subagent=one.row.is_subagent,
    )


def _spend_of(period: Sequence[Counted]) -> Spend:
    return total_of([call.spend for one in period for call in one.calls])


def _costliest_first(rows: Iterable[Row]) -> tuple[Row, ...]:
    return tuple(sorted(rows, key=lambda row: (-(row.cost or 0), row.name)))


def _as_session(row: Row, session: SessionRow) -> Row:
    return replace(row, name=session.title, link=session.link, time=session.last_active)


def _as_call(row: Row, session: SessionRow, call: PricedCall) -> Row:
    name = f"call {call.number}" if call.number else "a call off the branch"
    return replace(row, name=name, link=session.link, call=call.number or None, time=call.time)


# By day, project and model: whole calls

_Calls = list[tuple[SessionRow, list[PricedCall]]]


def _by_call(
    name_of: Callable[[SessionRow, PricedCall], str], period: Sequence[Counted]
) -> tuple[Row, ...]:
    groups: dict[str, _Calls] = defaultdict(list)
    for one in period:
        named = defaultdict(list)
        for call in one.calls:
            named[name_of(one.row, call)].append(call)
        for name, calls in named.items():
            groups[name or _UNKNOWN].append((one.row, calls))
    return _costliest_first(
        _row_of_calls(group, name, partial(_sessions_in, group)) for name, group in groups.items()
    )


def _sessions_in(group: _Calls) -> tuple[Row, ...]:
    return _costliest_first(
        _as_session(_row_of_calls([(row, calls)], "", partial(_calls_in, row, calls)), row)
        for row, calls in group
    )


def _calls_in(row: SessionRow, calls: list[PricedCall]) -> tuple[Row, ...]:
    return _costliest_first(_as_call(_row_of_calls([(row, [call])]), row, call) for call in calls)


def _row_of_calls(
    group: _Calls, name: str = "", parts: Callable[[], tuple[Row, ...]] = tuple
) -> Row:
    spends = [call.spend for _, calls in group for call in calls]
    costs = [spend.cost for spend in spends if spend.cost is not None]
    by_subagents = (call for row, calls in group if row.is_subagent for call in calls)
    return Row(
        name=name,
        cost=sum(costs) if costs else None,
        subagents=sum(call.spend.cost or 0 for call in by_subagents),
        is_partly_unpriced=any(spend.unpriced_calls or spend.fast_calls for spend in spends),
        is_estimate=any(spend.estimated_calls for spend in spends),
        parts=parts,
    )


def _day_of(row: SessionRow, call: PricedCall) -> str:
    try:
        return date.fromtimestamp(call.time or row.last_active).isoformat()
    except (ValueError, OverflowError):
        return _UNKNOWN


def _with_quiet_days(rows: Iterable[Row]) -> Iterator[Row]:
    last = None
    for row in sorted(rows, key=lambda row: row.name):
        day = None if row.name == _UNKNOWN else date.fromisoformat(row.name)
        if last and day and (gap := (day - last).days) <= _LONGEST_QUIET_RUN:
            yield from (Row(name=str(last + timedelta(days)), cost=0) for days in range(1, gap))
        yield row
        last = day


# By cause: shares of calls

_Shares = list[tuple[Counted, Subject, Portion]]


def _causes(period: Sequence[Counted]) -> tuple[Row, ...]:
    shares = [(one, subject, share) for one in period for subject, share in one.shares()]
    return _by_subject(attrgetter("cause"), _subjects, shares)


def _subjects(shares: _Shares) -> tuple[Row, ...]:
    return _by_subject(attrgetter("name"), _sessions_with, shares)


def _sessions_with(shares: _Shares) -> tuple[Row, ...]:
    groups: dict[object, _Shares] = defaultdict(list)
    for one, subject, share in shares:
        groups[one.row.key].append((one, subject, share))
    return _costliest_first(
        _as_session(_row_of_shares(group, "", partial(_calls_with, group)), group[0][0].row)
        for group in groups.values()
    )


def _calls_with(shares: _Shares) -> tuple[Row, ...]:
    one, subject, _ = shares[0]
    return _costliest_first(
        _as_call(_row_of_shares([(one, subject, share)]), one.row, call)
        for call, share in one.shares_by_call(subject.cause, subject.name)
    )


def _by_subject(
    name_of: Callable[[Subject], str],
    parts_of: Callable[[_Shares], tuple[Row, ...]],
    shares: _Shares,
) -> tuple[Row, ...]:
    groups: dict[str, _Shares] = defaultdict(list)
    for share in shares:
        groups[name_of(share[1])].append(share)
    return _costliest_first(
        _row_of_shares(group, name, partial(parts_of, group)) for name, group in groups.items()
    )


def _row_of_shares(
    group: _Shares, name: str = "", parts: Callable[[], tuple[Row, ...]] = tuple
) -> Row:
    is_priced = any(share.is_priced for _, _, share in group)
    return Row(
        name=name,
        cost=sum(share.cost for _, _, share in group) if is_priced else None,
        subagents=sum(share.cost for one, _, share in group if one.row.is_subagent),
        is_partly_unpriced=any(share.is_unpriced for _, _, share in group),
        is_estimate=True,
        parts=parts,
    )


def ranking_of(found: Sequence[Conversation | None], since: float | None, now: float) -> Ranking:
    """The subjects of the causes, in one list. A file's share is also its tool's."""
    conversations = [one for one in found if one]
    totals: dict[tuple[str, str], Portion] = defaultdict(Portion)
    logs: Counter[tuple[str, str]] = Counter()
    for one in counted_in(conversations, start_of(since, now), inf):
        seen = set()
        for subject, share in one.shares():
            keys = [(subject.kind, subject.name), ("tool", subject.tool)]
            for key in keys if share.carried and subject.kind != "schema" else ():
                if all(key):
                    totals[key].add(share)
                    seen.add(key)
        logs.update(seen)
    expenses = [
        Expense(
            kind=kind,
            name=name,
            carried=share.carried,
            cost=share.cost if share.is_priced else None,
            transcripts=logs[kind, name],
            lever=_LEVERS[kind],
            is_partly_unpriced=share.is_unpriced,
        )
        for (kind, name), share in totals.items()
    ]
    expenses.sort(key=lambda one: (-(one.cost or 0), -one.carried, one.kind, one.name))
    return Ranking(expenses=tuple(expenses), failed=len(found) - len(conversations))
