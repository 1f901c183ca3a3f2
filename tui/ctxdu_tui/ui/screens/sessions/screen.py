"""The sessions screen: its table, its keys, and the way to the inspector and to spend."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from functools import partial

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.widgets import Input

from ctxdu.inspection import Inspection
from ctxdu.inspection.places import Destination
from ctxdu.io.files import working_folder
from ctxdu.sessions.rows import SESSION_ORDERS, SessionQuery
from ctxdu_tui.ui.keyboard import Shortcut, following
from ctxdu_tui.ui.screens.dialogs import Picker
from ctxdu_tui.ui.screens.sessions import wording
from ctxdu_tui.ui.screens.sessions.feed import SessionFeed
from ctxdu_tui.ui.screens.sessions.frame import SessionsTitle, TableScreen
from ctxdu_tui.ui.screens.sessions.table import SessionTable, session_lines
from ctxdu_tui.ui.screens.spend.screen import SpendScreen
from ctxdu_tui.ui.widgets.footer import LAST_HINTS, KeyHints
from ctxdu_tui.ui.widgets.header import Banner
from ctxdu_tui.ui.widgets.lists import RowList
from ctxdu_tui.ui.widgets.pane import Pane

_SECONDS_BETWEEN_TICKS = 10  # Ages and the cache's time left are shown in minutes.


class SessionsScreen(TableScreen):
    """Its thread runs while it is mounted. Pushed over another screen, Esc returns to that one."""

    AUTO_FOCUS = ""
    VERTICAL_BREAKPOINTS = [(0, "-short"), (18, "-snug"), (28, "-roomy")]
    table: SessionTable

    def __init__(
        self, here: Inspection, others: Callable[[], Sequence[Destination]], query: SessionQuery
    ) -> None:
        super().__init__(here)
        self.feed = SessionFeed(query, self, on_change=self._show)
        self.table = SessionTable()
        self._pane = Pane(id="pane")
        self._pane.can_focus = False
        self._was_reading = True
        self.is_untouched = True
        self._others = others
        hint = "Filter by folder, title, client or model"
        self._filter = Input(placeholder=hint, id="filter", compact=True)
        self.bind_shortcuts(self._shortcuts_by_group())

    def _shortcuts_by_group(self) -> dict[str, list[Shortcut]]:
        def in_inspector(key: str = "") -> Callable[[], object]:
            return partial(self._inspect, then_press=key)

        return {
            "Open": [
                Shortcut("enter", "Inspect the session", in_inspector()),
                Shortcut("t", "Trim the session", in_inspector("t")),
                Shortcut("c", "Open the session's Compact dialog", in_inspector("c")),
                Shortcut("b", "Hand off: copy the session's handoff", in_inspector("b")),
                Shortcut("o", "Open this folder's review, or a task", self._pick),
                Shortcut("escape", "Go back, or clear the filter", self._back),
            ],
            "Look": [
                Shortcut("tab", "Show where the money and quota went", self.show_spend),
                Shortcut("slash", "Filter the sessions", self._open_filter),
                Shortcut("full_stop", "Show only this folder's sessions", self._only_this_folder),
                Shortcut("s", "Change the sort order", self._next_order),
                Shortcut("a", "Change the period", self.feed.next_period),
                *self.last_shortcuts(wording.LEGEND),
            ],
        }

    def compose(self) -> ComposeResult:
        yield SessionsTitle("sessions")
        yield Banner()
        with Vertical(id="session-views"):
            with Vertical(id="session-rows"):
                yield self.table.header
                yield self.table
            yield self._pane
        yield self._filter
        yield self._notices
        yield KeyHints(*LAST_HINTS)

    def on_mount(self) -> None:
        self._filter.value = self.feed.filter
        self.set_focus(self.table)
        self.feed.follow(self.feed.since)
        self.set_interval(_SECONDS_BETWEEN_TICKS, self._show)

    def on_unmount(self) -> None:
        self.feed.close()

    def on_screen_resume(self) -> None:
        self._show()

    def on_key(self, event: events.Key) -> None:
        self.is_untouched = False

    def _show(self) -> None:
        """While rows are still arriving, a cursor at the top stays there, on the one that leads."""
        if not self.is_current:
            return
        self.table.order = self.feed.order
        self.table.show(self.feed.rows(), from_the_top=self._was_reading and self.table.cursor == 0)
        self._was_reading = self.feed.is_reading
        self.query_one(SessionsTitle).show(self.feed.unread, *wording.notes_for(self.feed))
        self._notices.warn(self.feed.sessions.warnings if self.feed.sessions else ())
        self._describe_selection()

    @on(RowList.OptionHighlighted)
    def _describe_selection(self) -> None:
        row = self.table.selected.row if self.table.selected else None
        self._pane.display = row is not None
        if row:
            self._pane.show(row.title, partial(session_lines, row, time.time()), subject=row.key)
        self.query_one(Banner).show(wording.advice_for(self.feed, self.table.rows, row))
        self.query_one(KeyHints).show(*wording.hints_for(row), *LAST_HINTS)

    def _inspect(self, then_press: str) -> Awaitable[None] | None:
        if self.table.selected is None:
            return None
        row = self.table.selected.row
        return self.inspect(row.link, is_subagent=row.parent is not None, then_press=then_press)

    async def _pick(self) -> None:
        picked = await self.app.push_screen_wait(Picker(await asyncio.to_thread(self._others)))
        if isinstance(picked, Destination):
            await self._open(picked.inspection)

    def _back(self) -> None:
        """One step out: of the filter, else of this screen."""
        if self._filter.has_focus or self._filter.value:
            self._filter.value = ""
            self._leave_filter()
        elif self.is_active and len(self.app.screen_stack) > 1:
            self.dismiss()

    def show_spend(self) -> None:
        self._leave_filter()
        self.app.push_screen(SpendScreen(self.feed, self._here))

    def _open_filter(self) -> None:
        self._filter.display = True
        self.set_focus(self._filter)

    def _only_this_folder(self) -> None:
        folder = str(working_folder() or "")
        self._filter.value = "" if self._filter.value == folder else folder

    @on(Input.Changed)
    def _apply_filter(self, event: Input.Changed) -> None:
        self.feed.filter = event.value
        self._show()

    @on(Input.Submitted)
    def _leave_filter(self) -> None:
        self.set_focus(self.table)
        self._filter.display = False

    def _next_order(self) -> None:
        self.feed.order = following(self.feed.order, SESSION_ORDERS)
        self._show()
