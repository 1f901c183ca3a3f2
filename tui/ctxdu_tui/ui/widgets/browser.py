"""The table, the pane that describes its selected row, and the filter."""

import asyncio
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from textual import on, work
from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.widgets import Input

from ctxdu.inspection.live import LiveInspection
from ctxdu.model.errors import CtxduError
from ctxdu.model.facts import Link
from ctxdu.text.phrases import Query
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.details import describe
from ctxdu_tui.ui.keyboard import Shortcut
from ctxdu_tui.ui.tree import View
from ctxdu_tui.ui.widgets.pane import Pane
from ctxdu_tui.ui.widgets.table import AllocationTable

if TYPE_CHECKING:
    from ctxdu_tui.ui.log_search import LogSearch

_PAUSE_IN_TYPING = 0.15  # Seconds. A thread cannot be stopped, so none starts for half a word.


class Browser(Vertical):
    """Its keys change only how a fit is shown, never what is kept."""

    def __init__(self, live: LiveInspection, follow: Callable[[Link], None]) -> None:
        """`follow` is for an item that leads to another transcript."""
        super().__init__()
        self._live = live
        self._follow = follow
        self.table = AllocationTable(View.first_of(live.context))
        self._pane = Pane(id="pane")
        self._filter = Input(
            placeholder="Search names, files, fates and contents", id="filter", compact=True
        )
        self._is_previewing = False
        self._log_search: LogSearch | None = None

    def compose(self) -> ComposeResult:
        with Container(id="body"):
            with Vertical(id="rows"):
                yield self.table.header
                yield self.table
            yield self._pane
        yield self._filter

    def shortcuts(self) -> list[Shortcut]:
        return [
            Shortcut("p", "Toggle the pruning preview", self._toggle_preview),
            Shortcut("slash", "Filter by name or content", self._open_filter),
            Shortcut("ctrl+r", "Search a transcript's whole log, or stop", self._toggle_whole_log),
            Shortcut("s", "Change the sort order", self._next_sort),
            Shortcut("g", "Group by tool, server, file or scope", self._next_grouping),
        ]

    def start_over(self) -> None:
        """For a source that has just been opened."""
        self._narrow()
        self.leave_pane_or_filter()
        self.table.show(view=View.first_of(self._live.context))
        self.table.select_leader()

    def reveal(self, item: str | None) -> bool:
        """Selects the item with this id. False if the context does not hold it."""
        self._narrow()
        self.leave_pane_or_filter()
        return item is not None and self.table.select_item(item)

    def leave_pane_or_filter(self) -> bool:
        """False if there was neither to leave."""
        was_inside = not self.table.has_focus or bool(self._filter.value or self._log_search)
        if not self._pane.has_focus:
            self._narrow()
            self._filter.value = ""
            self._filter.display = False
        self.screen.set_focus(self.table)
        return was_inside

    def on_descendant_focus(self) -> None:
        """The pane is small until the user goes into it."""
        self.set_class(self._pane.has_focus, "-reading")

    @on(AllocationTable.Moved)
    def _describe_selection(self) -> None:
        row = self.table.selected
        if self.table.fit and row:
            search = self.table.view.filter
            title, writer = describe(
                self.table.fit, row, previewing=self._is_previewing, search=search
            )
            self._pane.show(title, writer, subject=(row.key, self._is_previewing, search))

    @on(AllocationTable.Entered)
    def _enter_selection(self) -> None:
        row = self.table.selected
        query = Query(self.table.view.filter)
        if row and row.link and not query.score(row.items[0].item.text):
            self._follow(row.link)
        else:
            self._pane.focus()

    @on(Input.Changed)
    def _apply_filter(self, event: Input.Changed) -> None:
        if self._log_search:
            self._search(self._log_search)
            return
        self.table.show(view=replace(self.table.view, filter=event.value))
        if event.value:
            self.table.select_first_item()

    def _toggle_whole_log(self) -> None:
        if self._log_search:
            self._narrow()
            self.table.select_first_item()
        elif self.table.fit and self.table.fit.context.facts.transcript:
            from ctxdu_tui.ui.log_search import LogSearch  # Late: it would delay the first screen.

            self._log_search = LogSearch(self._live.inspection)
            self._search(self._log_search)
            if not self._filter.value:
                self._open_filter()

    def _narrow(self) -> None:
        if self._log_search:
            self._log_search = None
            self.workers.cancel_group(self, "search")
            self.table.show(view=replace(self.table.view, filter=self._filter.value, found=None))

    @work(group="search", exclusive=True)
    async def _search(self, search: "LogSearch") -> None:
        await asyncio.sleep(_PAUSE_IN_TYPING)
        typed = self._filter.value
        try:
            found = await asyncio.to_thread(search.matches, Query(typed))
        except CtxduError as error:
            self.notify(safe_line(str(error)), severity="error", markup=False)
            self._narrow()
            return
        for problem in search.new_problems():
            self.notify(safe_line(problem), severity="warning", markup=False)
        self.table.show(view=replace(self.table.view, filter=typed, found=found))
        self.table.select_first_item()

    @on(Input.Submitted)
    def _keep_filter(self) -> None:
        self.screen.set_focus(self.table)
        self._filter.display = False

    def _open_filter(self) -> None:
        self._filter.display = True
        self.screen.set_focus(self._filter)

    def _toggle_preview(self) -> None:
        self._live.toggle_trim_preview()
        self._is_previewing = not self._is_previewing
        self.set_class(self._is_previewing, "-previewing")
        self._describe_selection()

    def _next_sort(self) -> None:
        if self.table.fit:
            self.table.show(view=self.table.view.with_next_sort(self.table.fit))

    def _next_grouping(self) -> None:
        if self.table.fit:
            view = self.table.view.with_next_grouping(self.table.fit)
            # Tool results are where grouping shows most, so they open to make it visible.
            self.table.show(view=view.opening("tool_results"))
