"""What the screen says while its file has not been written yet."""

from pathlib import Path

from rich.text import Text
from textual.widgets import Static

from ctxdu.inspection.places import near_names
from ctxdu_tui.safe_text import safe_line


class WaitingNote(Static):
    def __init__(self, source: Path | None, *, id: str) -> None:
        """`source` is None if nothing is awaited."""
        super().__init__(_note(source) if source else "", id=id)


def _note(source: Path) -> Text:
    heading = f"Waiting for {safe_line(str(source))}, which has not been written yet.\n"
    advice = "A trace opens here with its first call. If the name is mistyped, press q."
    if guesses := " or ".join(safe_line(str(guess)) for guess in near_names(source)):
        advice = f"Did you mean {guesses}? Press o, then Enter, to open it."
    return Text.assemble((heading, "bold"), advice)
