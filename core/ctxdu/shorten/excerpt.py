"""The lines of a text that are worth most, in their order, with a count of the rest."""

from functools import cached_property, lru_cache
from itertools import accumulate, pairwise

from ctxdu.model import Count
from ctxdu.model.amounts import counted
from ctxdu.model.text import HUGE
from ctxdu.shorten.lead_ins import lead_ins
from ctxdu.shorten.line_worth import COUNT_OF_LINES, LineWorth, rate
from ctxdu.shorten.long_line import LONG_LINE, shorten_line
from ctxdu.shorten.sifting import quota_for, sifted_lines
from ctxdu.shorten.text import GAP, largest

_KINDS = {LineWorth.PASSING: "passing", LineWorth.ROUTINE: "routine", LineWorth.SIMILAR: "similar"}
_LEAST_RUN = 3  # Fewer lines are no longer than the count that would replace them.
_LEAST_PART = 12  # Tokens. With less room, a part of a line would say nothing.
_DIVISIBLE_LINE = 100  # Characters. A shorter line is kept whole or not at all.
_LINE_SHARE = 2  # A long line gets at most a half of the room.


class Excerpt:
    def __init__(self, text: str) -> None:
        self.lines = text.removesuffix("\n").split("\n")
        self.worths = rate(self.lines)
        self._earlier_counts = [COUNT_OF_LINES.match(line) for line in self.lines]

    def without_routine(self) -> str:
        kept: dict[int, str] = {}
        run: dict[int, str] = {}
        for index, line in enumerate([*self.lines, ""]):
            if index < len(self.lines) and self._is_routine(index):
                run[index] = line
                continue
            if len(run) < _LEAST_RUN:
                kept |= run
            run = {}
            kept[index] = line
        del kept[len(self.lines)]
        return self._render(kept)

    def only(self, least: LineWorth) -> str:
        """The lines that are worth at least so much, and a count of the rest. Empty if none is."""
        kept = {at: line for at, line in enumerate(self.lines) if self.worths[at] >= least}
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
        part = shorten_line(group[longest], spare, count)
        text = self._render(kept | group | {longest: part})
        return text if len(part) > len(GAP) and count(text) <= room else ""

    def _best_alone(self, group: list[int], room: int, count: Count) -> str:
        """With no room for a count on each side, one count of all the rest will do."""
        best = "\n".join(self.lines[index] for index in group)
        others = self._totals[-1] - len(group)
        if not others:
            return shorten_line(best, room, count)
        rest = f"\n[… {counted(others, 'line')}]"
        if count(best + rest) <= room:
            return best + rest
        if room - count(rest) >= 2 * _LEAST_PART:
            text = shorten_line(best, room - count(rest) - 1, count) + rest
            if count(text) <= room:
                return text
        return shorten_line(f"{best} {GAP}" if len(group) == 1 else f"{best}\n{GAP}", room, count)

    def _with_long_lines_shortened(self, room: int, count: Count) -> list[str]:
        lines = list(self.lines)
        share = max(room // _LINE_SHARE, _LEAST_PART)
        # No more lines than tokens can be kept, so the others need no work.
        for index in self._order[0][: room // _LEAST_PART + 1]:
            if len(lines[index]) > LONG_LINE and len(lines) > 2 * _LINE_SHARE:
                lines[index] = shorten_line(lines[index], share, count)
        return lines

    def _is_routine(self, index: int) -> bool:
        earlier = self._earlier_counts[index]
        return self.worths[index] <= LineWorth.ROUTINE or bool(earlier and earlier[2])

    @cached_property
    def _order(self) -> tuple[list[int], list[int]]:
        """The lines, best first, and where each group that must stay together ends."""
        needs = lead_ins(self.lines)
        last = len(self.lines) - 1

        def priority(index: int) -> tuple[int, int]:
            # Among equals, two lines from the start for each one from the end.
            return -self.worths[index], min(index, 2 * (last - index) + 1)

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
        for line, worth, earlier in zip(self.lines, self.worths, self._earlier_counts, strict=True):
            if earlier:
                kinds.append(earlier[2] or "")
            else:
                kinds.append(_KINDS.get(worth, "") if line.strip() else None)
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
    """A huge text is first sifted down to several times `room`, the most that will be kept."""
    return _excerpt(text, quota_for(room) if len(text) > HUGE else len(text))


@lru_cache(256)  # Fitting shortens one text to many sizes.
def _excerpt(text: str, quota: int) -> Excerpt:
    return Excerpt(sifted_lines(text, quota) if len(text) > quota else text)
