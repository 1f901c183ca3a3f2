"""The table, the pane that describes its selected row, and the filter."""

from dataclasses import dataclass, replace

from textual import on
from textual.app import ComposeResult
from textual.containers import Container, Vertical
from textual.message import Message
from textual.widgets import Input

from ctxdu.model.facts import Link
from ctxdu_tui.ui.details import describe
from ctxdu_tui.ui.keyboard import Shortcut
from ctxdu_tui.ui.tree import View
from ctxdu_tui.ui.widgets.pane import Pane
from ctxdu_tui.ui.widgets.table import AllocationTable


class Browser(Vertical):
    """Its keys change only how a fit is shown, never what is kept."""

    @dataclass
    class LinkFollowed(Message):
        """The user went into an item that leads to another transcript."""

        link: Link

    def __init__(self, view: View) -> None:
        super().__init__()
        self.table = AllocationTable(view)
        self._pane = Pane(id="pane")
        self._filter = Input(placeholder="Filter by name, file or fate", id="filter", compact=True)
        self._is_previewing = False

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
            Shortcut("slash", "Filter", self._open_filter),
            Shortcut("s", "Change the sort order", self._next_sort),
            Shortcut("g", "Group by tool, server, file or scope", self._next_grouping),
        ]

    def start_over(self, view: View) -> None:
        """For a source that has just been opened."""
        self.leave_pane_or_filter()
        self.table.show(view=view)
        self.table.select_leader()

    def reveal(self, item: str | None) -> bool:
        """Selects the item with this id. False if the context does not hold it."""
        self.leave_pane_or_filter()
        return item is not None and self.table.select_item(item)

    def leave_pane_or_filter(self) -> bool:
        """False if there was neither to leave."""
        was_inside = not self.table.has_focus or bool(self._filter.value)
        if not self._pane.has_focus:
            self._filter.value = ""
            self._filter.display = False
        self.screen.set_focus(self.table)
        return was_inside

    @on(AllocationTable.Moved)
    def _describe_selection(self) -> None:
        row = self.table.selected
        if self.table.fit and row:
            title, writer = describe(self.table.fit, row, previewing=self._is_previewing)
            self._pane.show(title, writer, subject=(row.key, self._is_previewing))

    @on(AllocationTable.Entered)
    def _enter_selection(self) -> None:
        row = self.table.selected
        if row and row.link:
            self.post_message(self.LinkFollowed(row.link))
        else:
            self._pane.focus()

    @on(Input.Changed)
    def _apply_filter(self, event: Input.Changed) -> None:
        self.table.show(view=replace(self.table.view, filter=event.value))
        if event.value:
            self.table.select_first_item()

    @on(Input.Submitted)
    def _keep_filter(self) -> None:
        self.screen.set_focus(self.table)
        self._filter.display = False

    def _open_filter(self) -> None:
        self._filter.display = True
        self.screen.set_focus(self._filter)

    def _toggle_preview(self) -> None:
        self._is_previewing = not self._is_previewing
        self._describe_selection()

    def _next_sort(self) -> None:
        if self.table.fit:
            self.table.show(view=self.table.view.with_next_sort(self.table.fit))

    def _next_grouping(self) -> None:
        if self.table.fit:
            view = self.table.view.with_next_grouping(self.table.fit)
            # Tool results are where grouping shows most, so they open to make it visible.
            self.table.show(view=view.opening("tool_results"))
