"""The help, written from the key bindings themselves so that it cannot fall behind them."""

from collections.abc import Iterable, Iterator

from rich.text import Text
from textual.binding import Binding, BindingType

from ctxdu_tui.ui.look import Palette
from ctxdu_tui.ui.widgets.pane import Line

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
    ("~  ●  ×", "An estimate; pinned; dropped."),
)


def described(bindings: Iterable[BindingType]) -> list[Binding]:
    return [binding for binding in bindings if isinstance(binding, Binding) and binding.description]


def keys_of(binding: Binding) -> str:
    return " ".join(_KEY_NAMES.get(key, key) for key in binding.key.split(","))


def help_lines(
    groups: dict[str, list[Binding]], palette: Palette, width: int
) -> Iterator[Line | Text]:
    tables = {
        title: [(keys_of(binding), binding.description) for binding in bindings]
        for title, bindings in groups.items()
    }
    for title, rows in (tables | {"Reading the table": list(_LEGEND)}).items():
        yield Line(title, "bold")
        for keys, meaning in rows:
            yield Text.assemble((f"{keys:>15}  ", f"bold {palette.accent}"), meaning)
        yield Line("")
