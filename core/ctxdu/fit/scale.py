"""Weighs renditions: one item, one component, or the whole."""

import math
from collections import deque
from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from ctxdu.model.amounts import within
from ctxdu.model.context import Component, Context, Count, Item, Renditions, Tokenizer
from ctxdu.model.text import HUGE, sample_of

_STATES_REMEMBERED = 8  # Chosen: about as many as one fit weighs.

_FAR_OVER = 10  # Times the budget: far more than a sample can be wrong by.


class Weights(NamedTuple):
    total: int
    components: dict[str, int]
    """Each counted by itself, so they need not sum to the total."""

    def split(self, shares: Mapping[str, int] | None = None) -> dict[str, int]:
        """The size of each component, adjusted so that they sum to the total exactly."""
        own = within(self.total, list(self.components.values()))
        sizes = dict(zip(self.components, own, strict=True))
        caps = shares or {}
        present = [name for name, size in sizes.items() if size] or list(sizes)

        def room_left(name: str) -> float:
            return caps.get(name, math.inf) - sizes[name]

        # The joins between components belong to none. Each token goes where there is most room.
        for _ in range(self.total - sum(own)):
            sizes[max(present, key=room_left)] += 1
        return sizes


class Scale:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.items = {item.id: item for item in context.items()}
        self._count = context.tokenizer.count
        self._recent: deque[tuple[Renditions, int]] = deque(maxlen=_STATES_REMEMBERED)

    def item(self, item: Item, text: str) -> int:
        if item.size is None or not text:
            return self._count(text)
        if text == item.text:
            return item.size
        if item.size_of:
            return min(item.size, item.size_of(text))
        # Only the whole text was measured, so a part of it is sized in proportion.
        in_proportion = item.size * self._count(text) // max(1, self._count(item.text))
        return min(item.size, in_proportion)

    def total(self, renditions: Renditions) -> int:
        # Fitting weighs the same state several times, and comparing is far quicker than counting.
        for state, size in tuple(self._recent):
            if state == renditions:
                return size
        size = self._counted_whole(renditions)
        self._recent.appendleft((dict(renditions), size))
        return size

    def _counted_whole(self, renditions: Renditions) -> int:
        if self.context.frame is None:
            return self._count(self.context.assemble(renditions))
        parts = (self.item(self.items[id], text) for id, text in renditions.items() if text)
        return sum(parts) + self.context.frame(renditions)

    def component(self, component: Component, renditions: Renditions) -> int:
        own = renditions
        if len(component.items) < len(self.items):
            own = {i.id: renditions[i.id] for i in component.items if i.id in renditions}
        return self.total(own) if own else 0

    def sizes(self, renditions: Renditions) -> dict[str, int]:
        return {id: self.item(self.items[id], text) for id, text in renditions.items()}

    def weigh(self, renditions: Renditions) -> Weights:
        components = {c.name: self.component(c, renditions) for c in self.context.components}
        return Weights(total=self.total(renditions), components=components)


def with_sampled_count(context: Context, budget: int | None) -> Context:
    """If it is one huge text far over the budget, its size becomes an estimate, and says so.

    Whatever could fit is still counted whole.
    """
    items = list(context.items())
    if budget is None or context.is_window or len(items) != 1:
        return context
    if _estimate(items[0].text, context.tokenizer.count) <= _FAR_OVER * budget:
        return context
    return replace(context, tokenizer=_sampling(context.tokenizer, budget))


def _estimate(text: str, count: Count) -> int:
    """0 for a text that is quick to count."""
    if len(text) <= HUGE:
        return 0
    sample = sample_of(text)
    return count(sample) * len(text) // len(sample)


@lru_cache(16)  # Ladders are kept by their counting function.
def _sampling(tokenizer: Tokenizer, budget: int) -> Tokenizer:
    def count(text: str) -> int:
        estimate = _estimate(text, tokenizer.count)
        return estimate if estimate > _FAR_OVER * budget else tokenizer.count(text)

    return replace(tokenizer, count=count, exact=False)
