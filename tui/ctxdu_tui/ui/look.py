"""Colours, for a dark and a light terminal."""

import os
import zlib
from dataclasses import dataclass

from textual.theme import Theme

# Each component's place in a palette. Those that share one never appear in the same context.
_HUES = {
    "system": 0, "task": 0, "text": 0,
    "instructions": 1, "spec": 1, "input": 1,
    "tools": 2, "code": 2,
    "skill_index": 3, "skill": 3, "progress": 3,
    "plan": 4, "criteria": 4,
    "working_memory": 5,
    "conversation": 6, "messages": 6,
    "thinking": 7, "blockers": 7,
    "tool_calls": 8,
    "tool_results": 9,
    "unattributed": 10,
}  # fmt: skip


@dataclass(frozen=True)
class Palette:
    components: tuple[str, ...]
    accent: str
    good: str
    warning: str
    bad: str
    muted: str
    faint: str
    cursor: str

    def colour(self, component: str) -> str:
        """By its name, so that it is the same in every source and widget. No name is grey."""
        if not component:
            return self.muted
        hue = _HUES.get(component, zlib.crc32(component.encode(errors="replace")))
        return self.components[hue % len(self.components)]


DARK = Palette(
    components=(
        "#7aa2f7", "#bb9af7", "#2ac3b0", "#c5c37a", "#9ece6a",
        "#ff9e64", "#7dcfff", "#e78ac3", "#c0caf5", "#e0af68", "#8b93b8",
    ),
    accent="#7aa2f7", good="#9ece6a", warning="#e0af68", bad="#f7768e",
    muted="#8b93b8", faint="#3b4261", cursor="#2a3155",
)  # fmt: skip
LIGHT = Palette(
    components=(
        "#2959c8", "#7847bd", "#007a70", "#6b6b1f", "#3f7a1c",
        "#b4500f", "#0a6f9e", "#ad3387", "#4a5277", "#946200", "#5f6685",
    ),
    accent="#2959c8", good="#2f7018", warning="#8a5a00", bad="#c0233f",
    muted="#5f6685", faint="#c4c8da", cursor="#dae1f7",
)  # fmt: skip


def _theme(name: str, palette: Palette, *, text: str, ground: str, surface: str) -> Theme:
    return Theme(
        name,
        primary=palette.accent,
        secondary=palette.muted,
        accent=palette.accent,
        success=palette.good,
        warning=palette.warning,
        error=palette.bad,
        foreground=text,
        background=ground,
        surface=surface,
        panel=palette.cursor,
        dark=palette is DARK,
    )


DARK_THEME = _theme("ctxdu-dark", DARK, text="#d5daf5", ground="#16161e", surface="#1f2233")
LIGHT_THEME = _theme("ctxdu-light", LIGHT, text="#23273d", ground="#fbfbfd", surface="#eef0f7")


def starting_theme() -> str:
    """Light if the terminal says that its background is."""
    background = os.environ.get("COLORFGBG", "").rpartition(";")[2]
    is_white = background in ("7", "15")
    theme = LIGHT_THEME if is_white else DARK_THEME
    return os.environ.get("TEXTUAL_THEME") or theme.name


def palette_for(theme: Theme) -> Palette:
    return DARK if theme.dark else LIGHT
