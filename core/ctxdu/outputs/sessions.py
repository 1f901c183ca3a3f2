"""The table of sessions and the ranking, as cells of text."""

from collections.abc import Iterable, Iterator, Sequence

from ctxdu.compaction.verdict import action_words
from ctxdu.model.amounts import counted
from ctxdu.model.spend import Spend, dollars, total_of
from ctxdu.outputs.wording import doubts, marked
from ctxdu.sessions.rows import Expense, Ranking, SessionRow, Sessions

_WIDEST_PRICE = 7  # What the screen's column holds. The cents go before a mark does.
SESSION_COLUMNS = (
    "Project",
    "Title",
    "Client",
    "To compaction",
    "Left",
    "Verdict",
    "Agent",
    "Cache",
    "Spend",
)
RANKING_COLUMNS = ("Kind", "Name", "Carried", "Cost", "Logs", "Lever")
FIGURE_COLUMNS = frozenset({"To compaction", "Left", "Spend", "Cost", "Carried", "Logs"})
PATH_COLUMNS = frozenset({"Name"})
KIND_NAMES = {
    "file": "files",
    "command": "commands",
    "tool": "tools",
    "server": "MCP servers",
    "skill": "skills",
}
_UNITS = (("d", 86_400), ("h", 3600), ("m", 60))
UNKNOWN = "–"


def session_cells(
    rows: Sequence[SessionRow], now: float, depth: int = 0
) -> Iterator[tuple[str, ...]]:
    """Under `SESSION_COLUMNS`, and then a note. Each subagent follows its parent."""
    for row in rows:
        yield (
            "" if depth else row.project or UNKNOWN,
            f"{'  ' * (depth - 1)}└ {row.title}" if depth else row.title,
            row.client,
            fullness_words(row),
            UNKNOWN if row.until_compaction is None else f"~{row.until_compaction:,}",
            verdict_words(row),
            "working" if row.is_working else f"idle {duration(now - row.last_active)}",
            _cache_words(row.warm_until, now),
            price_of(spend_of([row])),
            f"! {row.error}" if row.error else "",
        )
        yield from session_cells(row.subagents, now, depth + 1)


def ranking_cells(ranking: Ranking) -> Iterator[tuple[str, ...]]:
    for expense in ranking.expenses:
        yield (
            KIND_NAMES[expense.kind],
            expense.name,
            f"~{expense.carried:,}",
            estimated_price(expense),
            str(expense.transcripts),
            expense.lever,
        )


def total_words(sessions: Sessions) -> str:
    spend = sessions.spend
    amounts = f"{counted(len(sessions.rows), 'session')}, {counted(spend.calls, 'call')}"
    if spend.cost is None:
        return f"{amounts}; no price is known."
    words = f"{amounts}: {price_of(spend)} at list price, which is not a subscription's bill."
    if any(row.subagents for row in sessions.rows):
        words += " A session's spend includes its subagents'."
    if spend.unpriced_calls:
        words += f" That leaves out {counted(spend.unpriced_calls, 'call')} with no known price."
    if phrases := doubts(spend):
        words += f" {'; '.join(phrases).capitalize()}."
    return words


def fullness_words(row: SessionRow) -> str:
    """Rounded down, as every percentage of a context is."""
    if not row.compacts_at or row.until_compaction is None:
        return UNKNOWN
    return f"{(row.compacts_at - row.until_compaction) * 100 // row.compacts_at}%"


def verdict_words(row: SessionRow) -> str:
    if row.verdict is None:
        return UNKNOWN
    return "finished" if row.is_finished_subagent else action_words(row.verdict).lower()


def price(cost: float | None) -> str:
    if cost is None:
        return "?"
    return dollars(cost) if cost < 100 else f"${cost:,.0f}"


def price_of(spend: Spend) -> str:
    if not spend.calls:
        return UNKNOWN
    words = marked(price(spend.cost), spend)
    return words if len(words) <= _WIDEST_PRICE else marked(f"${spend.cost:,.0f}", spend)


def spend_of(rows: Iterable[SessionRow]) -> Spend:
    """With their subagents."""
    return total_of([member.spend for row in rows for member in row.family() if member.spend])


def estimated_price(expense: Expense) -> str:
    if expense.cost is None:
        return "?"
    return f"~{price(expense.cost)}" + ("+" if expense.is_partly_unpriced else "")


def duration(seconds: float) -> str:
    for unit, length in _UNITS:
        if seconds >= length:
            return f"{int(seconds // length)}{unit}"
    return f"{max(0, int(seconds))}s"


def _cache_words(warm_until: float | None, now: float) -> str:
    if warm_until is None:
        return UNKNOWN
    return f"warm {duration(warm_until - now)}" if now < warm_until else "cold"
