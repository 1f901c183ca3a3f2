"""The sessions screen: its two views, its keys, and opening the inspector over it."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from functools import partial

from textual import events, on
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.screen import Screen
from textual.widgets import Input

from ctxdu.inspection import Inspection
from ctxdu.inspection.places import Destination, inspection_of
from ctxdu.io.files import working_folder
from ctxdu.model.errors import CtxduError
from ctxdu.sessions.rows import SESSION_ORDERS, SessionQuery, SessionRow
from ctxdu_tui.ui.keyboard import KeyedScreen, Shortcut, following, holding_keys
from ctxdu_tui.ui.screens.dialogs import Picker, TextDialog, help_lines
from ctxdu_tui.ui.screens.inspector.screen import Inspector
from ctxdu_tui.ui.screens.sessions import wording
from ctxdu_tui.ui.screens.sessions.costs import ExpenseTable, expense_lines
from ctxdu_tui.ui.screens.sessions.feed import SessionFeed
from ctxdu_tui.ui.screens.sessions.table import SessionTable, session_lines
from ctxdu_tui.ui.screens.sessions.wording import SessionsTitle
from ctxdu_tui.ui.widgets.footer import LAST_HINTS, KeyHints, Notices
from ctxdu_tui.ui.widgets.header import Banner
from ctxdu_tui.ui.widgets.lists import RowList
from ctxdu_tui.ui.widgets.pane import Pane

_PERIODS = ("1h", "24h", "7d", "30d", "all")
_SECONDS_BETWEEN_TICKS = 10  # Ages and the cache's time left are shown in minutes.


class SessionViews(Vertical):
    def __init__(self, feed: SessionFeed) -> None:
        super().__init__()
        self.sessions = SessionTable()
        self.expenses = ExpenseTable()
        self.is_ranking = False
        self._feed = feed
        self._pane = Pane(id="pane")
        self._pane.can_focus = False
        self._was_reading = True

    def compose(self) -> ComposeResult:
        for table, id in ((self.sessions, "session-rows"), (self.expenses, "expense-rows")):
            with Vertical(id=id):
                yield table.header
                yield table
        yield self._pane

    @property
    def table(self) -> RowList:
        return self.expenses if self.is_ranking else self.sessions

    def switch(self) -> None:
        self.is_ranking = not self.is_ranking
        self.set_class(self.is_ranking, "-ranking")
        self._feed.forget_ranking()

    def show(self, rows: list[SessionRow]) -> None:
        """While rows are still arriving, a cursor at the top stays there, on the one that leads."""
        from_the_top = self._was_reading and self.table.cursor == 0
        self._was_reading = self._feed.is_reading
        if self.is_ranking:
            self._feed.rank(rows)
            ranking = self._feed.ranking
            self._was_reading = ranking is None or ranking.unread > 0
            self.expenses.show(ranking.expenses if ranking else (), from_the_top=from_the_top)
        else:
            self.sessions.show(rows, from_the_top=from_the_top)
        self._describe_selection()

    @on(RowList.OptionHighlighted)
    def _describe_selection(self) -> None:
        expense = self.expenses.selected
        branch = self.sessions.selected
        self._pane.display = bool(expense if self.is_ranking else branch)
        if self.is_ranking and expense:
            self._pane.show(expense.name, partial(expense_lines, expense), subject=expense.name)
        elif not self.is_ranking and branch:
            row = branch.row
            self._pane.show(row.title, partial(session_lines, row, time.time()), subject=row.key)

    async def on_click(self, event: events.Click) -> None:
        if event.chain == 2 and event.widget is self.table:
            await self.run_action("screen.shortcut('enter')")


@dataclass(frozen=True, kw_only=True)
class Opener:
    screen: Screen[None]
    notices: Notices
    here: Inspection
    """Its options carry over to what is opened."""
    others: Callable[[], Sequence[Destination]]
    """What can be opened apart from the sessions."""

    async def inspect(self, row: SessionRow, then_press: str = "") -> None:
        inspection = inspection_of(row.link, self.here)
        inspector = await self._open(inspection, is_subagent=row.parent is not None)
        if inspector and then_press:
            inspector.action_shortcut(then_press)

    async def pick(self) -> None:
        others = await asyncio.to_thread(self.others)
        picked = await self.screen.app.push_screen_wait(Picker(others))
        if isinstance(picked, Destination):
            await self._open(picked.inspection)

    async def _open(self, inspection: Inspection, *, is_subagent: bool = False) -> Inspector | None:
        self.notices.say("Opening…")
        with holding_keys(self.screen.app):
            try:
                inspection, context = await asyncio.to_thread(inspection.preload)
            except CtxduError as error:
                self.notices.say(str(error))
                return None
            self.notices.say("")
            if not self.screen.is_active:
                return None
            inspector = Inspector(inspection, context, is_subagent=is_subagent)
            await self.screen.app.push_screen(inspector)
            await inspector.has_figures.wait()
        return inspector


class SessionsScreen(KeyedScreen):
    """Its thread runs while it is mounted. Pushed over another screen, Esc returns to that one."""

    AUTO_FOCUS = ""
    VERTICAL_BREAKPOINTS = [(0, "-short"), (18, "-snug"), (28, "-roomy")]
    BINDINGS = [Binding("tab,shift+tab", "shortcut('tab')")]

    def __init__(
        self,
        here: Inspection,
        others: Callable[[], Sequence[Destination]],
        query: SessionQuery,
    ) -> None:
        super().__init__()
        self.feed = SessionFeed(query, hand_over=self.call_later, on_change=self._show)
        self.views = SessionViews(self.feed)
        if query.is_ranking:
            self.views.switch()
        self.is_untouched = True
        self._rows: list[SessionRow] = []
        self._notices = Notices()
        self._opener = Opener(screen=self, notices=self._notices, here=here, others=others)
        hint = "Filter by folder, title, client or model"
        self._filter = Input(placeholder=hint, id="filter", compact=True)
        self.bind_shortcuts(self._shortcuts_by_group())

    def _shortcuts_by_group(self) -> dict[str, list[Shortcut]]:
        def in_inspector(key: str) -> Callable[[], object]:
            act = partial(self._opener.inspect, then_press=key)
            return partial(self._with_selected_session, act)

        return {
            "Open": [
                Shortcut("enter", "Inspect the session, or list all of a kind", self._enter),
                Shortcut("t", "Trim the session", in_inspector("t")),
                Shortcut("c", "Open the session's Compact dialog", in_inspector("c")),
                Shortcut("b", "Hand off: copy the session's handoff", in_inspector("b")),
                Shortcut("o", "Open this folder's review, or a task", self._opener.pick),
                Shortcut("escape", "Go back, or clear the filter", self._back),
            ],
            "Look": [
                Shortcut("tab", "Switch between the sessions and their costs", self._switch),
                Shortcut("slash", "Filter the sessions", self._open_filter),
                Shortcut("full_stop", "Show only this folder's sessions", self._only_this_folder),
                Shortcut("s", "Change the sort order", self._next_order),
                Shortcut("a", "Change the period", self._next_period),
                Shortcut("g", "In the costs, list the next kind", self._next_kind),
                Shortcut("T", "Switch between light and dark", self.app_action("toggle_dark")),
                Shortcut("question_mark", "Help", self._show_help),
                Shortcut("q", "Quit", self.app_action("quit")),
            ],
        }

    def compose(self) -> ComposeResult:
        yield SessionsTitle()
        yield Banner()
        yield self.views
        yield self._filter
        yield self._notices
        yield KeyHints(*LAST_HINTS)

    def on_mount(self) -> None:
        self._filter.value = self.feed.filter
        self.set_focus(self.views.table)
        self.feed.follow(self.feed.since)
        self.set_interval(_SECONDS_BETWEEN_TICKS, self._show)

    def on_unmount(self) -> None:
        self.feed.close()

    def on_screen_resume(self) -> None:
        self._show()

    def on_key(self, event: events.Key) -> None:
        self.is_untouched = False

    def _show(self) -> None:
        if not self.is_current:
            return
        rows = self.feed.rows()
        is_ranking = self.views.is_ranking
        self.views.show(rows)
        self.query_one(SessionsTitle).show(wording.heading_for(self.feed, rows, is_ranking))
        self._notices.warn(self.feed.sessions.warnings if self.feed.sessions else ())
        self._rows = rows
        self._show_what_to_do()

    @on(RowList.OptionHighlighted)
    def _show_what_to_do(self) -> None:
        is_ranking = self.views.is_ranking
        branch = self.views.sessions.selected
        selected = branch.row if branch else None
        self.query_one(Banner).show(wording.advice_for(self.feed, self._rows, selected, is_ranking))
        self.query_one(KeyHints).show(*wording.hints_for(selected, is_ranking), *LAST_HINTS)

    def _enter(self) -> Awaitable[None] | None:
        expenses = self.views.expenses
        if self.views.is_ranking and expenses.selected:
            expenses.show_kind(expenses.selected.kind)
        return self._with_selected_session(self._opener.inspect)

    def _with_selected_session(
        self, act: Callable[[SessionRow], Awaitable[None]]
    ) -> Awaitable[None] | None:
        branch = self.views.sessions.selected
        return act(branch.row) if branch and not self.views.is_ranking else None

    def _back(self) -> None:
        """One step out: of the filter, else of a kind, else of the costs, else of this screen."""
        if self._filter.has_focus or self._filter.value:
            self._filter.value = ""
            self._leave_filter()
        elif self.views.is_ranking and self.views.expenses.kind:
            self.views.expenses.show_kind("")
        elif self.views.is_ranking:
            self._switch()
        elif self.is_active and len(self.app.screen_stack) > 1:
            self.dismiss()

    def _switch(self) -> None:
        self.views.switch()
        self._leave_filter()
        self._show()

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
        self.set_focus(self.views.table)
        self._filter.display = False

    def _next_order(self) -> None:
        if not self.views.is_ranking:
            self.feed.order = following(self.feed.order, SESSION_ORDERS)
            self._show()

    def _next_period(self) -> None:
        self.feed.follow(following(self.feed.since, _PERIODS))
        self._show()

    def _next_kind(self) -> None:
        if self.views.is_ranking:
            self.views.expenses.show_next_kind()

    def _show_help(self) -> None:
        lines = partial(help_lines, self.groups, table=SessionTable, legend=wording.LEGEND)
        self.app.push_screen(TextDialog("Help", lines))
