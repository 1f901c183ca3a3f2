"""Markdown's structure: its lines, fences, blocks and sections, and which lines belong together."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import pairwise
from typing import TYPE_CHECKING

from ctxdu.text.sentences import ends_in_colon

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

# A fence may stand in a quote or open a list item.
FENCE = re.compile(r"((?:[ \t>]|(?:[-*+]|\d{1,9}[.)])(?=[ \t]))*)(`{3,}(?!.*`)|~{3,})(.*)")
_BULLET = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)]) ")
_HEADING = re.compile(r"#{1,6} ")
_TABLE_RULE = re.compile(r"\s*+\|?[ :]*+---[-|+: ]*+$")
_WRAPPED = re.compile(r"(?:\b[A-Za-z']+,? ){5}[A-Za-z']+,?$")
_CONTINUATION = re.compile(r"\s*[a-z]+[ ,.]")
_END_OF_A_LINE = 80  # Characters, enough to hold six words.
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


def open_fence(text: str) -> str | None:
    """The line that would close the code fence left open at the end of `text`, if one is."""
    fence = None
    if "```" in text or "~~~" in text:
        for line in text.split("\n"):
            fence = fence_after(line, fence)
    return fence


def fence_after(line: str, fence: str | None) -> str | None:
    """The closing line that is due after `line`, given the one that was due before it."""
    if fence and ">" in fence and not line.lstrip().startswith(">"):
        fence = None  # It ended with its quote.
    match = FENCE.match(line) if "```" in line or "~~~" in line else None
    if match is None:
        return fence
    prefix, marks, info = match.groups()
    if fence is None:
        return re.sub(r"[^>\t]", " ", prefix) + marks
    is_bare = not info.strip() and prefix.split() == fence.rstrip("`~").split()
    return None if is_bare and marks.startswith(fence.lstrip(" \t>")) else fence


def fenced(text: str, language: str = "") -> str:
    """`text` in a fence that nothing inside it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("```+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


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
            found.append(Block(kind, start, end, int(token.tag[1]), tokens[index + 1].content))
        elif kind != "heading":
            # The parser counts an item's own list as a level.
            depth = token.level - 1 if kind == "list_item" else token.level
            found.append(Block(kind, start, end, depth))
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


def lead_ins(lines: Sequence[str]) -> list[list[int]]:
    """For each line: its list's lead-in, its table's header, its fence, its sentence's rest."""
    needs: list[list[int]] = [[] for _ in lines]
    _link_outline(lines, needs)
    _link_tables(lines, needs)
    _link_fences(lines, needs)
    for index in range(1, len(lines)):
        is_continued = _CONTINUATION.match(lines[index])
        if is_continued and _WRAPPED.search(lines[index - 1][-_END_OF_A_LINE:]):
            needs[index].append(index - 1)
            needs[index - 1].append(index)
    return needs


def _link_outline(lines: Sequence[str], needs: list[list[int]]) -> None:
    """A list item needs the line that it hangs from, and any line needs its heading."""
    headings: list[int] = []
    outer: list[tuple[float, int]] = []
    for index, line in enumerate(lines):
        if not line.strip():
            continue
        if _HEADING.match(line):
            while headings and _level(lines[headings[-1]]) >= _level(line):
                headings.pop()
            needs[index] += headings[-1:]
            headings.append(index)
            outer.clear()
            continue
        is_bullet = _BULLET.match(line) is not None
        depth: float = len(line) - len(line.lstrip())
        if is_bullet:
            depth += 0.5  # A list hangs from the line before it, even at the same indentation.
        while outer and outer[-1][0] >= depth:
            outer.pop()
        if outer and (is_bullet or _introduces(lines[outer[-1][1]])):
            needs[index].append(outer[-1][1])
        else:
            needs[index] += headings[-1:]
        outer.append((depth, index))


def _level(heading: str) -> int:
    return heading.index(" ")


def _introduces(line: str) -> bool:
    return ends_in_colon(line) or _BULLET.match(line) is not None


def _link_tables(lines: Sequence[str], needs: list[list[int]]) -> None:
    header: list[int] = []
    for index, line in enumerate(lines):
        if "|" not in line and not _TABLE_RULE.match(line):
            header = []
        elif header:
            needs[index] += header
        elif index and "|" in lines[index - 1] and _TABLE_RULE.match(line):
            header = [index - 1, index]


def _link_fences(lines: Sequence[str], needs: list[list[int]]) -> None:
    fence = None
    start = 0
    for index, line in enumerate(lines):
        was_open = fence is not None
        fence = fence_after(line, fence)
        if was_open:
            needs[index].append(start)
            if fence is None:
                needs[start].append(index)
        elif fence:
            start = index
