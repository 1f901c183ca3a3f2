"""One quick pass over a huge log or table, which picks the rows that deserve a closer look.

Rating a row takes a hundred times as long as reading it, and few of a million can be kept.
"""

from collections import Counter
from collections.abc import Iterator, Sequence

from ctxdu.model.amounts import counted
from ctxdu.shorten import signals

_LEAST_QUOTA = 1 << 17  # Characters.
_CHARACTERS_PER_TOKEN = 16  # Several times the usual, so that there is plenty to choose from.
_ZEROED = bytes.maketrans(b"123456789abcdef", b"0" * 15)
_BEFORE, _AFTER = 4, 8  # Rows. What explains an error stands next to it.
_SAME_WORDING = 3  # After so many, one more of the same says little.
_SAMPLED_ROWS = 200
_MOST_STATES = 8
_MOST_SHAPES = 100_000
_STATED_WITHIN = 600  # Characters from the start of a row.
_LEAST_ROWS = 64  # A long row is shortened later, so it uses up no more than one part in so many.


def quota_for(room: int) -> int:
    """The characters to pick for `room` tokens: a power of two, so that like rooms share a pass."""
    return max(_LEAST_QUOTA, 1 << (room * _CHARACTERS_PER_TOKEN).bit_length())


def sifted_lines(text: str, quota: int) -> str:
    """About `quota` characters of lines, with a count in place of each run of the others."""
    lines = text.removesuffix("\n").split("\n")
    kept = []
    following = 0
    for index in [*picked_rows(lines, quota), len(lines)]:
        if index > following:
            kept.append(f"[… {counted(index - following, 'line')}]")
        kept += lines[index : index + 1]
        following = index + 1
    return "\n".join(kept)


def picked_rows(rows: Sequence[str], quota: int) -> list[int]:
    """The positions of both ends, the errors and the rarest rows. No row may hold a newline."""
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
    candidates = signals.possible_errors(rows) if len(times) > _MOST_SHAPES else range(len(rows))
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
        if seen[wording] <= _SAME_WORDING:
            index = firsts[shape]
            ranks.append((-signals.gravity(rows[index]), totals[wording], index))
    return [index for *_, index in sorted(ranks)]


def _usual_states(rows: Sequence[str]) -> list[str]:
    """Numbers that most rows share, such as "status=200": a row without one is of another shape."""
    sample = rows[:: len(rows) // _SAMPLED_ROWS + 1]
    starts = (row[:_STATED_WITHIN].split()[1:] for row in sample)
    words = Counter(word for start in starts for word in dict.fromkeys(start))
    usual = (word for word, times in words.most_common() if times * 2 > len(sample))
    return [f" {word}" for word in usual if any(map(str.isdigit, word))][:_MOST_STATES]
