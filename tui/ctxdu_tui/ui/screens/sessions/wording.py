"""The words around the tables: the title, the first line, the keys and the legend."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text
from textual.widget import Widget

from ctxdu.model.amounts import counted, thousands
from ctxdu.outputs import sessions as output
from ctxdu.outputs.sessions import price_of, spend_of
from ctxdu.sessions.rows import IN_USE_SECONDS, SessionRow
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.advice import Advice
from ctxdu_tui.ui.look import palette_for
from ctxdu_tui.ui.screens.sessions.feed import SessionFeed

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


@dataclass(frozen=True, kw_only=True)
class SessionsHeading:
    is_ranking: bool = False
    unread: int = 0
    notes: tuple[str, ...] = ()
    """The last ones stay longest as the screen narrows."""


class SessionsTitle(Widget):
    _heading = SessionsHeading()

    def show(self, heading: SessionsHeading) -> None:
        self._heading = heading
        self.refresh()

    def render(self) -> Text:
        palette = palette_for(self.app.current_theme)
        heading = self._heading
        chosen = "bold underline"
        status = Text("● live", palette.good)
        if heading.unread:
            status = Text(f"○ {heading.unread:,} to read", palette.warning)
        left = Text(" ").join(
            [
                Text("ctxdu", f"bold {palette.accent}"),
                Text("sessions", palette.muted if heading.is_ranking else chosen),
                Text("│", palette.faint),
                Text("costs", chosen if heading.is_ranking else palette.muted),
                status,
            ]
        )
        notes = [Text(safe_line(note), palette.muted) for note in heading.notes]
        dot = Text(" · ", palette.muted)
        room = self.size.width - left.cell_len
        while notes and dot.join(notes).cell_len >= room:
            notes.pop(0)
        right = dot.join(notes)
        return Text.assemble(left, " " * (room - right.cell_len), right, no_wrap=True)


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
    elif _way_of(selected) == "trim":
        ways_to_make_room = ["t trim", "c compact"]
    elif _way_of(selected) == "handoff":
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


def _way_of(row: SessionRow | None) -> str:
    return row.verdict.way if row and row.verdict else ""


def advice_on_sessions(
    rows: Sequence[SessionRow], selected: SessionRow | None, now: float
) -> Advice:
    working = sum(row.is_working for row in rows)
    standing = f"{counted(len(rows), 'session')}, {working or 'none'} working."
    crowded = [row for row in rows if needs_room(row, now)]
    if crowded:
        is_urgent = any(row.verdict and row.verdict.is_urgent for row in crowded)
        return Advice(
            headline=counted(len(crowded), "needs room", "need room"),
            tone="bad" if is_urgent else "warning",
            reason=f"{standing} {_offer_for(selected)}",
        )
    reason = f"{standing} `Tab` shows what cost most."
    if working:
        return Advice(headline="Carry on", tone="good", reason=reason)
    return Advice(headline="All quiet", tone="neutral", reason=reason)


def _offer_for(selected: SessionRow | None) -> str:
    if selected and selected.is_finished_subagent:
        return "This subagent has finished."
    if _way_of(selected) == "trim":
        return "`t` trims the selected one."
    if _way_of(selected) == "handoff":
        return "`b` copies this one's handoff."
    return "`c` compacts the selected one."
