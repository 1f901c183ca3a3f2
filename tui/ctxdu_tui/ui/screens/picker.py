"""The picker: transcripts and files, with their age, client and fullness."""

import asyncio
from collections.abc import Sequence

from rich.text import Text
from textual import events, work
from textual.app import ComposeResult
from textual.binding import Binding

from ctxdu.inspection.places import Place
from ctxdu.sources.transcript.discovery import Glance
from ctxdu_tui.cells import clipped
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.screens.dialog import Dialog, label
from ctxdu_tui.ui.widgets.bars import bar
from ctxdu_tui.ui.widgets.chrome import KeyHints
from ctxdu_tui.ui.widgets.lines import CursorList

_DETAILS_WIDTH = 37


class PlaceList(CursorList):
    def __init__(self, places: Sequence[Place]) -> None:
        super().__init__()
        self.places = places
        self._glances: dict[int, Glance] = {}

    def on_resize(self) -> None:
        self.redraw(len(self.places))
        self._glance_at_what_is_in_view()

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._glance_at_what_is_in_view()

    @work(exclusive=True)
    async def _glance_at_what_is_in_view(self) -> None:
        top = self.scroll_offset.y
        for index in range(top, min(len(self.places), top + self.size.height)):
            if index not in self._glances and (glance := self.places[index].glance):
                self._glances[index] = await asyncio.to_thread(glance)
                self.redraw(len(self.places))

    def draw(self, index: int) -> Text:
        place, palette = self.places[index], self.palette
        seen = self._glances.get(index) or Glance(place.title, None)
        has_room = self.line_width > _DETAILS_WIDTH + 20
        title = clipped(safe_line(seen.title), self.line_width - 1 - has_room * _DETAILS_WIDTH)
        line = Text.assemble(title, (f" {place.kind:<13}{place.age:>7} ", palette.muted))
        if seen.fullness is not None:
            percent = int(seen.fullness * 100)
            line += bar([(0, percent)], 100, 100, 9, palette) + f"{percent:>4}%"
        return self.marked(index, line)


class Picker(Dialog[Place]):
    BINDINGS = [Binding("enter,l", "pick", "Open"), Binding("q", "dismiss", "Close")]

    def __init__(self, places: Sequence[Place]) -> None:
        super().__init__(classes="tall")
        self._list = PlaceList(places)

    def compose(self) -> ComposeResult:
        with self.frame("Open"):
            if not self._list.places:
                yield label("No transcript or context file was found for this folder.")
            yield self._list
            yield KeyHints("j/k move", "enter open", "esc close")

    def action_pick(self) -> None:
        self.dismiss(self._list.places[self._list.cursor] if self._list.places else None)

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2 and event.widget is self._list:
            self.action_pick()
