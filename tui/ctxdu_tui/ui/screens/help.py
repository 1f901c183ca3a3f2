"""The help, written from the keys themselves so that it cannot fall behind them."""

from collections.abc import Iterator, Sequence

from rich.text import Text
from textual.binding import Binding

from ctxdu_tui.ui.look import Palette
from ctxdu_tui.ui.shortcuts import Shortcut
from ctxdu_tui.ui.widgets.lines import DOWN_AND_UP, CursorList
from ctxdu_tui.ui.widgets.pane import PaneLine
from ctxdu_tui.ui.widgets.table import AllocationTable

_KEY_NAMES = {
    "question_mark": "?", "slash": "/", "escape": "esc", "comma": ",", "full_stop": ".",
    "left_square_bracket": "[", "right_square_bracket": "]",
    "left_curly_bracket": "{", "right_curly_bracket": "}",
    "up": "↑", "down": "↓", "left": "←", "right": "→",
}  # fmt: skip
_LEGEND = (
    ("Used", "The size of everything, at its fullest."),
    ("Standard", "The size at the chosen verbosity; the column bears its name."),
    ("Budget", "The component's share, or the total. │ marks it in a bar."),
    ("After", "The size after pruning: what b copies."),
    ("Carried", "Its tokens, times the calls that sent them."),
    ("dead weight", "Output that is stale, repeated, or large and old."),
    ("$", "On the timeline, a cache break and what it cost extra."),
    ("%", "In the table, of all that is used; in the pane, of the row."),
    ("~  ●  ×", "An estimate; pinned; dropped."),
)


def spelled(keys: str) -> str:
    """Textual's names for keys, as they are on the keyboard: `down,slash` is `↓ /`."""
    return " ".join(_KEY_NAMES.get(key, key) for key in keys.split(","))


def help_lines(
    groups: dict[str, list[Shortcut]],
    palette: Palette,
    width: int,
    *,
    table: type[CursorList] = AllocationTable,
    legend: Sequence[tuple[str, str]] = _LEGEND,
) -> Iterator[PaneLine | Text]:
    moves = [one for one in (*DOWN_AND_UP, *table.BINDINGS) if isinstance(one, Binding)]
    sections = {"Move": [(spelled(move.key), move.description) for move in moves]}
    for title, shortcuts in groups.items():
        sections[title] = [(spelled(one.key), one.description) for one in shortcuts]
    sections["Reading the table"] = list(legend)
    for title, rows in sections.items():
        yield PaneLine(title, "bold")
        for keys, meaning in rows:
            yield Text.assemble((f"{keys:>15}  ", f"bold {palette.accent}"), meaning)
        yield PaneLine("")
