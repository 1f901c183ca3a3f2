"""Draws a bar: stacked for the whole budget, or of one part for a row."""

import os
from collections.abc import Sequence

from rich.text import Text

from ctxdu.model.amounts import apportion
from ctxdu_tui.ui.look import Palette

_LIMIT = "│"
_SHADES = "█▓▒"
_LOW_BLOCK = "▆"  # The bars of single parts stand in rows, and this keeps them apart.


def bar(
    parts: Sequence[tuple[str, int]],
    *,
    limit: int | None,
    scale: int,
    width: int,
    palette: Palette,
    reserve: str = " ",
) -> Text:
    """`parts` are (component, tokens), and `scale` tokens fill the width.

    A rule stands at the limit, and the free room before it is faint. `reserve` fills the rest.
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
    text.append(reserve * (room + rule_width - len(cells)), palette.faint)
    return text


def gauge(share: float, *, width: int, colour: str, palette: Palette, track: bool = True) -> Text:
    """One share, from 0 to 1, in one colour. It is neither empty nor full unless the share is."""
    filled = min(width, round(share * width))
    if 0 < share < 1:
        filled = max(1, min(filled, width - 1) if track else filled)
    text = Text.assemble((_LOW_BLOCK * filled, colour))
    if track:
        free = _LOW_BLOCK if _has_colour() else "░"
        text.append(free * (width - filled), palette.faint)
    return text


def _filled_cells(
    parts: Sequence[tuple[str, int]], filled: int, palette: Palette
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


def _block(parts: Sequence[tuple[str, int]]) -> str:
    return "█" if len(parts) > 1 else _LOW_BLOCK


def _has_colour() -> bool:
    return not os.environ.get("NO_COLOR")
