"""Markdown's structure: its lines, blocks and sections."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from ctxdu.shorten.text import (
    fence_after,
)

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_FRONT_MATTER = re.compile(r"---\n\w[\w-]*:.*?\n---$", re.S | re.M)
_TEXTS_REMEMBERED = 128  # Chosen: about as many documents and sections as one task draws on.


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


# One file is asked for its sections, its steps and its pieces in turn, and parsing is slow.
@lru_cache(maxsize=_TEXTS_REMEMBERED)
def blocks(text: str) -> tuple[Block, ...]:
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
    return tuple(found)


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
