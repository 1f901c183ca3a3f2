"""Finds the few rows that differ from the many: by a rare value, or by a number far out."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

LEAST_ALIKE = 8  # With fewer rows there is no "usual" to differ from.
_RARE = 0.03  # The most that odd rows can be of all rows, beyond a single one.
_COMMON = 0.25  # A column of states, unlike one of names or times, has a value this common.
_MOST_STATES = 8
_FAR_OUT = 5  # Times the size of nearly all the other numbers.
_NEARLY_ALL = 0.8  # Of the lines. If so many are alike, the others stand out.
_QUANTITY = re.compile(r"(?:\w+[=:])?\(?(\d{1,15}(?:\.\d+)?)[a-zA-Z%]{0,3}[,)]?")
_DIGITS = re.compile(r"\d+")


def odd_in_column(values: Sequence[Hashable]) -> list[int]:
    """The positions of the values that stand out."""
    if len(values) < LEAST_ALIKE:
        return []
    counts = Counter(values)
    few = max(1, int(len(values) * _RARE))
    if len(counts) <= _MOST_STATES and max(counts.values()) >= len(values) * _COMMON:
        rare = {value for value, times in counts.items() if times <= few}
        if len(rare) <= max(few, len(values) // LEAST_ALIKE):
            return [index for index, value in enumerate(values) if value in rare]
    return list(_far_out(values, few))


def _far_out(values: Sequence[Hashable], few: int) -> Iterator[int]:
    sizes = []
    for value in values:
        match = _QUANTITY.fullmatch(str(value))
        if match is None:
            return
        sizes.append(float(match[1]))
    usual = sorted(sizes)[-few - 1]
    yield from (index for index, size in enumerate(sizes) if size > usual * _FAR_OUT > 0)


def alike_and_odd(lines: Sequence[str]) -> tuple[set[int], set[int]]:
    """The positions of the lines that follow a pattern, and of those that break it."""
    rows = [line.split() for line in lines]
    by_width: dict[int, list[int]] = defaultdict(list)
    for index, row in enumerate(rows):
        if row:
            by_width[len(row)].append(index)
    alike: set[int] = set()
    odd: set[int] = set()
    for group in by_width.values():
        if len(group) < LEAST_ALIKE:
            continue
        columns = list(zip(*(rows[index] for index in group), strict=True))
        if any(map(_has_a_pattern, columns)):
            alike.update(group)
            odd.update(group[at] for column in columns for at in _odd_words(column))
    filled = {index for group in by_width.values() for index in group}
    if len(alike) >= len(filled) * _NEARLY_ALL:
        odd |= filled - alike
    return alike - odd, odd


def _odd_words(column: Sequence[str]) -> list[int]:
    return odd_in_column(column) or odd_in_column(_without_digits(column))


def _has_a_pattern(column: Sequence[str]) -> bool:
    word, times = Counter(_without_digits(column)).most_common(1)[0]
    return times * 2 >= len(column) and any(map(str.isalnum, word))


def _without_digits(column: Sequence[str]) -> list[str]:
    return _DIGITS.sub("0", "\n".join(column)).split("\n")
