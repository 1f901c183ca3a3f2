"""The bases of every list. Only the lines in view are drawn."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Generic, NamedTuple, TypeVar

from rich.text import Text
from textual.binding import Binding
from textual.css.styles import RulesMap
from textual.geometry import Size
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.style import Style
from textual.visual import RenderOptions, Visual
from textual.widget import Widget
from textual.widgets import OptionList

from ctxdu_tui.cells import clipped_path
from ctxdu_tui.ui.look import Palette, palette_for

Entry = TypeVar("Entry")
_CURSOR_WIDTH = 1
_WIDTH_FOR_WIDE_GAPS = 120
DOWN_AND_UP = (Binding("down,j", "move(1)", "Down"), Binding("up,k", "move(-1)", "Up"))
MOVES = (
    *DOWN_AND_UP,
    Binding("pagedown,ctrl+d", "page_down", "Page down"),
    Binding("pageup,ctrl+u", "page_up", "Page up"),
    Binding("home", "first", "First row"),
    Binding("end,G", "last", "Last row"),
)


def marked(
    widget: Widget, line: Text, *, has_cursor: bool, without_colour: str = "reverse"
) -> Text:
    """The line with the cursor's column before it."""
    if not has_cursor:
        return Text.assemble(" ", line)
    palette = palette_for(widget.app.current_theme)
    style = without_colour if widget.app.no_color else f"on {palette.cursor}"
    return Text.assemble(("▌", palette.accent), line, style=style)


def _strip(widget: Widget, text: Text, width: int) -> Strip:
    console = widget.app.console
    style = widget.rich_style + console.get_style(text.style or "none")
    return Strip(text.render(console)).apply_style(style).adjust_cell_length(width, style)


class LineView(ScrollView, can_focus=True):
    """For the main table and the pane, where length must cost nothing at all."""

    def __init__(self, id: str | None = None) -> None:
        super().__init__(id=id)
        self._strips: dict[object, Strip] = {}

    @property
    def palette(self) -> Palette:
        return palette_for(self.app.current_theme)

    @property
    def line_width(self) -> int:
        return self.scrollable_content_region.width

    def draw(self, index: int) -> Text:
        raise NotImplementedError

    def cache_key(self, index: int) -> object:
        return index

    def redraw(self, length: int) -> None:
        self._strips.clear()
        if length != self.virtual_size.height:
            self.virtual_size = Size(1, length)
            # On a busy machine, Textual can otherwise keep the container's old height for good.
            if isinstance(self.parent, Widget):
                self.parent.refresh(layout=True)
        self.refresh()

    def render_line(self, y: int) -> Strip:
        index = self.scroll_offset.y + y
        width = self.line_width
        if index >= self.virtual_size.height:
            return Strip.blank(width, self.rich_style)
        key = self.cache_key(index), width, self.app.theme
        if key not in self._strips:
            self._strips[key] = _strip(self, self.draw(index), width)
        return self._strips[key]


@dataclass
class _LazyLine(Visual):
    """An option that is written only when it comes into view."""

    draw: Callable[[int], Strip]

    def render_strips(
        self, width: int, height: int | None, style: Style, options: RenderOptions
    ) -> list[Strip]:
        return [self.draw(width)]

    def get_optimal_width(self, rules: RulesMap, container_width: int) -> int:
        return container_width

    def get_height(self, rules: RulesMap, width: int) -> int:
        return 1


class RowList(OptionList, inherit_bindings=False):
    """Moves as in ncdu and lazygit, and leaves Enter to its screen."""

    BINDINGS = [*MOVES]
    CURSOR_WITHOUT_COLOUR = "reverse"

    @property
    def palette(self) -> Palette:
        return palette_for(self.app.current_theme)

    @property
    def cursor(self) -> int:
        return self.highlighted or 0

    def draw(self, index: int, width: int) -> Text:
        raise NotImplementedError

    def redraw(self, length: int, cursor: int) -> None:
        """Unless the cursor moves, the view stays where the user has scrolled it."""
        was_on, scrolled = self.highlighted, self.scroll_y
        self.set_options(_LazyLine(partial(self._row_strip, index)) for index in range(length))
        self.refresh(layout=True)
        self.highlighted = cursor
        self.scroll_to(y=scrolled, animate=False, immediate=True)
        if self.highlighted != was_on:
            self.scroll_to_highlight()
            self.call_after_refresh(self.scroll_to_highlight)

    def action_move(self, rows: int) -> None:
        self.highlighted = self.cursor + rows

    def _row_strip(self, index: int, width: int) -> Strip:
        line = marked(
            self,
            self.draw(index, width - _CURSOR_WIDTH),
            has_cursor=index == self.cursor,
            without_colour=self.CURSOR_WITHOUT_COLOUR,
        )
        return _strip(self, line, width)


class TableHeader(Widget):
    """A widget of its own, so that it stays in place while the rows scroll."""

    def __init__(self, write: Callable[[], Text]) -> None:
        super().__init__()
        self._write = write

    def render(self) -> Text:
        return self._write()


class Column(NamedTuple):
    heading: str
    width: int
    """0 takes the room that the others leave."""
    is_figure: bool = False
    has_paths: bool = False


class ColumnList(RowList, Generic[Entry]):
    """Columns under a header. The cursor stays on its entry as entries move.

    A `DataTable` would measure every cell of thousands of sessions each time that one changes.
    """

    CURSOR_WITHOUT_COLOUR = "bold underline"  # Reversing would turn a bar inside out.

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
        self.redraw(len(entries), position)
        self.header.refresh()

    def on_resize(self) -> None:
        self.header.refresh()

    def draw(self, index: int, width: int) -> Text:
        return self._laid_out(self.cells(self.entries[index]))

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
