"""How a context has grown since an earlier commit."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from ctxdu.model.fitted import Fit, FittedItem
from ctxdu.model.text import title_of
from ctxdu.outputs.table import Table, TableRow
from ctxdu.outputs.wording import figure


@dataclass(frozen=True)
class Change:
    name: str
    before: int
    after: int
    parts: tuple["Change", ...] = ()


def growth(before: Fit | None, after: Fit) -> Change:
    """Of the size after verbosity, which is what `check` holds to its limits."""

    def items(result: Fit | None, component: str) -> dict[str, FittedItem]:
        found = (c for c in (result.components if result else ()) if c.name == component)
        return {row.item.id: row for one in found for row in one.items}

    components = []
    for name in dict.fromkeys(c.name for one in (after, before) if one for c in one.components):
        old, new = items(before, name), items(after, name)
        changes = [
            Change(
                row.item.label,
                old[id].requested if id in old else 0,
                new[id].requested if id in new else 0,
            )
            for id, row in (old | new).items()
        ]
        changed = sorted(
            (c for c in changes if c.before != c.after), key=lambda c: c.before - c.after
        )
        components.append(
            Change(
                name, sum(c.before for c in changes), sum(c.after for c in changes), tuple(changed)
            )
        )
    return Change("total", before.requested if before else 0, after.requested, tuple(components))


def growth_table(total: Change, ref: str, is_estimate: bool) -> Table:
    def row(change: Change, is_item: bool = False) -> TableRow:
        difference = change.after - change.before
        figures = [
            figure(change.before, is_estimate),
            figure(change.after, is_estimate),
            f"{difference:+,}" if difference else "0",
        ]
        note = (
            ""
            if not is_item or (change.before and change.after)
            else "new"
            if change.after
            else "removed"
        )
        return TableRow(change.name if is_item else title_of(change.name), figures, note, is_item)

    def rows() -> Iterator[TableRow]:
        for component in total.parts:
            if component.before or component.after:
                yield from (row(component), *(row(part, is_item=True) for part in component.parts))
        yield row(total)

    return Table(f"Growth since {ref}", ["Before", "Now", "Change"], list(rows()))


def growth_data(change: Change, inner: tuple[str, ...] = ("components", "items")) -> dict[str, Any]:
    data = {
        "name": change.name,
        "before": change.before,
        "after": change.after,
        "change": change.after - change.before,
    }
    return data | (
        {inner[0]: [growth_data(part, inner[1:]) for part in change.parts]} if inner else {}
    )
