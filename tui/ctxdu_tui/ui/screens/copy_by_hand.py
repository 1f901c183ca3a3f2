"""Copies from the screen, and shows the text when the copy cannot be confirmed."""

import asyncio
from pathlib import Path
from typing import Any

from textual.app import App, ComposeResult
from textual.binding import Binding

from ctxdu.model.errors import CtxduError
from ctxdu_tui import clipboard, terminal
from ctxdu_tui.ui.screens.dialog import Dialog, PromptDialog, label
from ctxdu_tui.ui.widgets.key_hints import KeyHints
from ctxdu_tui.ui.widgets.pane import Pane, plain_lines

_LONGEST_WITHOUT_SCROLLING = 800  # Characters: a whole /compact command.


async def deliver(app: App[Any], text: str) -> clipboard.Delivery:
    def through_terminal(sequence: str) -> bool:
        app.call_from_thread(app.copy_to_clipboard, clipboard.fit_to_paste(text))
        return True

    return await asyncio.to_thread(clipboard.copy, text, through_terminal)


class CopyByHand(Dialog[bool]):
    """Answers True to Enter, which goes on to the next step if there is one."""

    BINDINGS = [
        Binding("s", "save", "Save"),
        Binding("enter", "dismiss(True)", "Go on"),
        Binding("q", "dismiss", "Close"),
    ]

    def __init__(
        self, title: str, *, message: str, text: str, reminder: str = "", next_step: str = ""
    ) -> None:
        needs_scrolling = len(text) > _LONGEST_WITHOUT_SCROLLING or "\n" in text
        super().__init__(classes="tall" if needs_scrolling else None)
        self._heading = title
        self._message = message
        self._text = clipboard.fit_to_paste(text)
        self._reminder = reminder
        self._next_step = next_step
        self.ends_with_compaction = False

    def compose(self) -> ComposeResult:
        with self.frame(self._heading):
            yield label(self._message, id="message")
            if self.has_class("tall"):
                yield Pane(lambda palette, width: plain_lines(self._text))
            else:
                yield label(self._text, id="command")
            yield label(self._reminder, classes="warning")
            onward = f"enter copy {self._next_step}" if self._next_step else "shift+drag select"
            yield KeyHints(onward, "s save to a file", "esc close")

    def action_save(self) -> None:
        self.app.push_screen(PromptDialog("Save as", "ctxdu-copy.txt", problem=self._save))

    def _save(self, name: str) -> str:
        """Returns what went wrong, if anything did."""
        path = Path(name.strip())
        try:
            path = path.expanduser()
            terminal.save(path, self._text, overwrite=False)
        except (CtxduError, RuntimeError) as error:
            return str(error)
        self.set_label("message", f"Saved to {path.absolute()}")
        return ""
