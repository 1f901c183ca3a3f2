"""Which rows the table shows: a `Fit` as a tree, filtered, sorted and folded."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import cast

from ctxdu.model.amounts import counted
from ctxdu.model.context import Basis, Context, Item
from ctxdu.model.facts import Link
from ctxdu.model.fitted import Fit, FittedComponent, FittedItem
from ctxdu.model.review import Finding, Location
from ctxdu.model.text import title_of
from ctxdu.outputs import wording
from ctxdu.outputs.masking import outgoing
from ctxdu.outputs.table import listing_rows
from ctxdu.text.phrases import Query, folded
from ctxdu_tui.ui.keyboard import following

# The keys of the rows that are neither a component nor an item.
TOTAL = "(total)"
FINDINGS = "(findings)"
ON_DEMAND = "(on demand)"
CUT_EARLIER = "(cut earlier)"
LISTING = "(listing)"
OWN_PART = "(own part)"
WHOLE_LOG = "(whole log)"
MEASURES: dict[str, Callable[[FittedItem], int]] = {
    "size": lambda item: item.tokens,
    "carried": lambda item: item.item.carried or 0,
    "saving": lambda item: item.saving,
}
"""The sorts that a bar can show."""
SORTS: dict[str, Callable[[FittedItem], int | str]] = {
    "size": lambda item: 1 if item.is_frame else -item.tokens,
    "carried": lambda item: -(item.item.carried or 0),
    "saving": lambda item: -item.saving,
    "source order": lambda item: 0,
    "name": lambda item: item.item.label.casefold(),
}
_TEXTS_KEPT = 50_000
_FACETS = ("tool", "server", "file", "scope")


@dataclass(frozen=True)
class View:
    expanded: frozenset[str] = frozenset()
    """The keys of the rows that are open."""
    filter: str = ""
    sort: str = "size"
    grouping: str = ""
    """The facet that items are grouped by, if any."""
    found: tuple[Item, ...] | None = None
    """The matches in the whole log, the best first. If set, they are the only rows."""

    @classmethod
    def first_of(cls, context: Context) -> "View":
        """A review opens on its findings, and a trace on its cuts."""
        view = cls(grouping=context.first_grouping).opening(CUT_EARLIER)
        return view.opening(FINDINGS) if context.facts.review else view

    def unfiltered(self) -> "View":
        return replace(self, filter="", found=None)

    def opening(self, key: str) -> "View":
        return replace(self, expanded=self.expanded | {key})

    def closing(self, key: str) -> "View":
        return replace(self, expanded=self.expanded - {key})

    def toggling(self, key: str) -> "View":
        return self.closing(key) if key in self.expanded else self.opening(key)

    def with_next_grouping(self, result: Fit) -> "View":
        present = {facet for fitted in result.items() for facet in fitted.item.facets}
        groupings = ["", *(facet for facet in _FACETS if facet in present)]
        return replace(self, grouping=following(self.grouping, groupings))

    def with_next_sort(self, result: Fit) -> "View":
        sorts = [sort for sort in SORTS if sort != "carried" or wording.has_carried(result)]
        return replace(self, sort=following(self.sort, sorts))


@dataclass(frozen=True)
class Aside:
    """A heading below the total, for what is not part of it."""

    summary: str


# Not frozen: that would triple the time to make ten thousand.
@dataclass(slots=True)
class TreeRow:
    key: str
    name: str
    subject: Fit | FittedComponent | FittedItem | Finding | Aside
    component: str = ""
    """The name of its component, if it has one."""
    parent: str | None = None
    members: tuple[FittedItem, ...] | None = None
    """What is inside, for a row that can be opened."""
    is_open: bool = False
    depth: int = 0
    findings: tuple[Finding, ...] = ()
    """The findings that a tick on this row applies to."""
    is_outside: bool = False
    """It is not part of the total."""

    def child(self, key: str, name: str, subject: FittedItem | Finding) -> "TreeRow":
        row = TreeRow(key, name, subject, self.component, self.key, depth=self.depth + 1)
        row.is_outside = self.is_outside
        row.findings = subject.each if isinstance(subject, Finding) else ()
        return row

    @property
    def can_open(self) -> bool:
        return bool(self.members) or self.key == FINDINGS or len(self.findings) > 1

    @property
    def items(self) -> tuple[FittedItem, ...]:
        """The items that a pin, drop or copy on this row applies to."""
        alone = (self.subject,) if isinstance(self.subject, FittedItem) else ()
        return tuple(item for item in self.members or alone if not item.is_frame)

    @property
    def has_items_in_total(self) -> bool:
        return bool(self.items) and not self.is_outside

    @property
    def location(self) -> Location | None:
        if isinstance(self.subject, Finding):
            return self.subject.location
        if self.parent and self.items:
            return self.items[0].item.location
        return None

    @property
    def link(self) -> Link | None:
        """The transcript that it leads to, such as a subagent's."""
        return self.subject.item.link if isinstance(self.subject, FittedItem) else None


def visible_rows(result: Fit, view: View) -> Iterator[TreeRow]:
    if view.found is not None:
        yield from _found_rows(result, view.found)
        return
    words = list(Query(view.filter).words)
    yield from _component_rows(result, view, words)
    # A window's total stands in its bar already, and its many components need the row.
    if words or result.has_pruning:
        yield TreeRow(key=TOTAL, name="total", subject=result)
    yield from _own_part_rows(result, view, words)
    yield from _finding_rows(result, view, words)
    yield from _aside_rows(result, view, words)
    if not words and (listing := listing_rows(result, 1)):
        predicted, sent = listing[0].figures
        summary = Aside(f"{predicted} predicted, {sent} really sent")
        yield TreeRow(key=LISTING, name="skill listing", subject=summary)


def _found_rows(result: Fit, found: tuple[Item, ...]) -> Iterator[TreeRow]:
    members = _outside_the_total(found, result)
    summary = Aside(f"{counted(len(found), 'match', 'matches')}, the best first")
    heading = TreeRow(
        WHOLE_LOG, "whole log", summary, members=members, is_open=True, is_outside=True
    )
    yield heading
    yield from (heading.child(member.item.id, member.item.label, member) for member in members)


def _component_rows(result: Fit, view: View, words: list[str]) -> Iterator[TreeRow]:
    components = list(result.components)
    # A window's components have no order of their own, as those of a bundle have.
    if result.context.is_window and (measure := MEASURES.get(view.sort)):
        components.sort(key=lambda component: -sum(map(measure, component.items)))
    for component in components:
        name = title_of(component.name)
        members = _matching(component.items, name, words)
        if not members and (words or result.context.is_window):
            continue
        heading = TreeRow(component.name, name, component, component.name, members=members)
        heading.is_open = bool(words) or component.name in view.expanded
        yield heading
        yield from _rows_under(heading, view)


def _own_part_rows(result: Fit, view: View, words: list[str]) -> Iterator[TreeRow]:
    review = result.context.facts.review
    if review and (own := review.own_part):
        part = wording.figure(own.tokens, is_estimate=True)
        whole = wording.figure(result.used + own.tokens, is_estimate=True)
        summary = f"{part} tokens more, so the first prompt is {whole}"
        members = _matching(_outside_the_total(own.items, result), "client's own", words)
        yield from _section(OWN_PART, "client's own", summary, members, view)


def _finding_rows(result: Fit, view: View, words: list[str]) -> Iterator[TreeRow]:
    findings = tuple(
        finding
        for finding in result.context.facts.findings
        if _has_all(words, f"findings {finding.kind} {finding.place} {finding.message}")
    )
    if not findings:
        return
    is_open = bool(words) or FINDINGS in view.expanded
    # A filter picks among the places themselves, so that a tick applies only to what it shows.
    shown = findings if words else result.context.facts.causes
    summary = Aside(_tally(shown, result))
    heading = TreeRow(FINDINGS, "findings", summary, is_open=is_open, findings=findings)
    yield heading
    for finding in shown if is_open else ():
        row = heading.child(finding.id, finding.place, finding)
        row.is_open = bool(finding.parts) and finding.id in view.expanded
        yield row
        if row.is_open:
            yield from (row.child(part.id, part.place, part) for part in finding.parts)


def _tally(findings: Sequence[Finding], result: Fit) -> str:
    parts = []
    for kind in ("lost", "wasted"):
        if sizes := [finding.tokens for finding in findings if finding.kind == kind]:
            total = wording.figure(sum(sizes), result.is_estimate)
            size = f" ({total} tokens)" if any(sizes) else ""
            parts.append(f"{len(sizes)} {kind}{size}")
    return ", ".join(parts)


def _aside_rows(result: Fit, view: View, words: list[str]) -> Iterator[TreeRow]:
    context = result.context
    asides = (
        (ON_DEMAND, "on demand", "tokens, outside the total", context.on_demand),
        (CUT_EARLIER, "cut", "tokens, before this call was sent", context.cut_earlier),
    )
    for key, name, remark, items in asides:
        members = _matching(_outside_the_total(items, result), name, words, context.hide)
        total = wording.figure(sum(member.tokens for member in members), result.is_estimate)
        yield from _section(key, name, f"{total} {remark}", members, view)


def _section(
    key: str, name: str, summary: str, members: tuple[FittedItem, ...], view: View
) -> Iterator[TreeRow]:
    """A heading outside the total, with its rows."""
    if members:
        heading = TreeRow(key, name, Aside(summary), members=members, is_outside=True)
        heading.is_open = bool(Query(view.filter).words) or key in view.expanded
        yield heading
        yield from _rows_under(heading, view)


def _outside_the_total(items: Sequence[Item], result: Fit) -> tuple[FittedItem, ...]:
    basis: Basis = "estimated" if result.is_estimate else "counted"
    return tuple(
        FittedItem(
            item,
            item.text,
            item.size or 0,
            requested=0,
            fitted=0,
            basis=item.basis or basis,
            action="keep",
        )
        for item in items
    )


def _rows_under(heading: TreeRow, view: View) -> Iterator[TreeRow]:
    """Its items and groups of items, and under each open group, the items of that."""
    if not heading.is_open:
        return
    order = SORTS[view.sort]
    rows = _items_and_groups(heading, view)
    for row in sorted(rows, key=lambda row: order(cast(FittedItem, row.subject))):
        yield row
        if row.is_open:
            for member in sorted(row.members or (), key=order):
                name = member.item.label.removeprefix(f"{row.name} › ")
                yield row.child(member.item.id, name, member)


def _items_and_groups(heading: TreeRow, view: View) -> Iterator[TreeRow]:
    groups = defaultdict(list)
    for member in heading.members or ():
        if name := member.item.facets.get(view.grouping):
            groups[name].append(member)
        else:
            yield heading.child(member.item.id, member.item.label, member)
    for name, members in groups.items():
        key = f"{heading.key} {view.grouping} {name}"
        row = heading.child(key, name, wording.summed(members, name))
        row.members = tuple(members)
        row.is_open = bool(view.filter) or key in view.expanded
        yield row


def _matching(
    members: tuple[FittedItem, ...],
    heading: str,
    words: list[str],
    hide: Callable[[str], str] = str,
) -> tuple[FittedItem, ...]:
    """`hide` is for items outside the total, which do not come masked."""
    if not words:
        return members
    return tuple(
        one
        for one in members
        if is_named_by(words, one, heading) or _has_all(words, hide(one.item.text))
    )


def is_named_by(words: list[str], one: FittedItem, heading: str = "") -> bool:
    return _has_all(words, f"{heading} {one.item.label} {one.item.origin} {wording.fate(one)}")


def _has_all(words: list[str], text: str) -> bool:
    """A masked secret does not match. Only text that matches is masked, since that takes time."""
    forms = (_searchable(text, hide) for hide in (str, outgoing))
    return not words or all(all(word in form for word in words) for form in forms)


@lru_cache(_TEXTS_KEPT)
def _searchable(text: str, hide: Callable[[str], str]) -> str:
    """Kept, since each key that is typed searches the same texts again."""
    return folded(hide(text))


def is_pruned(result: Fit) -> bool:
    return result.has_pruning and result.fitted != result.used


def leading_key(result: Fit) -> str | None:
    """The row to open on: the largest finding, else the component with the most to give."""
    if findings := result.context.facts.causes:
        return max(findings, key=lambda finding: finding.tokens).id
    leader = max(result.components, key=_room_for_action, default=None)
    return leader.name if leader else None


def _room_for_action(component: FittedComponent) -> tuple[int, int]:
    items = (row for row in component.items if not row.is_frame)
    movable = (row for row in items if row.saving or not row.item.protected)
    return component.excess, sum(row.tokens for row in movable)
