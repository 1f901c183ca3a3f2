"""How a context has grown since an earlier commit."""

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

    @property
    def difference(self) -> int:
        return self.after - self.before


def growth(before: Fit | None, after: Fit) -> Change:
    """Of the size after verbosity, which is what `check` holds to its limits."""
    old, new = _items_by_component(before), _items_by_component(after)
    components = (
        _component_change(name, old.get(name, {}), new.get(name, {})) for name in new | old
    )
    return Change(
        name="total",
        before=before.requested if before else 0,
        after=after.requested,
        parts=tuple(components),
    )


def _items_by_component(result: Fit | None) -> dict[str, dict[str, FittedItem]]:
    components = result.components if result else ()
    return {one.name: {row.item.id: row for row in one.items} for one in components}


def _component_change(name: str, old: dict[str, FittedItem], new: dict[str, FittedItem]) -> Change:
    changes = [
        Change(
            name=row.item.label,
            before=old[id].requested if id in old else 0,
            after=new[id].requested if id in new else 0,
        )
        for id, row in (old | new).items()
    ]
    changed = [change for change in changes if change.difference]
    return Change(
        name=name,
        before=sum(change.before for change in changes),
        after=sum(change.after for change in changes),
        parts=tuple(sorted(changed, key=lambda change: -change.difference)),
    )


def growth_table(total: Change, ref: str, is_estimate: bool) -> Table:
    def figures(change: Change) -> list[str]:
        difference = f"{change.difference:+,}" if change.difference else "0"
        return [figure(change.before, is_estimate), figure(change.after, is_estimate), difference]

    rows = []
    for component in total.parts:
        if component.before or component.after:
            rows.append(TableRow(title_of(component.name), figures(component), ""))
            rows += (
                TableRow(item.name, figures(item), _note_on(item), is_item=True)
                for item in component.parts
            )
    rows.append(TableRow(total.name, figures(total), ""))
    return Table(f"Growth since {ref}", ["Before", "Now", "Change"], rows)


def _note_on(item: Change) -> str:
    if not item.before:
        return "new"
    return "" if item.after else "removed"


def growth_data(total: Change) -> dict[str, Any]:
    components = [
        _change_data(component) | {"items": [_change_data(item) for item in component.parts]}
        for component in total.parts
    ]
    return _change_data(total) | {"components": components}


def _change_data(change: Change) -> dict[str, Any]:
    return {
        "name": change.name,
        "before": change.before,
        "after": change.after,
        "change": change.difference,
    }
