"""The receipt for the last compaction."""

from collections.abc import Iterator
from typing import Literal

from textual.app import ComposeResult
from textual.binding import Binding

from ctxdu.compaction.receipt import Receipt
from ctxdu.outputs.receipt import headline, receipt_lines
from ctxdu_tui.ui.look import Palette
from ctxdu_tui.ui.screens.dialog import Dialog, label
from ctxdu_tui.ui.widgets.key_hints import KeyHints
from ctxdu_tui.ui.widgets.pane import Pane, PaneLine


class ReceiptDialog(Dialog[Literal["copy", "unpin"]]):
    BINDINGS = [
        Binding("y,m,enter", "dismiss('copy')", "Copy what is missing"),
        Binding("u", "dismiss('unpin')", "Unpin these"),
        Binding("q,r", "dismiss", "Close"),
    ]

    def __init__(self, receipt: Receipt) -> None:
        super().__init__(classes="tall")
        self._receipt = receipt

    def compose(self) -> ComposeResult:
        with self.frame("Receipt for the last compaction"):
            yield label(headline(self._receipt), id="message")
            yield Pane(self._lines)
            has_pins = any(check.pin for check in self._receipt.checks)
            unpin = ["u unpin these"] if has_pins else []
            yield KeyHints(*unpin, "m copy what is missing", "esc close")

    def _lines(self, palette: Palette, width: int) -> Iterator[PaneLine]:
        colours = {"kept": palette.good, "missing": palette.bad}
        for fate, line in receipt_lines(self._receipt):
            yield PaneLine(line, colours.get(fate, palette.warning))
