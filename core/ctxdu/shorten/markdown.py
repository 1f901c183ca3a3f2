"""Markdown's structure, and a shortener that keeps requirements longest."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, cached_property
from itertools import pairwise
from typing import TYPE_CHECKING

from ctxdu.model import Count
from ctxdu.shorten import signals
from ctxdu.shorten.excerpt import excerpt_of
from ctxdu.shorten.text import (
    GAP,
    SENTENCE_END,
    fence_after,
    has_negation,
    largest,
    shorten_text,
)

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_REQUIREMENT = re.compile(
    r"\b(?i:must|shall|should|never|always|required|do not|don't)\b|\b(?:IMPORTANT|CRITICAL)\b"
    r"|^[ \t]*[-*+] \[[ ~]\]|^[^\w\n]{0,12}(?:FR|NFR|SC|AC|REQ)-\w"
    r"|\*\*Given\*\*|なければならない|必须",
    re.M,
)
_SETTLED = re.compile(r"\b(?:decided|decision:|agreed|root cause|caused by)", re.I)
_BAN = re.compile(r"^[#* ]*(?:avoid|never|do not|don'ts?|forbidden)\b(?:[^.]*)$", re.I)
_LISTED = re.compile(r"\s*(?:[-*+] |\d+[.)] |\||>|```|~~~)")
_TICKED = re.compile(r"\s*[-*+] \[[xX]\]")
_FRONT_MATTER = re.compile(r"---\n\w[\w-]*:.*?\n---$", re.S | re.M)
_SHORT_LEAD_IN = 40  # Characters. So short a line before a list is its title.
_LEAST_PARTIAL_PIECE = 6  # Tokens. With less room, the start of a piece would say nothing.


@dataclass(frozen=True)
class Block:
    """A heading, paragraph, fence or list item, by its lines (from 0, end excluded)."""

    kind: str
    start: int
    end: int
    depth: int
    """A heading's level; for anything else, how many lists and quotes it is inside."""
    title: str = ""


@dataclass(frozen=True)
class Section:
    """A heading and the text up to the next one. Sections join up to the document exactly."""

    title: str
    level: int
    line: int
    text: str


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    return MarkdownIt("commonmark").enable("table").disable(["inline", "text_join"])


def has_requirement(text: str) -> bool:
    """Decisions and causes bind the reader as requirements do."""
    return bool(_REQUIREMENT.search(text) or _SETTLED.search(text))


def split_lines(text: str) -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, only a newline ends one."""
    return re.findall(r"[^\n]*\n|[^\n]+", text)


def lines_outside_fences(text: str) -> Iterator[tuple[str, bool]]:
    """Each line, without its end, and whether it is prose: in no code fence or HTML comment."""
    fence = None
    in_comment = False
    for line in text.removesuffix("\n").split("\n"):
        was_inside = fence is not None or in_comment
        if fence is None and (in_comment or line.lstrip().startswith("<!--")):
            was_inside = True
            in_comment = "-->" not in line
        else:
            fence = fence_after(line, fence)
        yield line, not was_inside and fence is None


def blocks(text: str) -> list[Block]:
    # Front matter would otherwise read as a rule followed by an underlined heading.
    if match := _FRONT_MATTER.match(text):
        text = "```" + text[3 : match.end() - 3].replace("`", " ") + "```" + text[match.end() :]
    tokens = _parser().parse(text.replace("\r", " "))
    found = []
    for index, token in enumerate(tokens):
        kind = token.type.removesuffix("_open")
        if token.map is None or kind == "inline" or kind.endswith("_list"):
            continue
        start, end = token.map
        if kind == "heading" and token.level == 0:
            found.append(
                Block(
                    kind=kind,
                    start=start,
                    end=end,
                    depth=int(token.tag[1]),
                    title=tokens[index + 1].content,
                )
            )
        elif kind != "heading":
            # The parser counts an item's own list as a level.
            depth = token.level - 1 if kind == "list_item" else token.level
            found.append(Block(kind=kind, start=start, end=end, depth=depth))
    return found


def sections(text: str) -> list[Section]:
    lines = split_lines(text)
    headings = [block for block in blocks(text) if block.kind == "heading"]
    if not headings or "".join(lines[: headings[0].start]).strip():
        headings.insert(0, Block(kind="heading", start=0, end=0, depth=0))
    starts = [0, *(heading.start for heading in headings[1:]), len(lines)]
    return [
        Section(
            title=heading.title,
            level=heading.depth,
            line=heading.start + 1,
            text="".join(lines[start:end]),
        )
        for heading, (start, end) in zip(headings, pairwise(starts), strict=True)
        if start < end
    ]


class Tier(IntEnum):
    """How long a piece of a document survives."""

    EXPLANATION = 0
    LEAD = 1
    """A section's first paragraph, and its lists."""
    REQUIREMENT = 2
    HEADING = 3


class Document:
    """Markdown that can be shortened again and again at the cost of one parse."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def _pieces(self) -> list[tuple[str, Tier]]:
        return _with_lead_ins_raised(list(_pieces(self.text)))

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
    return excerpt_of(text).within(room, count)


def _ending(piece: str) -> str:
    return piece[len(piece.rstrip()) :]


def _pieces(text: str) -> Iterator[tuple[str, Tier]]:
    """Slices that join up to `text` exactly."""
    lines = split_lines(text)
    tops = [block for block in blocks(text) if block.kind == "heading" or block.depth == 0]
    if not tops:
        yield text, Tier.EXPLANATION
        return
    starts = [0, *(block.start for block in tops[1:]), len(lines)]
    awaiting_lead = True
    under_a_ban = False
    for block, (start, end) in zip(tops, pairwise(starts), strict=True):
        piece = "".join(lines[start:end])
        is_requirement = has_requirement(piece) and not _TICKED.match(piece)
        if block.kind == "list_item":
            is_requirement = is_requirement or (under_a_ban and not _TICKED.match(piece))
            is_requirement = is_requirement or signals.is_failure_report(piece.lstrip("-*+ "))
        else:
            under_a_ban = _BAN.search(piece.rstrip().rpartition("\n")[2]) is not None
        if block.kind == "heading":
            awaiting_lead = True
            yield piece, Tier.HEADING
        elif block.kind == "paragraph":
            tier = Tier.LEAD if awaiting_lead else Tier.EXPLANATION
            awaiting_lead = False
            yield from _sentences(piece, tier) if is_requirement else [(piece, tier)]
        elif block.kind in ("list_item", "blockquote") and is_requirement:
            yield piece, Tier.REQUIREMENT
        else:
            yield piece, Tier.LEAD if block.kind == "list_item" else Tier.EXPLANATION


def _with_lead_ins_raised(pieces: list[tuple[str, Tier]]) -> list[tuple[str, Tier]]:
    """What introduces a list, a table or a block lasts as long as any of it does."""
    raised = list(pieces)
    below = None
    for index, (piece, tier) in reversed(list(enumerate(pieces))):
        if _LISTED.match(piece):
            below = max(tier, below or tier)
        if below is not None and (not _LISTED.match(piece) or _ends_in_colon(piece)):
            if _ends_in_colon(piece) or has_negation(piece) or len(piece) < _SHORT_LEAD_IN:
                raised[index] = (piece, max(tier, below))
            if not _LISTED.match(piece):
                below = None
    return raised


def _ends_in_colon(piece: str) -> bool:
    return piece.rstrip().rstrip("*_").endswith((":", "\uff1a"))


def _sentences(paragraph: str, tier: Tier) -> Iterator[tuple[str, Tier]]:
    # A line that starts in lower case continues a wrapped sentence.
    breaks = re.finditer(rf"(?:{SENTENCE_END.pattern})\s*|\n(?![a-z\s])", paragraph, re.M)
    for start, end in pairwise(sorted({0, len(paragraph), *(match.end() for match in breaks)})):
        sentence = paragraph[start:end]
        yield sentence, Tier.REQUIREMENT if has_requirement(sentence) else tier
