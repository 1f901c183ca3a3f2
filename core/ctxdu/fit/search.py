"""Finds the fewest cuts that reach a limit. Sums of item sizes guess, and the whole is verified."""

from bisect import bisect_left
from collections.abc import Callable, Iterator, Sequence

from ctxdu.model.context import Item, Renditions, Step

Size = Callable[[Renditions], int]
PossibleCut = tuple[Step, Item, Renditions, int]
"""A step, its item, the texts that it changes, and what those items save by it."""

# A sum is usually right at once or after a correction. If it keeps missing, halving is surer.
_GUESSES_BY_SUM = 6

Drop = tuple[Step, Renditions]
"""A step that drops an item, and the texts that it empties: the item's, and its group's."""

# Items counted apart can weigh more than they do together, so the close calls are not made here.
_MARGIN = 2
_LEAST_MARGIN = 200  # Tokens.


class CutSequence:
    """The possible cuts in rank order. Each is worked out only when the search reaches it."""

    def __init__(self, cuts: Iterator[PossibleCut]) -> None:
        self._upcoming = cuts
        self.known: list[PossibleCut] = []
        self.saved = [0]
        """What the first cuts save together, by their number."""

    def number_to_save(self, tokens: int) -> int:
        """The fewest cuts that save this much by the sum, or all that there are."""
        saved = self.saved[-1]
        if saved < tokens:
            for cut in self._upcoming:
                saved += cut[-1]
                self.known.append(cut)
                self.saved.append(saved)
                if saved >= tokens:
                    break
        return min(bisect_left(self.saved, tokens), len(self.known))

    def applied(self, renditions: Renditions, start: int, stop: int) -> dict[str, str]:
        result = dict(renditions)
        for _, _, changes, _ in self.known[start:stop]:
            result.update(changes)
        return result


def fewest_cuts(
    cuts: CutSequence, renditions: Renditions, size: Size, limit: int, excess: int
) -> int | None:
    """How many cuts bring `size` within `limit`, when one fewer does not. None if none do."""
    too_few = 0
    enough: int | None = None
    number = 0
    guesses = 0
    while enough != too_few + 1:
        guesses += 1
        wanted = cuts.saved[number] + excess
        if enough is None:
            if guesses > _GUESSES_BY_SUM:
                wanted *= 2
            number = cuts.number_to_save(wanted)
            if number == too_few:
                return None
        elif guesses > _GUESSES_BY_SUM:
            number = (too_few + enough) // 2
        else:
            number = max(too_few + 1, min(cuts.number_to_save(wanted), enough - 1))
        trial = cuts.applied(renditions, too_few, number)
        excess = size(trial) - limit
        if excess <= 0:
            enough = number
        else:
            too_few = number
            renditions = trial
    return enough


def doomed(drops: Sequence[Drop], least_size: Callable[[str], int], limit: int) -> Sequence[Drop]:
    """The first of `drops`: those after which the rest, at their shortest, are still far over."""
    left = 0
    for number in reversed(range(len(drops))):
        _, changes = drops[number]
        left += sum(map(least_size, changes))
        if left > limit * _MARGIN + _LEAST_MARGIN:
            return drops[:number]
    return ()
