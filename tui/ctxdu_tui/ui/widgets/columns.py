"""A list laid out in columns, under a header, whose cursor stays on its row as rows move."""

from collections.abc import Hashable, Mapping, Sequence
from typing import Generic, NamedTuple, TypeVar

from rich.text import Text

from ctxdu_tui.cells import clipped_path
from ctxdu_tui.ui.widgets.lines import CursorList
from ctxdu_tui.ui.widgets.table import TableHeader

Entry = TypeVar("Entry")
_CURSOR_WIDTH = 1
_WIDTH_FOR_WIDE_GAPS = 120


class Column(NamedTuple):
    heading: str
    width: int
    """0 takes the room that the others leave."""
    is_figure: bool = False
    has_paths: bool = False


class ColumnList(CursorList, Generic[Entry]):
    def __init__(self) -> None:
        super().__init__()
        self.entries: Sequence[Entry] = ()
        self.header = TableHeader(self._header_text)

    def columns(self) -> list[Column]:
        raise NotImplementedError

    def cells(self, entry: Entry) -> Mapping[str, Text]:
        """By their columns' headings."""
        raise NotImplementedError

    def key_of(self, entry: Entry) -> Hashable:
        raise NotImplementedError

    @property
    def selected(self) -> Entry | None:
        return self.entries[self.cursor] if self.entries else None

    def show_entries(self, entries: Sequence[Entry], *, from_the_top: bool = False) -> None:
        position = 0
        if self.selected is not None and not from_the_top:
            key = self.key_of(self.selected)
            found = (index for index, entry in enumerate(entries) if self.key_of(entry) == key)
            position = next(found, self.cursor)
        self.entries = entries
        self.redraw(len(entries))
        self.header.refresh()
        if position == self.cursor < len(entries):
            # The view stays where the user has scrolled it.
            self.post_message(self.Moved())
        else:
            self.move_to(position)

    def on_resize(self) -> None:
        self.redraw(len(self.entries))
        self.header.refresh()

    def draw(self, index: int) -> Text:
        return self.marked(index, self._laid_out(self.cells(self.entries[index])))

    def marked(self, index: int, line: Text) -> Text:
        """Without colour the cursor underlines, since reversing would turn a bar inside out."""
        if self.app.no_color and index == self.cursor:
            return Text.assemble("▌", line, style="bold underline")
        return super().marked(index, line)

    def _header_text(self) -> Text:
        if not self.entries:
            return Text()
        headings = {column.heading: Text(column.heading) for column in self.columns()}
        return Text.assemble(" ", self._laid_out(headings), style=self.palette.muted, no_wrap=True)

    def _laid_out(self, cells: Mapping[str, Text]) -> Text:
        columns = self.columns()
        gap = "  " if self.size.width >= _WIDTH_FOR_WIDE_GAPS else " "
        # The scrollbar stands in the gap after the last column.
        taken = sum(column.width for column in columns) + len(gap) * len(columns)
        spare = max(1, self.size.width - _CURSOR_WIDTH - taken)
        fitted = []
        for column in columns:
            cell = cells.get(column.heading, Text())
            width = column.width or spare
            if column.has_paths:
                cell.plain = clipped_path(cell.plain, width)
            cell.truncate(width, overflow="ellipsis")
            cell.align("right" if column.is_figure else "left", width)
            fitted.append(cell)
        return Text(gap).join(fitted)
