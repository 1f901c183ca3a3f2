"""Weighs renditions: one item, one component, or the whole."""

import math
from collections.abc import Mapping

from ctxdu.model import Component, Context, Item, Renditions
from ctxdu.model.amounts import within


class Scale:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.items = {item.id: item for item in context.items()}
        self._count = context.tokenizer.count

    def item(self, item: Item, text: str) -> int:
        if item.size is None or not text:
            return self._count(text)
        if text == item.text:
            return item.size
        # Only the whole text was measured, so a part of it is sized in proportion.
        in_proportion = item.size * self._count(text) // max(1, self._count(item.text))
        return min(item.size, in_proportion)

    def total(self, renditions: Renditions) -> int:
        if self.context.frame is None:
            return self._count(self.context.assemble(renditions))
        parts = (self.item(self.items[id], text) for id, text in renditions.items())
        return sum(parts) + self.context.frame(renditions)

    def component(self, component: Component, renditions: Renditions) -> int:
        own = renditions
        if len(self.context.components) > 1:
            own = {i.id: renditions[i.id] for i in component.items if i.id in renditions}
        return self.total(own) if own else 0

    def split(
        self, renditions: Renditions, shares: Mapping[str, int] | None = None
    ) -> dict[str, int]:
        """The size of each component, adjusted so that they sum to the total exactly."""
        components = self.context.components
        total = self.total(renditions)
        own = within(total, [self.component(component, renditions) for component in components])
        sizes = {component.name: size for component, size in zip(components, own, strict=True)}
        caps = shares or {}
        present = [name for name, size in sizes.items() if size] or list(sizes)

        def room_left(name: str) -> float:
            return caps.get(name, math.inf) - sizes[name]

        # The joins between components belong to none. Each token goes where there is most room.
        for _ in range(total - sum(own)):
            sizes[max(present, key=room_left)] += 1
        return sizes
