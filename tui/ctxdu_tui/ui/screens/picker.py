"""The picker: transcripts and files, with their age, client and fullness."""

import asyncio
from collections.abc import Sequence

from rich.text import Text
from textual import events, work
from textual.app import ComposeResult
from textual.binding import Binding

from ctxdu.inspection.places import Destination, Glance
from ctxdu_tui.cells import clipped
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.screens.dialog import Dialog, label
from ctxdu_tui.ui.widgets.bars import bar
from ctxdu_tui.ui.widgets.key_hints import KeyHints
from ctxdu_tui.ui.widgets.lines import CursorList

_DETAILS_WIDTH = 37  # The kind, the age, the bar and the percentage.
_NARROWEST_TITLE = 20


class DestinationList(CursorList):
    def __init__(self, destinations: Sequence[Destination]) -> None:
        super().__init__()
        self.destinations = destinations
        self._glances: dict[int, Glance] = {}

    def on_resize(self) -> None:
        self.redraw(len(self.destinations))
        self._glance_at_what_is_in_view()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._glance_at_what_is_in_view()

    @work(exclusive=True)
    async def _glance_at_what_is_in_view(self) -> None:
        top = self.scroll_offset.y
        for index in range(top, min(len(self.destinations), top + self.size.height)):
            if index not in self._glances and (glance := self.destinations[index].glance):
                self._glances[index] = await asyncio.to_thread(glance)
                self.redraw(len(self.destinations))

    def draw(self, index: int) -> Text:
        destination = self.destinations[index]
        palette = self.palette
        seen = self._glances.get(index) or Glance(title=destination.title, fullness=None)
        title_width = self.line_width - 1
        if self.line_width > _DETAILS_WIDTH + _NARROWEST_TITLE:
            title_width -= _DETAILS_WIDTH
        title = clipped(safe_line(seen.title), title_width)
        details = f" {destination.kind:<13}{destination.age:>7} "
        line = Text.assemble(title, (details, palette.muted))
        if seen.fullness is not None:
            percent = int(seen.fullness * 100)
            line += bar([("", percent)], limit=100, scale=100, width=9, palette=palette)
            line += f"{percent:>4}%"
        return self.marked(index, line)


class Picker(Dialog[Destination]):
    BINDINGS = [Binding("enter,l", "pick", "Open"), Binding("q", "dismiss", "Close")]

    def __init__(self, destinations: Sequence[Destination]) -> None:
        super().__init__(classes="tall")
        self._list = DestinationList(destinations)

    def compose(self) -> ComposeResult:
        with self.frame("Open"):
            if not self._list.destinations:
                yield label("No transcript or context file was found for this folder.")
            yield self._list
            yield KeyHints("j/k move", "enter open", "esc close")

    def action_pick(self) -> None:
        self.dismiss(
            self._list.destinations[self._list.cursor] if self._list.destinations else None
        )

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2 and event.widget is self._list:
            self.action_pick()
