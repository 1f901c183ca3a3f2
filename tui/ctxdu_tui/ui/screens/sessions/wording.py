"""The lines around the tables: the title, the first line, the keys and the legend."""

import time
from collections.abc import Sequence

from ctxdu.model.amounts import counted
from ctxdu.model.sessions import SessionRow
from ctxdu.outputs.sessions import price_of, spend_of
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.advice import Advice
from ctxdu_tui.ui.screens.sessions.feed import SessionFeed
from ctxdu_tui.ui.session_words import advice_on_sessions, needs_handoff
from ctxdu_tui.ui.widgets.sessions_title import SessionsHeading

_SESSION_HINTS = ("tab costs", "/ filter", "s sort", "a period")
_SESSION_HINTS_IF_ROOM = ("o open", "space subagents", ". this folder")
_RANKING_HINTS = ("tab sessions", "enter all of a kind", "g next kind", "/ filter", "a period")
LEGEND = [
    ("To compaction", "How much of the room before auto-compaction is used."),
    ("Idle", "How long the agent has been quiet, unless it is working."),
    ("Cache", "How long the cache stays warm. – if the log does not tell."),
    ("Spend", "List price, with its subagents. Not a subscription's bill."),
    ("?  +", "No price is known; some calls have no price."),
    ("Carried", "Its tokens, times the calls that sent them."),
    ("Logs", "The number of transcripts that carried it."),
]


def heading_for(feed: SessionFeed, rows: Sequence[SessionRow], is_ranking: bool) -> SessionsHeading:
    notes = []
    if not is_ranking:
        notes.append(f"by {feed.order}")
    if feed.filter:
        notes.append(f"filter: {feed.filter}")
    notes.append("all time" if feed.since == "all" else f"last {feed.since}")
    spend = feed.sessions.spend if feed.sessions and not feed.filter else spend_of(rows)
    if spend.cost is not None:
        notes.append(f"{price_of(spend)} at list price")
    unread = feed.sessions.unread if feed.sessions else 0
    if is_ranking and feed.ranking:
        unread += feed.ranking.unread
    return SessionsHeading(is_ranking=is_ranking, unread=unread, notes=tuple(notes))


def hints_for(selected: SessionRow | None, is_ranking: bool) -> Sequence[str]:
    if is_ranking:
        return _RANKING_HINTS
    ways_to_make_room = ["c compact"]
    if selected and selected.is_finished_subagent:
        ways_to_make_room = []
    elif needs_handoff(selected):
        ways_to_make_room = ["b handoff", "c compact"]
    return ["enter inspect", *ways_to_make_room, *_SESSION_HINTS, *_SESSION_HINTS_IF_ROOM]


def advice_for(
    feed: SessionFeed, rows: Sequence[SessionRow], selected: SessionRow | None, is_ranking: bool
) -> Advice:
    if not rows:
        return _on_an_empty_table(feed)
    if not is_ranking:
        return advice_on_sessions(rows, selected, time.time())
    reason = f"Size times calls, across {counted(len(rows), 'session')}."
    if feed.ranking and feed.ranking.failed:
        reason += f" {feed.ranking.failed:,} could not be read."
    if feed.ranking and not (feed.ranking.expenses or feed.ranking.unread):
        reason = "Nothing to rank: no file, command, tool or skill was carried."
    return Advice(headline="What cost most", tone="neutral", reason=reason)


def _on_an_empty_table(feed: SessionFeed) -> Advice:
    if feed.is_reading:
        return Advice(headline="Looking", tone="neutral", reason="Finding each agent's logs…")
    if feed.filter:
        words = safe_line(feed.filter).replace("`", "'")
        reason = f"Nothing matches the filter '{words}'. `Esc` clears it."
        return Advice(headline="No match", tone="neutral", reason=reason)
    if feed.since != "all":
        reason = f"None in the last {feed.since}. `a` looks further back."
        return Advice(headline="No sessions", tone="neutral", reason=reason)
    return Advice(
        headline="No sessions yet",
        tone="neutral",
        reason="Start an agent, and it appears here.",
        outlook="To see an example, quit and run `ctxdu demo sessions`.",
    )
