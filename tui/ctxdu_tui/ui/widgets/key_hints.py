"""The line of keys at the bottom of a screen or dialog."""

from rich.text import Text
from textual.widget import Widget

from ctxdu_tui.ui.look import palette_for

_GAP = "  "
_ALWAYS_SHOWN = 2


class KeyHints(Widget):
    """As many keys as there is room for. The last two, help and the way out, always show."""

    def __init__(self, *hints: str) -> None:
        """Each hint is a key, a space, and what the key does."""
        super().__init__()
        self._hints = hints

    def show(self, *hints: str) -> None:
        self._hints = hints
        self.refresh()

    def render(self) -> Text:
        optional = list(self._hints[:-_ALWAYS_SHOWN])
        last = list(self._hints[-_ALWAYS_SHOWN:])
        while optional and len(_GAP.join(optional + last)) > self.size.width:
            optional.pop()
        return Text(_GAP, no_wrap=True).join(self._styled(hint) for hint in optional + last)

    def _styled(self, hint: str) -> Text:
        palette = palette_for(self.app.current_theme)
        key, _, action = hint.partition(" ")
        return Text.assemble((key, f"bold {palette.accent}"), (f" {action}", palette.muted))
