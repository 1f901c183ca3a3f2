"""Shortens Markdown, keeping its headings and requirements longest."""

import re
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

from ctxdu.model.context import Count
from ctxdu.pruning.excerpts import shorten_lines
from ctxdu.pruning.importance import Importance
from ctxdu.pruning.prose import GAP, largest, shorten_text
from ctxdu.text.markdown import blocks, split_lines
from ctxdu.text.sentences import ends_in_colon, has_negation, sentences_of
from ctxdu.text.signs import has_requirement, is_failure_report

_BAN = re.compile(r"^[#* ]*(?:avoid|never|do not|don'ts?|forbidden)\b(?:[^.]*)$", re.I)
_LISTED = re.compile(r"\s*(?:[-*+] |\d+[.)] |\||>|```|~~~)")
_TICKED = re.compile(r"\s*[-*+] \[[xX]\]")
_SHORT_LEAD_IN = 40  # Characters. So short a line before a list is its title.
_LEAST_PARTIAL_PIECE = 6  # Tokens. With less room, the start of a piece would say nothing.


class Document:
    """Markdown that can be shortened again and again at the cost of one parse."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _pieces(self) -> list[tuple[str, Importance]]:
        return _with_lead_ins_raised(list(_rated_pieces(self.text)))

    @cached_property
    def _by_importance(self) -> list[int]:
        return sorted(range(len(self._pieces)), key=lambda index: -self._pieces[index][1])

    def down_to(self, floor: Importance) -> str:
        """Only the pieces that are at least so important."""
        return self._render(self._first(self._number_from(floor)))

    def within(self, room: int, count: Count, floor: Importance = Importance.HEADING) -> str:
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
            shorten = shorten_lines if is_log else shorten_text
            for allowance in (spare, spare - 3):
                part = shorten(piece.rstrip(), allowance, count) + _ending(piece)
                if count(fuller := self._render(kept | {index: part})) <= room:
                    return fuller
        return text

    def _number_from(self, floor: Importance) -> int:
        return sum(rating >= floor for _, rating in self._pieces)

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


def _ending(piece: str) -> str:
    return piece[len(piece.rstrip()) :]


def _rated_pieces(text: str) -> Iterator[tuple[str, Importance]]:
    """Slices that join up to `text` exactly."""
    lines = split_lines(text)
    tops = [block for block in blocks(text) if block.kind == "heading" or block.depth == 0]
    if not tops:
        yield text, Importance.PLAIN
        return
    starts = [0, *(block.start for block in tops[1:]), len(lines)]
    awaiting_lead = True
    under_a_ban = False
    for block, (start, end) in zip(tops, pairwise(starts), strict=True):
        piece = "".join(lines[start:end])
        is_requirement = has_requirement(piece) and not _TICKED.match(piece)
        if block.kind == "list_item":
            is_requirement = is_requirement or (under_a_ban and not _TICKED.match(piece))
            is_requirement = is_requirement or is_failure_report(piece.lstrip("-*+ "))
        else:
            under_a_ban = _BAN.search(piece.rstrip().rpartition("\n")[2]) is not None
        if block.kind == "heading":
            awaiting_lead = True
            yield piece, Importance.HEADING
        elif block.kind == "paragraph":
            rating = Importance.LEAD if awaiting_lead else Importance.PLAIN
            awaiting_lead = False
            for part in sentences_of(piece) if is_requirement else [piece]:
                binds = is_requirement and has_requirement(part)
                yield part, Importance.REQUIREMENT if binds else rating
        elif block.kind in ("list_item", "blockquote") and is_requirement:
            yield piece, Importance.REQUIREMENT
        else:
            yield piece, Importance.LEAD if block.kind == "list_item" else Importance.PLAIN


def _with_lead_ins_raised(pieces: list[tuple[str, Importance]]) -> list[tuple[str, Importance]]:
    """What introduces a list, a table or a block lasts as long as any of it does."""
    raised = list(pieces)
    below = None
    for index, (piece, rating) in reversed(list(enumerate(pieces))):
        if _LISTED.match(piece):
            below = max(rating, below or rating)
        if below is not None and (not _LISTED.match(piece) or ends_in_colon(piece)):
            if ends_in_colon(piece) or has_negation(piece) or len(piece) < _SHORT_LEAD_IN:
                raised[index] = (piece, max(rating, below))
            if not _LISTED.match(piece):
                below = None
    return raised
