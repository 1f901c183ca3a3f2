"""The picker: tasks, examples and files. Transcripts have the sessions screen."""

from collections.abc import Sequence
from typing import Literal

from rich.text import Text
from textual import events
from textual.app import ComposeResult
from textual.binding import Binding

from ctxdu.inspection.places import Destination
from ctxdu_tui.cells import clipped
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.screens.dialog import Dialog, label
from ctxdu_tui.ui.widgets.key_hints import KeyHints
from ctxdu_tui.ui.widgets.lines import CursorList

_KIND_WIDTH = 14


class DestinationList(CursorList):
    def __init__(self, destinations: Sequence[Destination]) -> None:
        super().__init__()
        self.destinations = destinations

    def on_resize(self) -> None:
        self.redraw(len(self.destinations))

    def draw(self, index: int) -> Text:
        destination = self.destinations[index]
        title = clipped(safe_line(destination.title), self.line_width - 1 - _KIND_WIDTH)
        return self.marked(
            index, Text.assemble(title, (f" {destination.kind}", self.palette.muted))
        )


class Picker(Dialog[Destination | Literal["sessions"]]):
    BINDINGS = [
        Binding("enter,l", "pick", "Open"),
        Binding("o", "dismiss('sessions')", "Every agent's sessions"),
        Binding("q", "dismiss", "Close"),
    ]

    def __init__(self, destinations: Sequence[Destination]) -> None:
        super().__init__(classes="tall")
        self._list = DestinationList(destinations)

    def compose(self) -> ComposeResult:
        with self.frame("Open"):
            if not self._list.destinations:
                yield label("No task or context file was found in this folder.")
            yield self._list
            yield KeyHints("j/k move", "o sessions", "enter open", "esc close")

    def action_pick(self) -> None:
        self.dismiss(
            self._list.destinations[self._list.cursor] if self._list.destinations else None
        )

    def on_click(self, event: events.Click) -> None:
        if event.chain == 2 and event.widget is self._list:
            self.action_pick()
