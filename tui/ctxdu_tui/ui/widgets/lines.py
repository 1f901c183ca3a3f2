"""The base of every list: only the lines in view are drawn, so length costs nothing."""

from rich.text import Text
from textual import events
from textual.binding import Binding
from textual.geometry import Region, Size
from textual.message import Message
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.widget import Widget

from ctxdu_tui.ui.look import Palette, palette_for

DOWN_AND_UP = (Binding("down,j", "move(1)", "Down"), Binding("up,k", "move(-1)", "Up"))


class LineView(ScrollView, can_focus=True):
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
            text = self.draw(index)
            style = self.rich_style + self.app.console.get_style(text.style or "none")
            strip = Strip(text.render(self.app.console)).apply_style(style)
            self._strips[key] = strip.adjust_cell_length(width, style)
        return self._strips[key]


class CursorList(LineView):
    """A list with a cursor, moved as in ncdu and lazygit."""

    BINDINGS = [
        *DOWN_AND_UP,
        Binding("pagedown,ctrl+d", "page(1)", "Page down"),
        Binding("pageup,ctrl+u", "page(-1)", "Page up"),
        Binding("home", "first", "First row"),
        Binding("end,G", "last", "Last row"),
    ]

    class Moved(Message):
        """The cursor has moved, or the row under it has changed."""

    cursor = 0

    def cache_key(self, index: int) -> object:
        return index, index == self.cursor

    def marked(self, index: int, line: Text) -> Text:
        """The line with the cursor's column before it."""
        if index != self.cursor:
            return Text.assemble(" ", line)
        style = "reverse" if self.app.no_color else f"on {self.palette.cursor}"
        return Text.assemble(("▌", self.palette.accent), line, style=style)

    def move_to(self, index: int) -> None:
        self.cursor = max(0, min(index, self.virtual_size.height - 1))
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
        self.move_to(self.virtual_size.height - 1)

    def action_page(self, pages: int) -> None:
        self.move_to(self.cursor + pages * max(1, self.size.height - 1))

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            self.move_to(self.scroll_offset.y + offset.y)

    def on_resize(self) -> None:
        self._keep_in_view()
