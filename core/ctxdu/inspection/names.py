"""Checks the names that were given as flags, and turns them into item ids."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from ctxdu.model import Choices, Context, Item
from ctxdu.model.errors import CtxduError, suggestion

ALL_REMEDIES = "all"
_MOST_CANDIDATES_SHOWN = 8
_MASK_IN_AN_ID = re.compile(r"-?redacted-?")
_FEWEST_TO_RECOGNISE = 6  # Characters beside the mask. With fewer, any lost pin would match.
_MAY_BE_CUT_SHORT = 70  # Characters. An id has a limit, so a mask can move where a long one ends.


def resolve_names(choices: Choices, context: Context) -> Choices:
    components = [component.name for component in context.components]
    for name in choices.shares:
        if name not in components:
            raise CtxduError(f"--share: no component {name!r}; {suggestion(name, components)}")

    remedies = frozenset(id for name in sorted(choices.remedies) for id in _findings(context, name))
    pins = _item_ids(context, as_masked(choices.pins, context), "--pin")
    drops = _item_ids(context, as_masked(choices.drops, context), "--drop")
    if both := sorted(pins & drops):
        raise CtxduError(f"{both[0]} is both pinned and dropped")
    return replace(choices, pins=pins, drops=drops, remedies=remedies)


def as_masked(ids: frozenset[str], context: Context) -> frozenset[str]:
    """An id is made from its item's words, so it changed if they have come to be masked."""
    masked_ids = [item.id for item in context.items() if "redacted" in item.id] if ids else []
    if not masked_ids:
        return ids
    unknown = ids - {item.id for item in context.items()}
    current = {}
    for old in unknown:
        matching = [new for new in masked_ids if _is_masked_form(new, old)]
        if len(matching) == 1:
            current[old] = matching[0]
    return frozenset(current.get(id, id) for id in ids)


def _is_masked_form(new: str, old: str) -> bool:
    component, _, name = new.partition("/")
    start, *_, end = _MASK_IN_AN_ID.split(name)
    if max(len(new), len(old)) >= _MAY_BE_CUT_SHORT:
        end = ""
    is_recognisable = len(start + end) >= _FEWEST_TO_RECOGNISE
    return is_recognisable and old.startswith(f"{component}/{start}") and old.endswith(end)


def _findings(context: Context, name: str) -> Sequence[str]:
    """A name is a finding's id, the code of a kind of finding, or "all"."""
    review = context.facts.review
    if name == ALL_REMEDIES and review and review.patch:
        return review.patch(review.meant_by_all).applied
    findings = context.facts.findings
    if named := [finding.id for finding in findings if name in (finding.id, finding.code)]:
        return named
    known = [finding.id if "/" in name else finding.code for finding in findings]
    raise CtxduError(f"--apply: no finding {name!r}; {suggestion(name, dict.fromkeys(known))}")


def _item_ids(context: Context, names: frozenset[str], flag: str) -> frozenset[str]:
    """Each name is an id, or a label or the end of an id that only one item has."""
    if not names:
        return frozenset()
    items = _by_name(context.items())
    if not names <= items.keys():
        items = _by_name(context.earlier()) | items

    found = set()
    for name in sorted(names):
        if name not in items:
            raise CtxduError(f"{flag}: no item {name!r}; {_nearest(name, context)}")
        ids = _meant_by(name, items[name])
        if len(ids) > 1:
            candidates = ", ".join(ids[:_MOST_CANDIDATES_SHOWN])
            raise CtxduError(f"{flag}: {name!r} could be any of {candidates}")
        found.add(ids[0])
    return frozenset(found)


def _by_name(items: Iterable[Item]) -> dict[str, list[Item]]:
    index: dict[str, list[Item]] = {}
    for item in items:
        for name in {item.id, item.label, _short_id(item)}:
            index.setdefault(name, []).append(item)
    return index


def _meant_by(name: str, items: list[Item]) -> list[str]:
    if any(item.id == name for item in items):
        return [name]
    # A call and its result share a label, and it is the result that is worth keeping.
    results = [item for item in items if item.role != "call"]
    return [item.id for item in results or items]


def _nearest(name: str, context: Context) -> str:
    if "/" in name:
        return suggestion(name, [item.id for item in context.items()])
    return suggestion(name, dict.fromkeys(map(_short_id, context.items())))


def _short_id(item: Item) -> str:
    return item.id.partition("/")[2]
