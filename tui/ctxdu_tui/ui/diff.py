"""The difference between an item and what is kept of it, in time linear in their length."""

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from itertools import takewhile

KEPT, REMOVED, ADDED = " ", "-", "+"


def diff_lines(before: str, after: str) -> Iterator[tuple[str, str]]:
    """Kept text is verbatim and in order, so one pass finds it."""
    old = before.rstrip("\n").split("\n")
    places = defaultdict(list)
    for index, line in enumerate(old):
        places[line].append(index)
    position = 0
    for line in after.rstrip("\n").split("\n") if after else ():
        later = places[line][bisect_left(places[line], position) :][:1]
        # A blank line or a bracket matches anywhere, so it counts only where it is expected.
        if later and (later[0] == position or any(map(str.isalnum, line))):
            yield from ((REMOVED, gone) for gone in old[position : later[0]])
            yield KEPT, line
            position = later[0] + 1
        elif (start := _line_cut_to(line, old, position)) is not None:
            yield from ((REMOVED, gone) for gone in old[position:start])
            shared = sum(takewhile(bool, map(str.__eq__, line, old[start])))
            if len(line) - shared > len(' …"},'):
                yield from ((ADDED, line), (REMOVED, old[start]))
            else:
                yield from ((KEPT, line), (REMOVED, old[start][shared:].lstrip()))
            position = start + 1
        elif line.strip():
            yield ADDED, line
    yield from ((REMOVED, gone) for gone in old[position:])


def _line_cut_to(line: str, old: list[str], position: int) -> int | None:
    start = line.partition("…")[0].removesuffix("[")[:24]
    if not any(map(str.isalnum, start)):
        return None
    nearby = range(position, min(len(old), position + 200))
    return next((index for index in nearby if old[index].startswith(start)), None)
