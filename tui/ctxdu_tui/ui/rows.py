"""A row of the allocation table, and the view that decides which rows there are."""

from collections.abc import Callable
from dataclasses import dataclass, replace

from ctxdu.model import Context
from ctxdu.model.facts import Link
from ctxdu.model.fitted import Fit, FittedComponent, FittedItem
from ctxdu.model.review import Finding, Location
from ctxdu.outputs.wording import has_carried
from ctxdu_tui.ui.cycling import following

# The keys of the rows that are neither a component nor an item.
TOTAL = "(total)"
FINDINGS = "(findings)"
ON_DEMAND = "(on demand)"
CUT_EARLIER = "(cut earlier)"
LISTING = "(listing)"

SORTS: dict[str, Callable[[FittedItem], int | str]] = {
    "size": lambda item: 1 if item.is_frame else -item.tokens,
    "carried": lambda item: -(item.item.carried or 0),
    "saving": lambda item: -item.saving,
    "source order": lambda item: 0,
    "name": lambda item: item.item.label.casefold(),
}
_FACETS = ("tool", "server", "file", "scope")


@dataclass(frozen=True)
class View:
    expanded: frozenset[str] = frozenset()
    """The keys of the rows that are open."""
    filter: str = ""
    sort: str = "size"
    grouping: str = ""
    """The facet that items are grouped by, if any."""

    @classmethod
    def first_of(cls, context: Context) -> "View":
        """A review opens on its findings, and a trace on its cuts."""
        view = cls(grouping=context.first_grouping).opening(CUT_EARLIER)
        return view.opening(FINDINGS) if context.facts.review else view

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
        sorts = [sort for sort in SORTS if sort != "carried" or has_carried(result)]
        return replace(self, sort=following(self.sort, sorts))


@dataclass(frozen=True)
class Aside:
    """A heading below the total, for what is not part of it."""

    summary: str


# Not frozen: that would triple the time to make ten thousand.
@dataclass(slots=True, kw_only=True)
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

    @property
    def can_open(self) -> bool:
        return bool(self.members) or self.key == FINDINGS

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
