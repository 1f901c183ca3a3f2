"""Shortens Markdown, keeping its headings and requirements longest."""

from functools import cached_property

from ctxdu.model import Count
from ctxdu.shorten.excerpt import excerpt_of
from ctxdu.shorten.text import (
    GAP,
    largest,
    shorten_text,
)
from ctxdu.shorten.tiers import Tier, ranked_pieces

_LEAST_PARTIAL_PIECE = 6  # Tokens. With less room, the start of a piece would say nothing.


class Document:
    """Markdown that can be shortened again and again at the cost of one parse."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _pieces(self) -> list[tuple[str, Tier]]:
        return ranked_pieces(self.text)

    @cached_property
    def _by_importance(self) -> list[int]:
        return sorted(range(len(self._pieces)), key=lambda index: -self._pieces[index][1])

    def down_to(self, floor: Tier) -> str:
        """Only the pieces of this tier and above."""
        return self._render(self._first(self._number_from(floor)))

    def within(self, room: int, count: Count, floor: Tier = Tier.HEADING) -> str:
        """As much as fits in `room`, but never less than `down_to(floor)`."""
        least = self._number_from(floor)
        if room <= 0:
            return self.down_to(floor)
        extra = largest(
            len(self._pieces) - least, lambda n: count(self._render(self._first(least + n))) <= room
        )
        kept = self._first(least + extra)
        text = self._render(kept)
        spare = room - count(text) - 1
        if len(kept) < len(self._pieces) and spare >= _LEAST_PARTIAL_PIECE:
            index = self._by_importance[len(kept)]
            piece = self._pieces[index][0]
            # A block of code, or text without structure, may be a log.
            is_log = len(self._pieces) == 1 or piece.lstrip().startswith(("```", "~~~"))
            shorten = _by_worth if is_log else shorten_text
            for allowance in (spare, spare - 3):
                part = shorten(piece.rstrip(), allowance, count) + _ending(piece)
                if count(fuller := self._render(kept | {index: part})) <= room:
                    return fuller
        return text

    def _number_from(self, floor: Tier) -> int:
        return sum(tier >= floor for _, tier in self._pieces)

    def _first(self, number: int) -> dict[int, str]:
        return {index: self._pieces[index][0] for index in self._by_importance[:number]}

    def _render(self, kept: dict[int, str]) -> str:
        parts: list[str] = []
        for index, (piece, _) in enumerate(self._pieces):
            if index in kept:
                parts.append(kept[index])
            elif index + 1 in kept or index + 1 == len(self._pieces):
                if parts and parts[-1].rstrip().endswith("…"):
                    parts[-1] = parts[-1].rstrip() + _ending(piece)
                else:
                    parts.append(GAP + _ending(piece))
        return "".join(parts) if self._pieces else self.text


def shorten_markdown(text: str, room: int, count: Count) -> str:
    """`text` within `room`, giving up even its headings if it must."""
    if count(text) <= room:
        return text
    shortened = Document(text).within(room, count)
    return shortened if count(shortened) <= room else shorten_text(text, room, count)


def _by_worth(text: str, room: int, count: Count) -> str:
    return excerpt_of(text, room).within(room, count)


def _ending(piece: str) -> str:
    return piece[len(piece.rstrip()) :]
