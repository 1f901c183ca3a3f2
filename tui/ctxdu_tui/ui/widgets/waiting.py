"""What the screen says while its file has not been written yet."""

from rich.text import Text
from textual.widgets import Static

from ctxdu_tui.safe_text import safe_line


class WaitingNote(Static):
    def __init__(self, source: str, *, id: str) -> None:
        heading = f"Waiting for {safe_line(source)}, which has not been written yet.\n"
        advice = "A trace opens here with its first call. If the name is mistyped, press q."
        super().__init__(Text.assemble((heading, "bold"), advice), id=id)
