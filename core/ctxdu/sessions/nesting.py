"""Puts each subagent's row inside its parent's."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from ctxdu.model.facts import Link
from ctxdu.model.sessions import SessionRow, in_order

RowKey = tuple[str, str]


def nested(rows: Sequence[SessionRow], parents: Mapping[RowKey, RowKey]) -> tuple[SessionRow, ...]:
    """The most urgent first. A subagent whose parent is not among the rows stands alone."""
    keys = {row.key for row in rows}
    children: dict[RowKey | None, list[SessionRow]] = defaultdict(list)
    for row in rows:
        parent = parents.get(row.key)
        has_parent = parent in keys and not _is_own_ancestor(row.key, parents)
        children[parent if has_parent else None].append(row)

    def with_subagents(row: SessionRow, parent: Link | None) -> SessionRow:
        if parent is None and row.key not in children:
            return row
        subagents = [with_subagents(child, row.link) for child in children.get(row.key, ())]
        # A parent's log is silent while it waits for a subagent.
        working = [subagent for subagent in subagents if subagent.is_working]
        return replace(
            row,
            parent=parent,
            subagents=tuple(in_order(subagents, "urgency")),
            is_working=row.is_working or bool(working),
            urgency=max(one.urgency for one in (row, *working)),
        )

    return tuple(in_order((with_subagents(row, None) for row in children[None]), "urgency"))


def _is_own_ancestor(key: RowKey, parents: Mapping[RowKey, RowKey]) -> bool:
    """Only damaged logs say so, but their rows must still show."""
    seen = set()
    ancestor = parents.get(key)
    while ancestor is not None and ancestor not in seen:
        seen.add(ancestor)
        ancestor = parents.get(ancestor)
    return key in seen
