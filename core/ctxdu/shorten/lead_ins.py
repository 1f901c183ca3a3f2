"""Which other lines a line needs in order to mean what it meant."""

import re
from collections.abc import Sequence

from ctxdu.model.text import ends_in_colon
from ctxdu.shorten.text import fence_after

_BULLET = re.compile(r"\s*(?:[-*+•]|\d{1,3}[.)]) ")
_HEADING = re.compile(r"#{1,6} ")
_TABLE_RULE = re.compile(r"\s*+\|?[ :]*+---[-|+: ]*+$")
_WRAPPED = re.compile(r"(?:\b[A-Za-z']+,? ){5}[A-Za-z']+,?$")
_CONTINUATION = re.compile(r"\s*[a-z]+[ ,.]")
_END_OF_A_LINE = 80  # Characters, enough to hold six words.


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
