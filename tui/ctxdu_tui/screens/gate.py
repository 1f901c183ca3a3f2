"""The gate: the `/compact` command, and the choice to take it or not."""

from textual.app import ComposeResult
from textual.binding import Binding

from ctxdu.fit import Fit
from ctxdu.outputs.compact import discard_list, preserve_list, usage_line, write_command
from ctxdu_tui.screens.dialog import Dialog, label
from ctxdu_tui.widgets.chrome import KeyHints


class Gate(Dialog[str]):
    BINDINGS = [Binding("enter", "compact", "Compact")]

    def __init__(self, result: Fit) -> None:
        super().__init__()
        self._usage = usage_line(result)
        self._line = write_command(list(preserve_list(result)), list(discard_list(result))).line

    def compose(self) -> ComposeResult:
        with self.frame("Compact"):
            yield label(self._usage or "")
            yield label("Compact before continuing?")
            yield label(self._line, "command")
            yield KeyHints("enter Compact", "esc Skip")

    def action_compact(self) -> None:
        self.dismiss(self._line)
