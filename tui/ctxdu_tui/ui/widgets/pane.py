"""A scrolling pane of wrapped text. Lines are made only as they come near the view."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from rich.cells import cell_len, chop_cells
from rich.text import Text
from textual.binding import Binding
from textual.content import Content

from ctxdu_tui.cells import clipped_label
from ctxdu_tui.safe_text import safe, safe_line
from ctxdu_tui.ui.look import Palette
from ctxdu_tui.ui.widgets.lists import LineView

_LINES_AHEAD = 120
_TITLE_MARGIN = 6


class PaneLine(NamedTuple):
    text: str
    style: str = ""
    gutter: str = ""
    """Repeated on each row that the line wraps to."""


Writer = Callable[[Palette, int], Iterable[PaneLine | Text]]
"""Gives the lines for a palette and a width. A `Text` is one row, laid out already."""


def plain_lines(text: str, style: str = "") -> Iterator[PaneLine]:
    return (PaneLine(line, style) for line in safe(text).rstrip("\n").split("\n"))


class Pane(LineView):
    BINDINGS = [
        Binding("down,j", "scroll_down", "Scroll down"),
        Binding("up,k", "scroll_up", "Scroll up"),
    ]

    def __init__(self, writer: Writer | None = None, id: str | None = None) -> None:
        super().__init__(id)
        self._writer: Writer = writer or (lambda palette, width: ())
        self._rows: list[Text] = []
        self._pending: Iterator[Text] = iter(())
        self._subject: object = None

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda theme: self._rewrap())

    def show(self, title: str, writer: Writer, subject: object = None) -> None:
        """Keeps its place while the subject stays the same."""
        title = clipped_label(
            safe_line(title), (self.size.width or self.app.size.width) - _TITLE_MARGIN
        )
        self.border_title = Content(f" {title.rstrip()} ")
        if subject != self._subject:
            self.scroll_to(y=0, animate=False, immediate=True)
        self._writer = writer
        self._subject = subject
        self._rewrap()

    def on_resize(self) -> None:
        self._rewrap()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._read_ahead()

    def draw(self, index: int) -> Text:
        return self._rows[index]

    def _rewrap(self) -> None:
        width = max(10, self.size.width - 1)
        lines = self._writer(self.palette, width)
        self._rows = []
        self._pending = (row for line in lines for row in _wrapped(line, width))
        self._read_ahead()

    def _read_ahead(self) -> None:
        wanted = self.scroll_offset.y + self.size.height + _LINES_AHEAD
        self._rows += islice(self._pending, max(0, wanted - len(self._rows)))
        self.redraw(len(self._rows))


def _wrapped(line: PaneLine | Text, width: int) -> Iterator[Text]:
    if isinstance(line, Text):
        yield line
        return
    text = safe(line.text).replace("\t", "    ").replace("\n", " ")
    start = 0
    width = max(2, width - len(line.gutter))
    while True:
        row = text[start : start + width]
        if cell_len(row) > width:
            row = chop_cells(row, width)[0]
        is_last_row = start + len(row) >= len(text)
        last_space = row.rfind(" ")
        if not is_last_row and last_space > width // 2:
            row = row[: last_space + 1]
        yield Text(line.gutter + row, line.style)
        start += len(row)
        if start >= len(text):
            return
