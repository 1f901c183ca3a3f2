"""The table of sessions as JSON and as plain rows."""

import json
from collections.abc import Iterator, Sequence
from datetime import UTC, datetime
from typing import Any

import msgspec

from ctxdu.model.amounts import counted
from ctxdu.model.sessions import Ranking, SessionRow, Sessions
from ctxdu.model.spend import Spend, rounded_cost
from ctxdu.model.text import well_formed

SESSION_COLUMNS = (
    "Project",
    "Title",
    "Client",
    "Full",
    "Left",
    "Verdict",
    "State",
    "Cache",
    "Cost",
)
RANKING_COLUMNS = ("Kind", "Name", "Carried", "Cost", "Transcripts", "Lever")
FIGURE_COLUMNS = frozenset({"Full", "Left", "Cost", "Carried", "Transcripts"})
_UNITS = (("d", 86_400), ("h", 3600), ("m", 60))
_UNKNOWN = "-"


def sessions_json(sessions: Sessions, ranking: Ranking | None = None) -> str:
    """Indented by msgspec: the standard library's indenting would be a tenth of a warm run."""
    compact = json.dumps(_sessions_data(sessions, ranking), ensure_ascii=False)
    return msgspec.json.format(well_formed(compact), indent=2) + "\n"


def _sessions_data(sessions: Sessions, ranking: Ranking | None = None) -> dict[str, Any]:
    data = {
        "schema": 1,
        "kind": "sessions",
        "sessions": [_row_data(row) for row in sessions.rows],
        "spend": sessions.spend.as_json(),
    }
    if ranking is not None:
        data["ranking"] = [
            expense._asdict() | {"cost": rounded_cost(expense.cost)} for expense in ranking.expenses
        ]
    return data


def _row_data(row: SessionRow) -> dict[str, Any]:
    verdict = row.verdict
    return {
        "path": row.link.path,
        "session": row.link.session,
        "client": row.client,
        "cwd": row.cwd,
        "title": row.title,
        "model": row.model,
        "last_active": _iso_time(row.last_active),
        "working": row.is_working,
        "reported": row.reported,
        "window": row.window,
        "compacts_at": row.compacts_at,
        "until_compaction": row.until_compaction,
        "verdict": {"action": verdict.action, "reason": verdict.reason} if verdict else None,
        "cache_warm_until": _iso_time(row.warm_until),
        "spend": row.spend.as_json() if row.spend else None,
        "error": row.error,
        "subagents": [_row_data(subagent) for subagent in row.subagents],
    }


def _iso_time(moment: float | None) -> str | None:
    if moment is None:
        return None
    try:
        return datetime.fromtimestamp(moment, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
    except (ValueError, OverflowError, OSError):  # A damaged log can give any number.
        return None


def session_cells(
    rows: Sequence[SessionRow], now: float, depth: int = 0
) -> Iterator[tuple[str, ...]]:
    """Under `SESSION_COLUMNS`, and then a note. Each subagent follows its parent."""
    for row in rows:
        yield (
            "" if depth else row.project or _UNKNOWN,
            f"{'  ' * (depth - 1)}└ {row.title}" if depth else row.title,
            row.client,
            _UNKNOWN if row.fullness is None else f"{row.fullness:.0%}",
            _UNKNOWN if row.until_compaction is None else f"~{row.until_compaction:,}",
            row.verdict.action if row.verdict else _UNKNOWN,
            "working" if row.is_working else f"idle {duration(now - row.last_active)}",
            _cache_words(row.warm_until, now),
            cost_words(row.spend),
            f"! {row.error}" if row.error else "",
        )
        yield from session_cells(row.subagents, now, depth + 1)


def ranking_cells(ranking: Ranking) -> Iterator[tuple[str, ...]]:
    for expense in ranking.expenses:
        yield (
            expense.kind,
            expense.name,
            f"~{expense.carried:,}",
            _UNKNOWN if expense.cost is None else f"~${expense.cost:,.2f}",
            str(expense.transcripts),
            expense.lever,
        )


def total_words(sessions: Sessions) -> str:
    spend = sessions.spend
    amounts = f"{counted(len(sessions.rows), 'transcript')}, {counted(spend.calls, 'call')}"
    if spend.cost is None:
        return f"{amounts}; no price is known."
    words = f"{amounts}: {cost_words(spend)} at list price, which is not a subscription's bill."
    if spend.unpriced_calls:
        words += f" That leaves out {counted(spend.unpriced_calls, 'call')} with no known price."
    return words


def cost_words(spend: Spend | None) -> str:
    if spend is None or spend.cost is None:
        return _UNKNOWN
    return f"${spend.cost:,.2f}{'+' if spend.unpriced_calls else ''}"


def duration(seconds: float) -> str:
    for unit, length in _UNITS:
        if seconds >= length:
            return f"{int(seconds // length)}{unit}"
    return f"{max(0, int(seconds))}s"


def _cache_words(warm_until: float | None, now: float) -> str:
    if warm_until is None:
        return _UNKNOWN
    return f"warm {duration(warm_until - now)}" if now < warm_until else "cold"
