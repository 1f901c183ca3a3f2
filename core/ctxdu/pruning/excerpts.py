"""The lines of a text that matter most, in their order, with a count of the rest."""

import re
from collections.abc import Collection, Iterator
from functools import cached_property, lru_cache
from itertools import accumulate, groupby, pairwise

from ctxdu.model.amounts import counted
from ctxdu.model.context import Count
from ctxdu.model.text import HUGE
from ctxdu.pruning.importance import COUNT_OF_LINES, Importance, rate_lines, rate_text, sifted
from ctxdu.pruning.prose import GAP, largest, shorten_middle, shorten_text
from ctxdu.text.markdown import lead_ins
from ctxdu.text.outliers import picked_rows, quota_for
from ctxdu.text.sentences import sentences_of

_KINDS = {
    Importance.PASSING: "passing",
    Importance.ROUTINE: "routine",
    Importance.SIMILAR: "similar",
}
_LEAST_RUN = 3  # Fewer lines are no longer than the count that would replace them.
_LEAST_PART = 12  # Tokens. With less room, a part of a line would say nothing.
_DIVISIBLE_LINE = 100  # Characters. A shorter line is kept whole or not at all.
_LINE_SHARE = 2  # A long line gets at most a half of the room.
_LONG_LINE = 400  # Characters. A longer line is shortened before it may crowd out others.
_LONGEST_SENTENCE = 10_000  # Characters.
_PIECE = re.compile(rf".{{1,{_LONG_LINE}}}(?: |$)|.{{{_LONG_LINE}}}")


class Excerpt:
    def __init__(self, text: str) -> None:
        self.lines = text.removesuffix("\n").split("\n")
        self.ratings = rate_text(text)
        self._earlier_counts = [COUNT_OF_LINES.match(line) for line in self.lines]

    def without_routine(self) -> str:
        kept: dict[int, str] = {}
        for is_routine, indices in groupby(range(len(self.lines)), self._is_routine):
            run = {index: self.lines[index] for index in indices}
            if not is_routine or len(run) < _LEAST_RUN:
                kept |= run
        return self._render(kept)

    def only(self, least: Importance) -> str:
        """The lines that are worth at least so much, and a count of the rest. Empty if none is."""
        kept = {at: line for at, line in enumerate(self.lines) if self.ratings[at] >= least}
        return self._render(kept) if kept else ""

    def within(self, room: int, count: Count) -> str:
        """Empty if nothing fits."""
        lines = self._with_long_lines_shortened(room, count)
        order, ends = self._order

        def first(groups: int) -> dict[int, str]:
            return {index: lines[index] for index in order[: ends[groups]]}

        def fits(groups: int) -> bool:
            return count(self._render(first(groups))) <= room

        groups = largest(len(ends) - 1, fits, guess=room // 16)
        kept = first(groups)
        text = self._render(kept)
        spare = room - count(text)
        if groups + 1 < len(ends) and (not groups or spare >= _LEAST_PART):
            group = sorted(order[ends[groups] : ends[groups + 1]])
            if not groups:
                return self._best_alone(group, room, count)
            text = self._with_part_of({at: lines[at] for at in group}, kept, room, count) or text
        return text if count(text) <= room else ""

    def _with_part_of(
        self, group: dict[int, str], kept: dict[int, str], room: int, count: Count
    ) -> str:
        """Uses the room that is left on the next group, with its long line shortened."""
        longest = max(group, key=lambda index: len(group[index]))
        if len(group[longest]) < _DIVISIBLE_LINE:
            return ""
        spare = room - count(self._render(kept | group | {longest: GAP}))
        part = _shorten_line(group[longest], spare, count)
        text = self._render(kept | group | {longest: part})
        return text if len(part) > len(GAP) and count(text) <= room else ""

    def _best_alone(self, group: list[int], room: int, count: Count) -> str:
        """With no room for a count on each side, one count of all the rest will do."""
        best = "\n".join(self.lines[index] for index in group)
        others = self._totals[-1] - len(group)
        if not others:
            return _shorten_line(best, room, count)
        rest = f"\n[… {counted(others, 'line')}]"
        if count(best + rest) <= room:
            return best + rest
        if room - count(rest) >= 2 * _LEAST_PART:
            text = _shorten_line(best, room - count(rest) - 1, count) + rest
            if count(text) <= room:
                return text
        return _shorten_line(f"{best} {GAP}" if len(group) == 1 else f"{best}\n{GAP}", room, count)

    def _with_long_lines_shortened(self, room: int, count: Count) -> list[str]:
        lines = list(self.lines)
        share = max(room // _LINE_SHARE, _LEAST_PART)
        # No more lines than tokens can be kept, so the others need no work.
        for index in self._order[0][: room // _LEAST_PART + 1]:
            if len(lines[index]) > _LONG_LINE and len(lines) > 2 * _LINE_SHARE:
                lines[index] = _shorten_line(lines[index], share, count)
        return lines

    def _is_routine(self, index: int) -> bool:
        earlier = self._earlier_counts[index]
        return self.ratings[index] <= Importance.ROUTINE or bool(earlier and earlier[2])

    @cached_property
    def _order(self) -> tuple[list[int], list[int]]:
        """The lines, best first, and where each group that must stay together ends."""
        needs = lead_ins(self.lines)
        last = len(self.lines) - 1

        def priority(index: int) -> tuple[int, int]:
            # Among equals, two lines from the start for each one from the end.
            return -self.ratings[index], min(index, 2 * (last - index) + 1)

        taken: dict[int, None] = {}
        ends = [0]
        for index in sorted(range(last + 1), key=priority):
            if index in taken or self._earlier_counts[index] or not self.lines[index].strip():
                continue
            pending = [index]
            while pending:
                if (needed := pending.pop()) not in taken:
                    taken[needed] = None
                    pending += needs[needed]
            ends.append(len(taken))
        return list(taken), ends

    @cached_property
    def _totals(self) -> list[int]:
        """How many lines of the original come before each line. A count stands for many."""
        sizes = (int(m[1].replace(",", "")) if m else 1 for m in self._earlier_counts)
        return list(accumulate(sizes, initial=0))

    @cached_property
    def _kinds(self) -> list[str | None]:
        """What a count would call each line. A blank line goes with any others."""
        kinds: list[str | None] = []
        for line, rating, earlier in zip(
            self.lines, self.ratings, self._earlier_counts, strict=True
        ):
            if earlier:
                kinds.append(earlier[2] or "")
            else:
                kinds.append(_KINDS.get(rating, "") if line.strip() else None)
        return kinds

    def _render(self, kept: dict[int, str]) -> str:
        parts: list[str] = []
        for before, index in pairwise([-1, *sorted(kept), len(self.lines)]):
            if index > before + 1:
                parts += self._gap(before + 1, index)
            if index in kept:
                parts.append(kept[index])
        return "\n".join(parts)

    def _gap(self, start: int, end: int) -> list[str]:
        kinds = set(self._kinds[start:end]) - {None}
        if not kinds:
            return self.lines[start:end]
        if kinds == {"passing", "routine"}:
            kinds = {"routine"}
        kind = kinds.pop() if len(kinds) == 1 else ""
        number = self._totals[end] - self._totals[start]
        return [f"[… {counted(number, f'{kind} line'.strip())}]"]


def excerpt_of(text: str, room: int = 0) -> Excerpt:
    """`room` is the most that will be kept of it."""
    return _excerpt(sifted(text, room))


_excerpt = lru_cache(256)(Excerpt)  # Fitting shortens one text to many sizes.


def shorten_lines(text: str, room: int, count: Count) -> str:
    """The lines that matter most, within `room`. Empty if nothing fits."""
    return excerpt_of(text, room).within(room, count)


def _shorten_line(line: str, room: int, count: Count) -> str:
    """A paragraph keeps the sentences that are worth most; other lines keep their ends."""
    if not line or count(line) <= room:
        return line
    if "\n" in line:
        return shorten_text(line, room, count)
    sentences = _sifted_sentences(line, quota_for(room)) if len(line) > HUGE else sentences_of(line)
    ratings = rate_lines([sentence.strip() for sentence in sentences])
    if max(ratings) < Importance.ODD and len(line) < _LONG_LINE:
        return shorten_text(line, room, count)
    if max(ratings) < Importance.ODD:
        return shorten_middle(line, room, count, separator=" ")
    order = sorted(range(len(sentences)), key=lambda index: -ratings[index])

    def first(number: int) -> str:
        return "".join(_with_gaps(sentences, set(order[:number]))).rstrip()

    if number := largest(len(order), lambda n: count(first(n)) <= room):
        return first(number)
    return shorten_text(first(1), room, count)


@lru_cache(4)  # Fitting shortens one line to many sizes.
def _sifted_sentences(line: str, quota: int) -> list[str]:
    pieces = [piece for sentence in sentences_of(line) for piece in _pieces_of(sentence)]
    return list(_with_gaps(pieces, set(picked_rows(pieces, quota))))


def _pieces_of(sentence: str) -> list[str]:
    """What runs on for pages is data and no sentence, so it may be cut between words."""
    return _PIECE.findall(sentence) if len(sentence) > _LONGEST_SENTENCE else [sentence]


def _with_gaps(sentences: list[str], kept: Collection[int]) -> Iterator[str]:
    last = ""
    for index, sentence in enumerate(sentences):
        if index in kept:
            last = sentence.removeprefix(f"{GAP} ") if last.endswith(f"{GAP} ") else sentence
            yield last
        elif not last.endswith(f"{GAP} "):
            last = f"{GAP} "
            yield last
