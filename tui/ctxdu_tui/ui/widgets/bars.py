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
_NAME_WIDTH = 7


def bar(
    parts: Sequence[tuple[int, int]],
    *,
    limit: int | None,
    scale: int,
    width: int,
    palette: Palette,
) -> Text:
    """`parts` are (component, tokens), and `scale` tokens fill the width.

    A rule stands at the limit, and the free room before it is faint.
    """
    scale = max(1, scale)
    rule_width = 0 if limit is None else 1
    room = max(1, width - rule_width)
    total = sum(tokens for _, tokens in parts)
    filled = min(room, round(total * room / scale))
    if total:
        filled = max(1, filled)
    cells = _filled_cells(parts, filled, palette)
    if limit is not None:
        rule_at = min(room, round(limit * room / scale))
        # Rounding must never put the end of the bar on the wrong side of the rule.
        if total > limit:
            cells.insert(max(0, min(rule_at, filled - 1)), (_LIMIT, f"bold {palette.bad}"))
        else:
            free = _block(parts) if _has_colour() else "░"
            cells += [(free, palette.faint) for _ in range(filled, rule_at)]
            cells.append((_LIMIT, "bold"))
    text = Text.assemble(*cells)
    text.pad_right(room + rule_width - len(cells))
    return text


def _filled_cells(
    parts: Sequence[tuple[int, int]], filled: int, palette: Palette
) -> list[tuple[str, str]]:
    """A glyph and a style for each cell."""
    lengths = apportion(filled, [tokens for _, tokens in parts])
    shown = [(part[0], length) for part, length in zip(parts, lengths, strict=True) if length]
    cells = []
    for order, (component, length) in enumerate(shown):
        if not _has_colour():
            glyphs = _SHADES[order % len(_SHADES)] * length
        elif len(parts) > 1:
            # A narrower last cell parts neighbours for those who cannot tell the colours apart.
            glyphs = _block(parts) * (length - 1) + "▊"
        else:
            glyphs = _block(parts) * length
        cells += [(glyph, palette.colour(component)) for glyph in glyphs]
    return cells


def _block(parts: Sequence[object]) -> str:
    """The bars of single parts stand in rows, where a lower block keeps them apart."""
    return "█" if len(parts) > 1 else "▆"


def _has_colour() -> bool:
    return not os.environ.get("NO_COLOR")


class BudgetBar(Widget):
    """The context as it is, and after pruning, on one scale."""

    _fit: Fit | None = None

    def show(self, result: Fit) -> None:
        self._fit = result
        self.refresh()

    def render(self) -> Text:
        result = self._fit
        if result is None:
            return Text()
        now = self._line(result, "now", [one.used for one in result.components])
        pruned = self._line(result, "pruned", [one.fitted for one in result.components])
        return Text("\n", no_wrap=True).join([now, pruned])

    def _line(self, result: Fit, name: str, sizes: list[int]) -> Text:
        palette = palette_for(self.app.current_theme)
        total = sum(sizes)
        widest = len(figure(result.used, result.is_estimate))
        label = " " + figure(total, result.is_estimate).rjust(widest)
        if result.budget is not None:
            label += f" / {result.budget:,}"
        percent = f" {total * 100 // result.budget:>4}%" if result.budget else ""
        is_over = result.budget is not None and total > result.budget
        stack = bar(
            list(enumerate(sizes)),
            limit=result.budget,
            scale=max(result.used, result.budget or 0),
            width=self.size.width - _NAME_WIDTH - len(label) - len(percent),
            palette=palette,
        )
        return Text.assemble(
            (name.ljust(_NAME_WIDTH), palette.muted),
            stack,
            (label, "bold"),
            (percent, palette.bad if is_over else palette.good),
        )
