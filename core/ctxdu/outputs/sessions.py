"""The table of sessions and where a period's money went, as cells of text and as JSON."""

import json
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from typing import Any

from ctxdu.compaction.verdict import action_words
from ctxdu.model.amounts import counted
from ctxdu.model.spend import Spend, dollars, rounded_cost, total_of
from ctxdu.outputs.json_report import SCHEMA
from ctxdu.outputs.wording import cost_note, cost_words, doubts, marked
from ctxdu.sessions.breakdown import Breakdown, Row
from ctxdu.sessions.quota import QuotaWindow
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
FIGURE_COLUMNS = frozenset(
    {"To compaction", "Left", "Spend", "Cost", "Carried", "Logs", "Share", "Before", "Subagents"}
)
PATH_COLUMNS = frozenset({"Name"})
_UNITS = (("d", 86_400), ("h", 3600), ("m", 60))
UNKNOWN = "–"
MARKS = "~ is an estimate. + leaves out something with no known price. ? has no known price."
_BAR_WIDTH = 20
_SUBJECTS_LISTED = 20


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
            "MCP servers" if expense.kind == "server" else f"{expense.kind}s",
            expense.name,
            f"~{expense.carried:,}",
            estimated_price(expense),
            str(expense.transcripts),
            expense.lever,
        )


def total_words(sessions: Sessions) -> str:
    spend = sessions.spend
    amounts = (
        f"{counted(len(sessions.rows), 'session')}, {counted(spend.calls, 'call')} in the period"
    )
    if spend.cost is None:
        return f"{amounts}; no price is known."
    words = f"{amounts}: {price_of(spend)} at list price, which is not a subscription's bill."
    if any(row.subagents for row in sessions.rows):
        words += " A row has its session's whole spend, with its subagents'."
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


def heading_lines(breakdown: Breakdown, since: str) -> Iterator[str]:
    spend, before = breakdown.spend, breakdown.before
    period = "All time" if breakdown.since is None else f"Last {since}"
    if not spend.calls:
        hint = "" if breakdown.since is None else " `--since all` looks further back."
        yield f"{period}: no calls were found.{hint}"
        return
    amounts = f"{counted(spend.calls, 'call')} of {counted(breakdown.sessions, 'session')}"
    yield f"{period}: {cost_words(spend)} for {amounts}."
    if breakdown.subagents:
        yield f"Subagents spent {dollars(breakdown.subagents)} of that."
    if before is not None:
        cost = cost_words(before) if before.calls else "no calls"
        yield f"The {since} before: {cost}."
    yield f"({cost_note(spend)})"


def row_price(row: Row) -> str:
    if row.cost is None:
        return "?"
    return dollars(row.cost, "~" if row.is_estimate else "") + "+" * row.is_partly_unpriced


def row_cells(subject: str, rows: Sequence[Row], breakdown: Breakdown) -> list[tuple[str, ...]]:
    """The headings first. A column with nothing in it is left out."""
    total = breakdown.spend.cost or 1
    largest = max(row.cost or 0 for row in rows) or 1
    columns = {
        subject: [row.name for row in rows],
        "Cost": [row_price(row) for row in rows],
        "Share": ["" if row.cost is None else f"{row.cost / total:.0%}" for row in rows],
        "Before": ["" if row.before is None else dollars(row.before) for row in rows],
        "Subagents": [dollars(row.subagents) if row.subagents else "" for row in rows],
        "": ["█" * round(_BAR_WIDTH * (row.cost or 0) / largest) for row in rows],
    }
    shown = [(name, *cells) for name, cells in columns.items() if any(cells) or not name]
    return list(zip(*shown, strict=True))


def quota_lines(window: QuotaWindow, now: float) -> Iterator[str]:
    left = window.resets_at - now
    reset = f"resets in {duration(left)}" if left > 0 else f"was reset {duration(-left)} ago"
    age = duration(now - window.read_at)
    yield f"Quota of {window.name}: {window.used_percent:g}% used as of {age} ago; it {reset}"
    for part in window.parts:
        yield f"{f'~{part.percent:.1f}%':>8}  {part.title}"


def breakdown_json(breakdown: Breakdown) -> str:
    data = {
        "schema": SCHEMA,
        "kind": "spend",
        "cost": rounded_cost(breakdown.spend.cost),
        "subagents": rounded_cost(breakdown.subagents),
        "spend": breakdown.spend.as_json(),
        "before": breakdown.before.as_json() if breakdown.before else None,
        "causes": [
            _row_data(row) | {"subjects": [*map(_row_data, row.parts()[:_SUBJECTS_LISTED])]}
            for row in breakdown.causes
        ],
        "days": [*map(_row_data, breakdown.days)],
        "projects": [*map(_row_data, breakdown.projects)],
        "models": [*map(_row_data, breakdown.models)],
        "quota": [window.as_json() for window in breakdown.quota],
        "advice": [*map(asdict, breakdown.advice)],
        "unreadable": breakdown.failed,
    }
    return json.dumps(data, ensure_ascii=False, indent=2) + "\n"


def _row_data(row: Row) -> dict[str, Any]:
    return {
        "name": row.name,
        "cost": rounded_cost(row.cost),
        "subagents": rounded_cost(row.subagents),
        "before": rounded_cost(row.before),
        "is_estimate": row.is_estimate,
        "is_partly_unpriced": row.is_partly_unpriced,
    }
