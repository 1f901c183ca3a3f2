"""The spend screen: the total, what it is made of, and what to change."""

import time
from collections.abc import Awaitable
from functools import partial
from typing import get_args

from rich.text import Text
from textual import on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.widgets import Static

from ctxdu.inspection import Inspection
from ctxdu.sessions.breakdown import Breakdown
from ctxdu_tui.ui.keyboard import Shortcut, following
from ctxdu_tui.ui.screens.dialogs import CopyByHand, deliver, where_it_went
from ctxdu_tui.ui.screens.sessions.feed import SessionFeed
from ctxdu_tui.ui.screens.sessions.frame import SessionsTitle, TableScreen
from ctxdu_tui.ui.screens.spend import wording
from ctxdu_tui.ui.screens.spend.table import SpendTable, View
from ctxdu_tui.ui.widgets.footer import LAST_HINTS, KeyHints
from ctxdu_tui.ui.widgets.header import Banner
from ctxdu_tui.ui.widgets.lists import RowList

_VIEWS: tuple[View, ...] = get_args(View)
_SECONDS_BETWEEN_LOOKS = 2  # For calls that came while the feed was resting.
_SECONDS_BETWEEN_TICKS = 30  # The time until the quota resets is shown in minutes.


class SpendScreen(TableScreen):
    """It stands over the sessions screen, and shares that one's feed."""

    AUTO_FOCUS = "SpendTable"
    VERTICAL_BREAKPOINTS = [(0, "-short"), (20, "-tall")]
    BINDINGS = [
        Binding("l,right", "shortcut('enter')"),
        Binding("h,left,backspace", "shortcut('escape')"),
    ]
    table: SpendTable

    def __init__(self, feed: SessionFeed, here: Inspection) -> None:
        super().__init__(here)
        self.table = SpendTable()
        self._feed = feed
        self._shown: Breakdown | None = None
        self.bind_shortcuts(self._shortcuts_by_group())

    def _shortcuts_by_group(self) -> dict[str, list[Shortcut]]:
        return {
            "Look": [
                Shortcut("enter", "Go down a level, or inspect the call", self._enter),
                Shortcut("escape", "Go up a level", self._back),
                Shortcut("g", "Group by cause, day, project, model or quota", self._next_view),
                Shortcut("a", "Change the period", self._feed.next_period),
                Shortcut("tab", "Show the sessions", self._leave),
                *self.last_shortcuts(wording.LEGEND),
            ],
            "Change": [
                Shortcut(
                    str(number), f"Explain and copy change {number}", partial(self._copy, number)
                )
                for number in (1, 2, 3)
            ],
        }

    def compose(self) -> ComposeResult:
        yield SessionsTitle("spend")
        yield Banner()
        yield Static(id="quota")
        yield Static(id="place")
        yield self.table.header
        yield self.table
        yield Static(id="changes")
        yield self._notices
        yield KeyHints(*LAST_HINTS)

    def on_mount(self) -> None:
        self.query_one("#changes").border_title = " What to change "
        self.app.theme_changed_signal.subscribe(self, lambda theme: self._show())
        self._looks = self.set_interval(_SECONDS_BETWEEN_LOOKS, self._feed.update_breakdown)
        self.set_interval(_SECONDS_BETWEEN_TICKS, self._show)
        self._feed.listeners.append(self._show)

    def on_unmount(self) -> None:
        self._feed.listeners.remove(self._show)

    def on_screen_resume(self) -> None:
        self._looks.resume()
        self._show()

    def on_screen_suspend(self) -> None:
        self._looks.pause()

    def on_resize(self) -> None:
        self._show()

    def _show(self) -> None:
        if not self.is_current:
            return
        self._feed.update_breakdown()
        breakdown = self._feed.breakdown
        notes = "at list price", self._feed.filter_note, self._feed.period
        self.query_one(SessionsTitle).show(self._feed.unread, *notes)
        self.query_one(Banner).show(wording.total_for(self._feed))
        if breakdown is not self._shown:
            self._shown = breakdown
            self._show_rows()
        palette = self.table.palette
        changes = wording.change_lines(breakdown, palette, self.size.width - 2) if breakdown else []
        self._fill("#changes", changes)
        self._notices.warn(wording.omissions(breakdown) if breakdown else ())
        self._show_place()

    def _show_rows(self, *, from_the_top: bool = False) -> None:
        breakdown, view = self._shown, self.table.view
        if breakdown is None:
            self.table.show(())
        elif view == "quota":
            self.table.show(wording.quota_table(breakdown, time.time()), from_the_top=from_the_top)
        else:
            rows = breakdown.days[::-1] if view == "days" else getattr(breakdown, view)
            self.table.show(rows, from_the_top=from_the_top)

    @on(RowList.OptionHighlighted)
    def _show_place(self) -> None:
        table, breakdown = self.table, self._shown
        place = wording.place_line(
            table.view, _VIEWS, table.path, table.palette, self.size.width - 2
        )
        self._fill("#place", [place] if breakdown and breakdown.spend.calls else [])
        quota = wording.quota_lines(breakdown, table.view == "quota", table.palette)
        self._fill("#quota", quota)
        changes = len(breakdown.advice) if breakdown else 0
        hints = wording.hints_for(table.selected, changes, is_inside=bool(table.path))
        self.query_one(KeyHints).show(*hints, *LAST_HINTS)

    def _fill(self, selector: str, lines: list[Text]) -> None:
        widget = self.query_one(selector, Static)
        widget.display = bool(lines)
        widget.update(Text("\n").join(lines))

    def _enter(self) -> Awaitable[None] | None:
        row = self.table.selected
        if row and row.parts():
            self.table.descend(row)
            self._show_place()
        elif row and row.link:
            return self.inspect(row.link, at=row.call)
        return None

    def _back(self) -> None:
        if self.table.path:
            self.table.ascend()
            self._show_place()
        else:
            self._leave()

    def _leave(self) -> None:
        if self.is_active:
            self.dismiss()

    def _next_view(self) -> None:
        self.table.view = following(self.table.view, _VIEWS)
        self.table.path = []
        self._show_rows(from_the_top=True)
        self._show_place()

    async def _copy(self, number: int) -> None:
        if self._shown is None or number > len(self._shown.advice):
            return
        advice = self._shown.advice[number - 1]
        sent = await deliver(self.app, advice.setting)
        title = where_it_went(sent, "Copy it by hand")
        self.app.push_screen(
            CopyByHand(title, message=wording.explained(advice), text=advice.setting)
        )
