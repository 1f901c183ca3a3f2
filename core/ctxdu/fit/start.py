"""Where fitting starts: all that depends only on the context and the verbosity."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from ctxdu.fit.scale import Scale, Weights
from ctxdu.fit.search import PossibleCut
from ctxdu.model import Context, Item, Level, Step


class Start:
    """Kept with its context, so that fitting again after a pin repeats none of this work."""

    def __init__(self, context: Context, level: Level) -> None:
        self.scale = Scale(context)
        self.whole = {item.id: item.text for item in context.items()}
        self.renditions = dict(self.whole)
        self.reasons: dict[str, str] = {}
        self.groups: dict[str, list[Item]] = defaultdict(list)
        self.cuts: dict[tuple[str, int], Iterator[PossibleCut]] = {}
        """The possible cuts of a run of items, by its first id and its length."""
        self._level = level
        self._count = context.tokenizer.count
        for item in context.items():
            if item.group is not None:
                self.groups[item.group].append(item)
            top = item.ladder_at(level, self._count).top
            if top != item.text and (not top or self._is_smaller(item, top)):
                self.renditions[item.id] = top
                self.reasons[item.id] = f"{level.value} verbosity" if level else ""
        self.whole_sizes = self.scale.sizes(self.whole)
        self.sizes = self.scale.sizes(self.renditions)
        self.whole_weights = self.scale.weigh(self.whole)

    @cached_property
    def weights(self) -> Weights:
        if self.renditions == self.whole:
            return self.whole_weights
        return self.scale.weigh(self.renditions)

    @cached_property
    def steps(self) -> list[tuple[Step, Item]]:
        """Every step of every item, in the order in which they are taken."""
        steps = [(step, item) for item in self.scale.items.values() for step in self.steps_of(item)]
        return sorted(steps, key=lambda pair: pair[0].rank)

    @cached_property
    def drops(self) -> list[tuple[Step, Item]]:
        return [(step, item) for step, item in self.steps if step.shorten is None]

    def steps_of(self, item: Item) -> tuple[Step, ...]:
        return item.ladder_at(self._level, self._count).steps

    def _is_smaller(self, item: Item, text: str) -> bool:
        return self.scale.item(item, text) < self.scale.item(item, item.text)


def start_of(context: Context, level: Level) -> Start:
    if level not in context.starts:
        context.starts[level] = Start(context, level)
    start: Start = context.starts[level]
    return start
