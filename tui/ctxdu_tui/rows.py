"""Which rows the table shows: a `Fit` as a tree, filtered, sorted and folded."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import cast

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
    grouping: str = ""
    """The facet that items are grouped by, if any."""

    def with_next_grouping(self, result: Fit) -> "View":
        present = {facet for row in result.items() for facet in row.item.facets}
        cycle = ["", *(facet for facet in ("tool", "server", "file") if facet in present)]
        position = cycle.index(self.grouping) if self.grouping in cycle else -1
        return replace(self, grouping=cycle[(position + 1) % len(cycle)])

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
    depth: int = 0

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
        if not members and (words or result.context.is_window):
            continue
        is_open = bool(words) or component.name in view.expanded
        yield Row(component.name, name, component, index, None, members, is_open)
        if is_open:
            yield from _inside(component.name, index, members, view)
    yield Row(TOTAL, "total", result)


def _inside(parent: str, index: int, members: Sequence[FittedItem], view: View) -> Iterator[Row]:
    order, groups, rows = SORTS[view.sort], defaultdict(list), []
    for member in members:
        if name := member.item.facets.get(view.grouping):
            groups[name].append(member)
        else:
            rows.append(Row(member.item.id, member.item.label, member, index, parent, depth=1))
    for name, inside in groups.items():
        key = f"{parent} {view.grouping} {name}"
        is_open = bool(view.filter) or key in view.expanded
        rows.append(
            Row(key, name, wording.summed(inside, name), index, parent, tuple(inside), is_open, 1)
        )
    for row in sorted(rows, key=lambda row: order(cast(FittedItem, row.subject))):
        yield row
        for member in sorted(row.members or (), key=order) if row.is_open else ():
            yield Row(member.item.id, member.item.label, member, index, row.key, depth=2)


def _matches(row: FittedItem, component: str, words: list[str]) -> bool:
    if not words:
        return True
    text = f"{component} {row.item.label} {row.item.origin} {wording.fate(row)}".casefold()
    return all(word in text for word in words)
