"""The words around the tables: the title, the first line, the keys and the legend."""

import time
from collections.abc import Sequence
from dataclasses import dataclass

from rich.text import Text
from textual.widget import Widget

from ctxdu.model.amounts import counted, thousands
from ctxdu.outputs import sessions as output
from ctxdu.outputs.sessions import price_of
from ctxdu.sessions.rows import IN_USE_SECONDS, SessionRow
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.advice import Advice
from ctxdu_tui.ui.look import palette_for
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


@dataclass(frozen=True, kw_only=True)
class SessionsHeading:
    is_on_spend: bool = False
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
                Text("sessions", palette.muted if heading.is_on_spend else chosen),
                Text("│", palette.faint),
                Text("spend", chosen if heading.is_on_spend else palette.muted),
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


def heading_for(feed: SessionFeed) -> SessionsHeading:
    notes = [f"by {feed.order}"]
    if feed.filter:
        notes.append(f"filter: {feed.filter}")
    notes.append(feed.period)
    if feed.sessions and feed.sessions.spend.cost is not None and not feed.filter:
        notes.append(f"{price_of(feed.sessions.spend)} at list price")
    return SessionsHeading(unread=feed.unread, notes=tuple(notes))


def hints_for(selected: SessionRow | None) -> Sequence[str]:
    ways_to_make_room = ["c compact"]
    if selected and selected.is_finished_subagent:
        ways_to_make_room = []
    elif _way_of(selected) == "trim":
        ways_to_make_room = ["t trim", "c compact"]
    elif _way_of(selected) == "handoff":
        ways_to_make_room = ["b handoff", "c compact"]
    return ["enter inspect", *ways_to_make_room, *_SESSION_HINTS, *_SESSION_HINTS_IF_ROOM]


def advice_for(
    feed: SessionFeed, rows: Sequence[SessionRow], selected: SessionRow | None
) -> Advice:
    return advice_on_sessions(rows, selected, time.time()) if rows else on_an_empty_table(feed)


def on_an_empty_table(feed: SessionFeed) -> Advice:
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
    reason = f"{standing} `Tab` shows where the money went."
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
