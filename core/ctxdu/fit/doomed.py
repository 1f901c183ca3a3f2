"""Finds the items that will be dropped however short the rest get, so that none is shortened first.

In a context many times its budget that is nearly all of them, and shortening is the slow part.
"""

from collections.abc import Callable, Sequence

from ctxdu.model import Renditions, Step

Drop = tuple[Step, Renditions]
"""A step that drops an item, and the texts that it empties: the item's, and its group's."""

# Items counted apart can weigh more than they do together, so the close calls are not made here.
_MARGIN = 2
_LEAST_MARGIN = 200  # Tokens.


def doomed(drops: Sequence[Drop], least_size: Callable[[str], int], limit: int) -> Sequence[Drop]:
    """The first of `drops`: those after which the rest, at their shortest, are still far over."""
    left = 0
    for number in reversed(range(len(drops))):
        _, changes = drops[number]
        left += sum(map(least_size, changes))
        if left > limit * _MARGIN + _LEAST_MARGIN:
            return drops[:number]
    return ()
