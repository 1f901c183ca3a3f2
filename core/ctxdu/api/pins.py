"""Finds the items that a caller's pins name."""

from collections.abc import Iterable

from ctxdu.items.ids import slug
from ctxdu.model import Context, Item

Pins = Iterable[object]
"""Item ids, labels, or keys of the dicts that were given."""


def pin_names(pins: Pins | None) -> tuple[str, ...]:
    """A lone text is one name, not a name for each of its letters."""
    if isinstance(pins, str):
        return (pins,)
    return tuple(str(pin) for pin in pins or ())


def ids_named(name: str, context: Context) -> list[str]:
    """An id means one item. A label or key means every item that has it."""
    items = list(context.items())
    if any(item.id == name for item in items):
        return [name]
    exact = [item.id for item in items if _is_called(item, name)]
    # A plan's step is shown as "skill: title", and a step result as "key (skill)".
    starts = (f"{name}: ", f"{name} (")
    return exact or [item.id for item in items if item.label.startswith(starts)]


def _is_called(item: Item, name: str) -> bool:
    return name == item.label or slug(name) == item.id.partition("/")[2]
