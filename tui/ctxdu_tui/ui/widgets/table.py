"""The allocation table: its rows, its cursor, and the keys that open and close rows."""

from collections.abc import Callable
from dataclasses import replace
from itertools import chain

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Region
from textual.message import Message

from ctxdu.model.context import Choices
from ctxdu.model.fitted import Fit
from ctxdu.text.phrases import Query
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.tree import TreeRow, View, is_named_by, leading_key, visible_rows
from ctxdu_tui.ui.widgets.lists import MOVES, LineView, TableHeader, marked
from ctxdu_tui.ui.widgets.table_text import TableText


class AllocationTable(LineView):
    BINDINGS = [
        *MOVES,
        Binding("enter,l,right", "descend", "Open a component, or read an item"),
        Binding("h,left,escape", "ascend", "Go back, or clear the filter"),
    ]

    class Moved(Message):
        """The cursor has moved, or the row under it has changed."""

    class Entered(Message):
        """The user went into a row that has no rows inside it."""

    class Left(Message):
        """The user went back from the outermost level."""

    def __init__(self, view: View) -> None:
        super().__init__()
        self.view = view
        self.cursor = 0
        self.fit: Fit | None = None
        self.header = TableHeader(self._header_text)
        self._rows: list[TreeRow] = []
        self._pending: Choices | None = None
        self._text: TableText | None = None

    @property
    def selected(self) -> TreeRow | None:
        return self._rows[self.cursor] if self._rows else None

    def show(self, result: Fit | None = None, view: View | None = None) -> None:
        """Keeps the cursor on its row, wherever that has moved to."""
        selected_key = self.selected.key if self.selected else None
        if view:
            self.view = view
        if result:
            self.fit = result
            self._text = None
            self._pending = None
        if self.fit is None:
            return
        self._rows = list(visible_rows(self.fit, self.view))
        self.redraw(len(self._rows))
        self._select(lambda row: row.key == selected_key, otherwise=self.cursor)
        self.header.refresh()

    def mark(self, choices: Choices) -> None:
        """Shows pins and drops at once, while the figures are still being fitted."""
        self._pending = choices
        self._keep_in_view()
        self.redraw(len(self._rows))

    def select_leader(self) -> None:
        key = leading_key(self.fit) if self.fit else None
        self._select(lambda row: row.key == key)

    def select_item(self, id: str) -> bool:
        """Opens its component to show it. False if the context does not hold it."""
        for component in self.fit.components if self.fit else ():
            if any(member.item.id == id for member in component.items):
                self.show(view=replace(self.view.opening(component.name).unfiltered(), grouping=""))
                self._select(lambda row: row.key == id)
                return True
        return False

    def select_first_item(self) -> None:
        """One that the filter names comes before one that only holds its words."""
        items = [row for row in self._rows if row.parent is not None and not row.can_open]
        words = list(Query(self.view.filter).words) if self.view.found is None else []
        named = (row for row in items if any(is_named_by(words, one) for one in row.items))
        first = next(chain(named, items), None)
        self._select(lambda row: row is first)

    def _select(self, is_wanted: Callable[[TreeRow], bool], otherwise: int = 0) -> None:
        positions = (index for index, row in enumerate(self._rows) if is_wanted(row))
        self.move_to(next(positions, otherwise))

    def move_to(self, index: int) -> None:
        self.cursor = max(0, min(index, len(self._rows) - 1))
        self.call_after_refresh(self._keep_in_view)
        self._keep_in_view()
        self.refresh()
        self.post_message(self.Moved())

    def _keep_in_view(self) -> None:
        self.scroll_to_region(Region(0, self.cursor, 1, 1), animate=False, immediate=True)

    def action_move(self, rows: int) -> None:
        self.move_to(self.cursor + rows)

    def action_first(self) -> None:
        self.move_to(0)

    def action_last(self) -> None:
        self.move_to(len(self._rows) - 1)

    def action_page_down(self) -> None:
        self.action_move(max(1, self.size.height - 1))

    def action_page_up(self) -> None:
        self.action_move(-max(1, self.size.height - 1))

    def action_descend(self) -> None:
        row = self.selected
        if row and row.can_open:
            self.show(view=self.view.opening(row.key))
            self.action_move(1)
        elif row:
            self.post_message(self.Entered())

    def action_ascend(self) -> None:
        row = self.selected
        key = (row.key if row.is_open else row.parent) if row else None
        if self.view.filter or key is None:
            self.post_message(self.Left())
            return
        self.show(view=self.view.closing(key))
        self._select(lambda row: row.key == key)

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            self.move_to(self.scroll_offset.y + offset.y)
        row = self.selected
        is_double_click = event.chain == 2
        if is_double_click and row and row.can_open:
            self.show(view=self.view.toggling(row.key))

    def on_mouse_scroll_down(self, event: events.MouseScrollDown) -> None:
        self._turn_wheel(event, 1)

    def on_mouse_scroll_up(self, event: events.MouseScrollUp) -> None:
        self._turn_wheel(event, -1)

    def _turn_wheel(self, event: events.MouseEvent, rows: int) -> None:
        """It moves the cursor, which scrolling would leave out of sight."""
        event.prevent_default()
        self.action_move(rows)

    def on_resize(self) -> None:
        self._keep_in_view()
        self.header.refresh()

    def cache_key(self, index: int) -> object:
        return index, index == self.cursor

    def draw(self, index: int) -> Text:
        assert self.fit is not None, "there are no rows before the first fit"
        line = self._table_text(self.fit).row(self._rows[index])
        return marked(self, line, has_cursor=index == self.cursor)

    def _header_text(self) -> Text:
        if self.fit is None:
            return Text()
        notes = []
        if self.view.filter:
            search = f"/{safe_line(self.view.filter)}"
            has_only_the_total = len(self._rows) == 1
            notes.append(f"nothing matches {search}" if has_only_the_total else search)
        if self.view.found is not None:
            return self._table_text(self.fit).header_of_matches(" · ".join(notes))
        if self.view.filter and self.fit.context.facts.transcript:
            notes.append("ctrl+r whole log")
        has_items_in_view = any(row.parent and row.items for row in self._rows)
        if has_items_in_view or self.view.sort != View().sort or self.fit.context.is_window:
            notes.append(f"by {self.view.sort}")
        if self.view.grouping:
            notes.append(f"per {self.view.grouping}")
        return self._table_text(self.fit).header(" · ".join(notes))

    def _table_text(self, result: Fit) -> TableText:
        """The last one is kept while it holds, since it has summed every item."""
        text = TableText(
            fit=result,
            palette=self.palette,
            width=self.size.width,
            line_width=self.line_width,
            pending=self._pending,
            sort=self.view.sort,
            shows_times=bool(self.view.filter),
        )
        if text != self._text:
            self._text = text
        return self._text or text
