"""Which rows the table shows: a `Fit` as a tree, filtered, sorted and folded."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from ctxdu.fit import Fit, FittedComponent, FittedItem
from ctxdu.outputs import wording

TOTAL = "(total)"
SORTS: dict[str, Callable[[FittedItem], int | str]] = {
    "size": lambda row: 1 if row.is_frame else -row.tokens,
    "saving": lambda row: -row.saving,
    "source order": lambda row: 0,
    "name": lambda row: row.item.label.casefold(),
}


@dataclass(frozen=True)
class View:
    expanded: frozenset[str] = frozenset()
    filter: str = ""
    sort: str = "size"

    def with_next_sort(self) -> "View":
        names = list(SORTS)
        return replace(self, sort=names[(names.index(self.sort) + 1) % len(names)])


@dataclass(frozen=True, slots=True)
class Row:
    key: str
    name: str
    subject: Fit | FittedComponent | FittedItem
    component: int = 0
    """The position of its component, which picks its colour."""
    parent: str | None = None
    members: tuple[FittedItem, ...] | None = None
    """What is inside, for a row that can be opened."""
    is_open: bool = False

    @property
    def items(self) -> tuple[FittedItem, ...]:
        """The items that a pin, drop or copy on this row applies to."""
        alone = (self.subject,) if isinstance(self.subject, FittedItem) else ()
        return tuple(row for row in self.members or alone if not row.is_frame)


def visible_rows(result: Fit, view: View) -> Iterator[Row]:
    words = view.filter.casefold().split()
    for index, component in enumerate(result.components):
        name = wording.title_of(component.name)
        members = tuple(row for row in component.items if _matches(row, name, words))
        if words and not members:
            continue
        is_open = bool(words) or component.name in view.expanded
        yield Row(component.name, name, component, index, None, members, is_open)
        for row in sorted(members, key=SORTS[view.sort]) if is_open else ():
            yield Row(row.item.id, row.item.label, row, index, component.name)
    yield Row(TOTAL, "total", result)


def _matches(row: FittedItem, component: str, words: list[str]) -> bool:
    if not words:
        return True
    text = f"{component} {row.item.label} {row.item.origin} {wording.fate(row)}".casefold()
    return all(word in text for word in words)
