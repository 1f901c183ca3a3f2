"""The frame that every dialog shares, and the two simplest dialogs."""

from collections.abc import Callable
from typing import TypeVar

from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Input, Static

from ctxdu_tui.safe_text import safe, safe_line
from ctxdu_tui.ui.widgets.key_hints import KeyHints
from ctxdu_tui.ui.widgets.pane import Pane, Writer

Answer = TypeVar("Answer")


def label(text: str = "", *, id: str | None = None, classes: str | None = None) -> Static:
    return Static(Content(safe(text)), id=id, classes=classes)


class Dialog(ModalScreen[Answer | None]):
    BINDINGS = [Binding("escape", "dismiss", "Close")]
    VERTICAL_BREAKPOINTS = [(0, "-short"), (18, "-tall")]

    def frame(self, title: str) -> Vertical:
        frame = Vertical(classes="frame")
        frame.border_title = Content(safe_line(title))
        return frame

    def set_label(self, id: str, text: str) -> None:
        widget = self.query_one(f"#{id}", Static)
        widget.update(Content(safe(text)))
        widget.display = bool(text)


class TextDialog(Dialog[None]):
    """Shows text, such as the help."""

    BINDINGS = [Binding("q,question_mark,enter", "dismiss", "Close")]

    def __init__(self, title: str, writer: Writer) -> None:
        super().__init__(classes="tall")
        self._heading = title
        self._writer = writer

    def compose(self) -> ComposeResult:
        with self.frame(self._heading):
            yield Pane(self._writer)
            yield KeyHints("j/k scroll", "esc close")


class PromptDialog(Dialog[str]):
    """Asks for one line. `problem` says what is wrong with an answer, if anything."""

    def __init__(
        self, title: str, value: str = "", problem: Callable[[str], str] = lambda answer: ""
    ) -> None:
        super().__init__(classes="small")
        self._heading = title
        self._value = value
        self._problem = problem

    def compose(self) -> ComposeResult:
        with self.frame(self._heading):
            yield Input(safe_line(self._value), compact=True)
            yield label(id="problem", classes="problem")
            yield KeyHints("enter accept", "esc cancel")

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        if problem := self._problem(event.value):
            self.set_label("problem", problem)
        else:
            self.dismiss(event.value)
