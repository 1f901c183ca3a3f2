"""Copies from the screen, and shows the text when the copy cannot be confirmed."""

import asyncio
from pathlib import Path
from typing import Any

from textual.app import App, ComposeResult
from textual.binding import Binding

from ctxdu.inspection.compacting import LONGEST_COMMAND
from ctxdu.io import files
from ctxdu.model.errors import CtxduError
from ctxdu.model.text import well_formed
from ctxdu_tui import clipboard
from ctxdu_tui.ui.screens.dialog import Dialog, Prompt, label
from ctxdu_tui.ui.widgets.chrome import KeyHints
from ctxdu_tui.ui.widgets.pane import Pane, plain_lines


async def deliver(app: App[Any], text: str) -> clipboard.Delivery:
    def through_terminal(sequence: str) -> bool:
        app.call_from_thread(app.copy_to_clipboard, well_formed(text))
        return True

    return await asyncio.to_thread(clipboard.copy, text, through_terminal)


class CopyByHand(Dialog[None]):
    BINDINGS = [Binding("s", "save", "Save"), Binding("q,enter", "dismiss", "Close")]

    def __init__(self, title: str, message: str, text: str, after: str = "") -> None:
        super().__init__(classes="tall" if len(text) > LONGEST_COMMAND or "\n" in text else None)
        self._after = after
        self._heading, self._message, self._text = title, message, text

    def compose(self) -> ComposeResult:
        with self.frame(self._heading):
            yield label(self._message, "message")
            if self.has_class("tall"):
                yield Pane(lambda palette, width: plain_lines(self._text))
            else:
                yield label(self._text, "command")
            yield label(self._after, classes="warning")
            yield KeyHints("shift+drag select", "s save to a file", "esc close")

    def action_save(self) -> None:
        self.app.push_screen(Prompt("Save as", "ctxdu-copy.txt", self._save))

    def _save(self, name: str) -> str:
        path = Path(name.strip())
        try:
            path = path.expanduser()
            if files.stamp(path) is not None:
                return f"{path} exists already; choose another name."
            files.write_atomically(path, self._text)
        except (CtxduError, RuntimeError) as error:
            return str(error)
        self.set_label("message", f"Saved to {path.absolute()}")
        return ""
