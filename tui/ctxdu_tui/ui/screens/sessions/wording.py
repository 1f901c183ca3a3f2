"""The words around the tables: the title, the first line, the keys and the legend."""

import time
from collections.abc import Sequence

from ctxdu.model.amounts import counted, thousands
from ctxdu.outputs import sessions as output
from ctxdu.outputs.sessions import price_of
from ctxdu.sessions.rows import IN_USE_SECONDS, SessionRow
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.advice import Advice
from ctxdu_tui.ui.screens.sessions.feed import SessionFeed

_SESSION_HINTS = ("tab spend", "/ filter", "s sort", "a period")
_SESSION_HINTS_IF_ROOM = ("o open", "space subagents", ". this folder")
LEGEND = [
    ("To compaction", "Or Full: how much of the room before it is used."),
    ("Idle", "How long the agent has been quiet, unless it is working."),
    ("Cache", "How long the cache stays warm. – if the log does not tell."),
    ("Spend", "The whole session and its subagents, at list price."),
    ("Top right", "Only the calls made in the period. Not a subscription's bill."),
    ("?  +", "No price is known; some calls have no price."),
]


def notes_for(feed: SessionFeed) -> list[str]:
    notes = [f"by {feed.order}", feed.filter_note, feed.period]
    if feed.sessions and feed.sessions.spend.cost is not None and not feed.filter:
        notes.append(f"{price_of(feed.sessions.spend)} at list price")
    return notes


def hints_for(selected: SessionRow | None) -> Sequence[str]:
    ways_to_make_room, _ = _offer_for(selected)
    return ["enter inspect", *ways_to_make_room, *_SESSION_HINTS, *_SESSION_HINTS_IF_ROOM]


def on_an_empty_table(feed: SessionFeed) -> Advice:
    if feed.is_reading:
        return Advice("Looking", "neutral", "Finding each agent's logs…")
    if feed.filter:
        words = safe_line(feed.filter).replace("`", "'")
        reason = f"Nothing matches the filter '{words}'. `Esc` clears it."
        return Advice("No match", "neutral", reason)
    if feed.since != "all":
        reason = f"None in the last {feed.since}. `a` looks further back."
        return Advice("No sessions", "neutral", reason)
    return Advice(
        "No sessions yet",
        "neutral",
        "Start an agent, and it appears here.",
        outlook="To see an example, quit and run `ctxdu demo sessions`.",
    )


def duration(seconds: float) -> str:
    """The screen does not count seconds, so that it can rest."""
    return "<1m" if seconds < 60 else output.duration(seconds)


def tokens_in_brief(tokens: int) -> str:
    for size, unit in ((1e9, "B"), (1e6, "M")):
        if tokens >= size:
            return f"{tokens / size:.1f}{unit}"
    return thousands(tokens)


def is_current(row: SessionRow, now: float) -> bool:
    return row.is_working or now - row.last_active < IN_USE_SECONDS


def needs_room(row: SessionRow, now: float) -> bool:
    if row.verdict is None or row.is_finished_subagent:
        return False
    return is_current(row, now) and row.verdict.way != "continue"


def advice_for(
    feed: SessionFeed, rows: Sequence[SessionRow], selected: SessionRow | None
) -> Advice:
    if not rows:
        return on_an_empty_table(feed)
    working = sum(row.is_working for row in rows)
    standing = f"{counted(len(rows), 'session')}, {working or 'none'} working."
    crowded = [row for row in rows if needs_room(row, time.time())]
    if crowded:
        is_urgent = any(row.verdict and row.verdict.is_urgent for row in crowded)
        _, offer = _offer_for(selected)
        return Advice(
            counted(len(crowded), "needs room", "need room"),
            "bad" if is_urgent else "warning",
            f"{standing} {offer}",
        )
    reason = f"{standing} `Tab` shows where the money went."
    if working:
        return Advice("Carry on", "good", reason)
    return Advice("All quiet", "neutral", reason)


def _offer_for(selected: SessionRow | None) -> tuple[list[str], str]:
    """How to make room in it, as hints and as a sentence."""
    way = selected.verdict.way if selected and selected.verdict else ""
    if selected and selected.is_finished_subagent:
        return [], "This subagent has finished."
    if way == "trim":
        return ["t trim", "c compact"], "`t` trims the selected one."
    if way == "handoff":
        return ["b handoff", "c compact"], "`b` copies this one's handoff."
    return ["c compact"], "`c` compacts the selected one."
