"""What the sessions screen says of a row, and of the whole table."""

from collections.abc import Iterable, Sequence

from ctxdu.model.amounts import counted
from ctxdu.model.sessions import SessionRow
from ctxdu.model.spend import Spend
from ctxdu.outputs import sessions as output
from ctxdu_tui.ui.advice import Advice

UNKNOWN = "–"
_CURRENT_SECONDS = 3600  # Chosen: after an hour's silence, the user has moved on.


def duration(seconds: float) -> str:
    """The screen does not count seconds, so that it can rest."""
    return "<1m" if seconds < 60 else output.duration(seconds)


def tokens_in_brief(tokens: int) -> str:
    for size, unit in ((1e9, "B"), (1e6, "M")):
        if tokens >= size:
            return f"{tokens / size:.1f}{unit}"
    return f"{tokens // 1000}k" if tokens >= 1000 else str(tokens)


def price(cost: float | None) -> str:
    if cost is None:
        return "?"
    if 0 < cost < 0.005:
        return "<$0.01"
    return f"${cost:,.2f}" if cost < 100 else f"${cost:,.0f}"


def price_of(spend: Spend) -> str:
    """`+` says that some calls have no price and are left out."""
    if not spend.calls:
        return UNKNOWN
    is_partial = spend.cost is not None and spend.unpriced_calls
    return price(spend.cost) + ("+" if is_partial else "")


def spend_of(rows: Iterable[SessionRow]) -> Spend:
    """With their subagents."""
    return sum((member.spend or Spend() for row in rows for member in row.family()), Spend())


def is_current(row: SessionRow, now: float) -> bool:
    return row.is_working or now - row.last_active < _CURRENT_SECONDS


def needs_room(row: SessionRow, now: float) -> bool:
    return is_current(row, now) and row.verdict is not None and row.verdict.action != "continue"


def advice_on_sessions(rows: Sequence[SessionRow], now: float) -> Advice:
    working = sum(row.is_working for row in rows)
    standing = f"{counted(len(rows), 'session')}, {working or 'none'} working."
    crowded = [row for row in rows if needs_room(row, now)]
    if crowded:
        is_urgent = any(row.verdict and row.verdict.is_urgent for row in crowded)
        return Advice(
            headline=counted(len(crowded), "needs room", "need room"),
            tone="bad" if is_urgent else "warning",
            reason=f"{standing} `c` compacts the selected one.",
        )
    reason = f"{standing} `Tab` shows what cost most."
    if working:
        return Advice(headline="Carry on", tone="good", reason=reason)
    return Advice(headline="All quiet", tone="neutral", reason=reason)
