"""The difference between an item and what is kept of it, in time linear in their length."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from os.path import commonprefix

KEPT = " "
REMOVED = "-"
ADDED = "+"

_LONGEST_CUT_MARKER = len(' …"},')
_CHARACTERS_COMPARED = 24  # Enough to tell one line from its neighbours.
_LINES_SEARCHED = 200  # A bound keeps the time linear.


def diff_lines(before: str, after: str) -> Iterator[tuple[str, str]]:
    """A sign and a text for each line. Kept text is verbatim and in order, so one pass finds it."""
    old = before.rstrip("\n").split("\n")
    new = after.rstrip("\n").split("\n") if after else []
    occurrences = defaultdict(list)
    for index, line in enumerate(old):
        occurrences[line].append(index)
    position = 0
    for line in new:
        source = _same_line(line, occurrences[line], position)
        if source is None:
            source = _line_cut_to(line, old, position)
        if source is not None:
            yield from ((REMOVED, gone) for gone in old[position:source])
            yield from _compared(old[source], line)
            position = source + 1
        elif line.strip():
            yield ADDED, line
    yield from ((REMOVED, gone) for gone in old[position:])


def _same_line(line: str, occurrences: list[int], position: int) -> int | None:
    passed = bisect_left(occurrences, position)
    if passed == len(occurrences):
        return None
    found = occurrences[passed]
    # A blank line or a bracket matches anywhere, so it counts only where it is expected.
    return found if found == position or _has_words(line) else None


def _line_cut_to(line: str, old: list[str], position: int) -> int | None:
    start = line.partition("…")[0].removesuffix("[")[:_CHARACTERS_COMPARED]
    if not _has_words(start):
        return None
    nearby = range(position, min(len(old), position + _LINES_SEARCHED))
    return next((index for index in nearby if old[index].startswith(start)), None)


def _compared(old: str, new: str) -> list[tuple[str, str]]:
    if old == new:
        return [(KEPT, new)]
    shared = len(commonprefix([old, new]))  # noqa: RUF071 - these are not paths
    is_rewritten = len(new) - shared > _LONGEST_CUT_MARKER
    if is_rewritten:
        return [(ADDED, new), (REMOVED, old)]
    return [(KEPT, new), (REMOVED, old[shared:].lstrip())]


def _has_words(text: str) -> bool:
    return any(character.isalnum() for character in text)
