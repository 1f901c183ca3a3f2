"""Which rows the table shows: a `Fit` as a tree, filtered, sorted and folded."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import cast

from ctxdu.model import Basis, Context
from ctxdu.model.fitted import Fit, FittedComponent, FittedItem
from ctxdu.model.review import Finding, Location
from ctxdu.model.text import title_of
from ctxdu.outputs import wording
from ctxdu.outputs.table import listing_rows

TOTAL, FINDINGS, ON_DEMAND, LISTING = "(total)", "(findings)", "(on demand)", "(listing)"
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

    @classmethod
    def first_of(cls, context: Context) -> "View":
        """A review opens on its findings, with sections under their files."""
        return cls(frozenset({FINDINGS}), grouping="file") if context.kind == "project" else cls()

    def with_next_grouping(self, result: Fit) -> "View":
        present = {facet for row in result.items() for facet in row.item.facets}
        cycle = ["", *(facet for facet in ("tool", "server", "file", "scope") if facet in present)]
        position = cycle.index(self.grouping) if self.grouping in cycle else -1
        return replace(self, grouping=cycle[(position + 1) % len(cycle)])

    def with_next_sort(self) -> "View":
        names = list(SORTS)
        return replace(self, sort=names[(names.index(self.sort) + 1) % len(names)])


@dataclass(frozen=True)
class Aside:
    """A heading below the total, for what is not part of it."""

    summary: str


@dataclass(slots=True)  # Not frozen: that would triple the time to make ten thousand.
class Row:
    key: str
    name: str
    subject: Fit | FittedComponent | FittedItem | Finding | Aside
    component: int = 0
    """The position of its component, which picks its colour."""
    parent: str | None = None
    members: tuple[FittedItem, ...] | None = None
    """What is inside, for a row that can be opened."""
    is_open: bool = False
    depth: int = 0
    findings: tuple[Finding, ...] = ()
    """The findings that a tick on this row applies to."""
    is_outside: bool = False
    """It is not part of the total."""

    @property
    def can_open(self) -> bool:
        return bool(self.members or (self.findings and isinstance(self.subject, Aside)))

    @property
    def location(self) -> Location | None:
        if isinstance(self.subject, Finding):
            return self.subject.location
        return next((row.item.location for row in self.items), None) if self.parent else None

    @property
    def items(self) -> tuple[FittedItem, ...]:
        """The items that a pin, drop or copy on this row applies to."""
        alone = (self.subject,) if isinstance(self.subject, FittedItem) else ()
        return tuple(row for row in self.members or alone if not row.is_frame)


def visible_rows(result: Fit, view: View) -> Iterator[Row]:
    words = view.filter.casefold().split()
    for index, component in enumerate(result.components):
        name = title_of(component.name)
        members = (
            tuple(r for r in component.items if _matches(r, name, words))
            if words
            else component.items
        )
        if not members and (words or result.context.is_window):
            continue
        is_open = bool(words) or component.name in view.expanded
        yield Row(component.name, name, component, index, None, members, is_open)
        if is_open:
            yield from _inside(component.name, index, members, view)
    yield Row(TOTAL, "total", result)
    yield from _asides(result, view, words)


def _asides(result: Fit, view: View, words: list[str]) -> Iterator[Row]:
    facts, mark = result.context.facts, result.is_estimate
    findings = tuple(
        f
        for f in facts.findings
        if all(w in f"findings {f.kind} {f.place} {f.message}".casefold() for w in words)
    )
    if findings:
        kinds = (
            (kind, [f.tokens for f in findings if f.kind == kind]) for kind in ("lost", "wasted")
        )
        summary = ", ".join(
            f"{len(sizes)} {kind} ({wording.figure(sum(sizes), mark)} tokens)"
            for kind, sizes in kinds
            if sizes
        )
        is_open = bool(words) or FINDINGS in view.expanded
        yield Row(FINDINGS, "findings", Aside(summary), is_open=is_open, findings=findings)
        for one in findings if is_open else ():
            yield Row(one.id, one.place, one, parent=FINDINGS, depth=1, findings=(one,))
    basis: Basis = "estimated" if mark else "counted"
    later = (
        FittedItem(i, i.text, i.size or 0, 0, 0, basis, "keep") for i in result.context.on_demand
    )
    if members := tuple(row for row in later if _matches(row, "on demand", words)):
        summary = (
            f"{wording.figure(sum(row.tokens for row in members), mark)} tokens, outside the total"
        )
        is_open = bool(words) or ON_DEMAND in view.expanded
        yield Row(
            ON_DEMAND,
            "on demand",
            Aside(summary),
            members=members,
            is_open=is_open,
            is_outside=True,
        )
        yield from (
            replace(row, is_outside=True)
            for row in (_inside(ON_DEMAND, 0, members, view) if is_open else ())
        )
    for row in listing_rows(result, 1)[:1] if not words else ():
        yield Row(
            LISTING, "skill listing", Aside("{} predicted, {} really sent".format(*row.figures))
        )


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
            name = member.item.label.removeprefix(f"{row.name} › ")
            yield Row(member.item.id, name, member, index, row.key, depth=2)


def _matches(row: FittedItem, component: str, words: list[str]) -> bool:
    if not words:
        return True
    text = f"{component} {row.item.label} {row.item.origin} {wording.fate(row)}".casefold()
    return all(word in text for word in words)
