"""Bars: the stacked one for the whole budget, and the small one in each row."""

import os
from collections.abc import Sequence

from rich.text import Text
from textual.widget import Widget

from ctxdu.model.amounts import apportion
from ctxdu.model.fitted import Fit
from ctxdu.outputs.wording import figure
from ctxdu_tui.ui.look import Palette, palette_for

_LIMIT = "│"
_SHADES = "█▓▒"


def bar(
    parts: Sequence[tuple[int, int]], limit: int | None, scale: int, width: int, palette: Palette
) -> Text:
    """`parts` are (component, tokens). A rule stands at the limit, and free room is faint."""
    scale, width = max(1, scale), max(1, width - (limit is not None))
    sizes = [tokens for _, tokens in parts]
    filled = min(width, max(round(sum(sizes) * width / scale), 1 if any(sizes) else 0))
    has_colour = not os.environ.get("NO_COLOR")
    block, cells = "█" if len(parts) > 1 else "▆", []
    lengths = zip(parts, apportion(filled, sizes), strict=True)
    for order, (index, length) in enumerate((part[0], n) for part, n in lengths if n):
        glyphs = (block if has_colour else _SHADES[order % len(_SHADES)]) * length
        # A narrower last cell parts neighbours for those who cannot tell the colours apart.
        glyphs = glyphs[:-1] + "▊" if has_colour and len(parts) > 1 else glyphs
        cells += [(glyph, palette.colour(index)) for glyph in glyphs]
    if limit is not None:
        at = min(width, round(limit * width / scale))
        is_over = sum(sizes) > limit
        at = max(0, min(at, filled - 1)) if is_over else max(at, filled)
        cells += [(block if has_colour else "░", palette.faint)] * (at - filled)
        cells.insert(at, (_LIMIT, f"bold {palette.bad}" if is_over else "bold"))
    text = Text.assemble(*cells)
    text.pad_right(width + (limit is not None) - len(cells))
    return text


class BudgetBar(Widget):
    """The context as it is, and after pruning, on one scale."""

    _fit: Fit | None = None

    def show(self, result: Fit) -> None:
        self._fit = result
        self.refresh()

    def render(self) -> Text:
        if (result := self._fit) is None:
            return Text()
        palette, estimate = palette_for(self.app.current_theme), result.is_estimate
        of_budget = "" if result.budget is None else f" / {result.budget:,}"
        states = (
            ("now", result.used, [c.used for c in result.components]),
            ("pruned", result.fitted, [c.fitted for c in result.components]),
        )
        label_width = len(figure(result.used, estimate) + of_budget)
        scale = max(result.used, result.budget or 0)
        lines = []
        for name, total, sizes in states:
            label = (figure(total, estimate) + of_budget).rjust(label_width)
            percent = f" {total * 100 // result.budget:>4}%" if result.budget else ""
            width = self.size.width - len(label + percent) - len("pruned  ")
            is_over = result.budget is not None and total > result.budget
            lines.append(
                Text.assemble(
                    (name.ljust(7), palette.muted),
                    bar(list(enumerate(sizes)), result.budget, scale, width, palette),
                    (f" {label}", "bold"),
                    (percent, palette.bad if is_over else palette.good),
                )
            )
        return Text("\n", no_wrap=True).join(lines)
