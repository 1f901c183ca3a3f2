"""Finds the few rows that differ from the many: by a rare value or shape, or a number far out."""

import re
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator, Sequence

from ctxdu.text import signs

LEAST_ALIKE = 8  # With fewer rows there is no "usual" to differ from.
_RARE = 0.03  # The most that odd rows can be of all rows, beyond a single one.
_COMMON = 0.25  # A column of states, unlike one of names or times, has a value this common.
_MOST_STATES = 8
_FAR_OUT = 5  # Times the size of nearly all the other numbers.
_NEARLY_ALL = 0.8  # Of the lines. If so many are alike, the others stand out.
_QUANTITY = re.compile(r"(?:\w+[=:])?\(?(\d{1,15}(?:\.\d+)?)[a-zA-Z%]{0,3}[,)]?")
_DIGITS = re.compile(r"\d+")

_LEAST_QUOTA = 1 << 17  # Characters.
_CHARACTERS_PER_TOKEN = 16  # Several times the usual, so that there is plenty to choose from.
_ZEROED = bytes.maketrans(b"123456789abcdef", b"0" * 15)
_BEFORE, _AFTER = 4, 8  # Rows. What explains an error stands next to it.
SAME_WORDING = 3  # After so many, one more of the same says little.
_SAMPLED_ROWS = 200
_MOST_SHAPES = 100_000
_STATED_WITHIN = 600  # Characters from the start of a row.
_LEAST_ROWS = 64  # A long row is shortened later, so it uses up no more than one part in so many.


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


def quota_for(room: int) -> int:
    """The characters to pick for `room` tokens: a power of two, so that like rooms share a pass."""
    return max(_LEAST_QUOTA, 1 << (room * _CHARACTERS_PER_TOKEN).bit_length())


def picked_rows(rows: Sequence[str], quota: int) -> list[int]:
    """The positions of both ends, the errors and the rarest rows. No row may hold a newline.

    This is the quick pass over a huge log or table. Rating a row takes a hundred times as long as
    reading it, and few of a million can be kept.
    """
    if len(rows) <= _LEAST_ROWS:
        return list(range(len(rows)))
    picked: set[int] = set()

    def pick(positions: Iterator[int], characters: int) -> None:
        for index in positions:
            if characters <= 0:
                return
            if 0 <= index < len(rows) and index not in picked:
                picked.add(index)
                characters -= min(len(rows[index]) + 1, quota // _LEAST_ROWS)

    around = (range(index - _BEFORE, index + _AFTER + 1) for index in _unusual_first(rows))
    pick((index for neighbours in around for index in neighbours), quota // 2)
    pick(iter(range(len(rows))), quota // 3)
    pick(reversed(range(len(rows))), quota // 6)
    return sorted(picked)


def _unusual_first(rows: Sequence[str]) -> list[int]:
    """One row of each shape. Rows have the same shape if they differ only in numbers and ids."""
    zeroed = "\n".join(rows).encode("utf-8", "replace").translate(_ZEROED).split(b"\n")
    has_states = ([state in row for row in rows] for state in _usual_states(rows))
    shapes = list(zip(zeroed, *has_states, strict=True))
    times = Counter(shapes)
    # Among very many shapes rarity says nothing, so only errors are looked for.
    candidates = signs.possible_errors(rows) if len(times) > _MOST_SHAPES else range(len(rows))
    firsts = {shapes[index]: index for index in reversed(candidates)}

    # A wording is a shape whatever the length of its numbers.
    wordings = {shape: (shape[0].replace(b"0", b""), *shape[1:]) for shape in firsts}
    totals: Counter[object] = Counter()
    for shape, wording in wordings.items():
        totals[wording] += times[shape]
    seen: Counter[object] = Counter()
    ranks = []
    for shape in sorted(firsts, key=lambda shape: (times[shape], firsts[shape])):
        wording = wordings[shape]
        seen[wording] += 1
        if seen[wording] <= SAME_WORDING:
            index = firsts[shape]
            ranks.append((-signs.gravity(rows[index]), totals[wording], index))
    return [index for *_, index in sorted(ranks)]


def _usual_states(rows: Sequence[str]) -> list[str]:
    """Numbers that most rows share, such as "status=200": a row without one is of another shape."""
    sample = rows[:: len(rows) // _SAMPLED_ROWS + 1]
    starts = (row[:_STATED_WITHIN].split()[1:] for row in sample)
    words = Counter(word for start in starts for word in dict.fromkeys(start))
    usual = (word for word, times in words.most_common() if times * 2 > len(sample))
    return [f" {word}" for word in usual if any(map(str.isdigit, word))][:_MOST_STATES]
