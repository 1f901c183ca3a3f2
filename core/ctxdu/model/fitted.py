"""What `fit` returns: the text, and figures that add up."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from ctxdu.model.context import Basis, Choices, Context, Item, Level, Renditions
from ctxdu.model.text import well_formed

Action = Literal["keep", "shorten", "drop"]


class FittedItem(NamedTuple):
    item: Item
    text: str
    """What is kept."""
    tokens: int
    requested: int
    fitted: int
    basis: Basis
    action: Action
    reason: str = ""
    pinned: bool = False
    is_frame: bool = False
    """The row for headers and joins, which the user can neither pin nor drop."""

    @property
    def saving(self) -> int:
        return self.tokens - self.fitted


@dataclass(frozen=True)
class FittedComponent:
    name: str
    budget: int | None
    used: int
    requested: int
    fitted: int
    items: tuple[FittedItem, ...]

    @property
    def excess(self) -> int:
        """How much must be cut to meet its share."""
        return 0 if self.budget is None else max(0, self.requested - self.budget)


@dataclass(frozen=True)
class Fit:
    context: Context
    choices: Choices
    verbosity: Level
    budget: int | None
    components: tuple[FittedComponent, ...]
    renditions: Renditions

    @cached_property
    def text(self) -> str:
        return well_formed(self.context.assemble(self.renditions))

    @property
    def used(self) -> int:
        return sum(component.used for component in self.components)

    @property
    def requested(self) -> int:
        return sum(component.requested for component in self.components)

    @property
    def fitted(self) -> int:
        return sum(component.fitted for component in self.components)

    @property
    def excess(self) -> int:
        """How much must be cut to meet the total."""
        return 0 if self.budget is None else max(0, self.requested - self.budget)

    @property
    def shortfall(self) -> int:
        """How far protected and pinned items alone exceed the total."""
        if self.budget is None or (self.context.is_window and self.choices.budget is None):
            return 0
        return max(0, self.fitted - self.budget)

    @cached_property
    def is_estimate(self) -> bool:
        return any(row.basis == "estimated" and row.tokens for row in self.items())

    @property
    def cuts(self) -> list[FittedItem]:
        """Everything shortened or dropped, the largest saving first."""
        cuts = (row for row in self.items() if row.action != "keep")
        return sorted(cuts, key=lambda row: -row.saving)

    @property
    def has_pruning(self) -> bool:
        """A window exists already, so it is pruned only if the user asks."""
        choices = self.choices
        is_asked = choices.budget is not None or choices.shares or choices.drops or self.verbosity
        return bool(is_asked) or not self.context.is_window

    @cached_property
    def pinned(self) -> list[Item]:
        """The pinned items, beginning with those that a compaction took."""
        present = [row.item for row in self.items() if row.pinned]
        gone = self.choices.pins - {item.id for item in present}
        earlier = (
            {item.id: item for item in self.context.earlier() if item.id in gone} if gone else {}
        )
        return [*earlier.values(), *present]

    @property
    def warnings(self) -> tuple[str, ...]:
        warnings = list(self.context.warnings)
        warnings += (
            f"{row.item.label} was not dropped: it is protected, or goes with an item that stays"
            for row in self.items()
            if row.item.id in self.choices.drops and row.action != "drop"
        )
        if self.shortfall:
            kept = [row for row in self.items() if row.fitted and not row.is_frame]
            kept.sort(key=lambda row: -row.fitted)
            names = ", ".join(f"{row.item.label} ({row.fitted:,})" for row in kept[:8])
            more = f" and {len(kept) - 8:,} more" if len(kept) > 8 else ""
            warnings.append(
                f"{self.shortfall:,} tokens over the budget of {self.budget:,}, "
                f"because these cannot be cut: {names}{more}"
            )
        return tuple(warnings)

    def items(self) -> Iterator[FittedItem]:
        return (row for component in self.components for row in component.items)
