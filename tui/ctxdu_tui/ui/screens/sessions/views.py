"""The two views of the sessions screen, and the pane that describes the selected row."""

import time
from functools import partial

from textual import events, on
from textual.app import ComposeResult
from textual.containers import Vertical

from ctxdu.model.sessions import SessionRow
from ctxdu_tui.ui.screens.sessions.feed import SessionFeed
from ctxdu_tui.ui.session_details import expense_lines, session_lines
from ctxdu_tui.ui.widgets.expense_table import ExpenseTable
from ctxdu_tui.ui.widgets.lines import CursorList
from ctxdu_tui.ui.widgets.pane import Pane
from ctxdu_tui.ui.widgets.session_table import SessionTable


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
    def table(self) -> CursorList:
        return self.expenses if self.is_ranking else self.sessions

    def switch(self) -> None:
        self.is_ranking = not self.is_ranking
        self.set_class(self.is_ranking, "-ranking")
        self._feed.forget_ranking()

    def show(self, rows: list[SessionRow]) -> None:
        """While rows are still arriving, a cursor at the top stays there, on the one that leads."""
        from_the_top = self._was_reading and self.table.cursor == 0
        self._was_reading = self._feed.is_reading
        if not self.is_ranking:
            self.sessions.show(rows, from_the_top=from_the_top)
            return
        self._feed.rank(rows)
        ranking = self._feed.ranking
        self._was_reading = ranking is None or ranking.unread > 0
        self.expenses.show(ranking.expenses if ranking else (), from_the_top=from_the_top)

    @on(CursorList.Moved)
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
