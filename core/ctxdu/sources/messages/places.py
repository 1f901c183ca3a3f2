"""Places in a request body, and copies of it that differ at a few of them."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any

from ctxdu.io.spelling import holds_a_spelled_number, laid_out_json

Place = tuple[str | int, ...]
"""The keys and indexes that lead from the body to a value."""

REMOVED = object()
_PLAIN_TYPES = (dict, list, str, type(None))


def plain(value: Any) -> Any:
    """An SDK's object as the map that it would send. Anything else stays as it is."""
    if isinstance(value, _PLAIN_TYPES):
        return value
    if isinstance(value, tuple):
        return list(value)
    if not hasattr(value, "model_dump"):
        return value
    try:
        # Providers reject some of the nulls that their own SDKs fill in.
        return value.model_dump(exclude_none=True)
    except TypeError:
        return value.model_dump()


def _encodable(value: Any) -> Any:
    return plain(value) if hasattr(value, "model_dump") else str(value)


_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_encodable).encode


def compact(value: Any) -> str:
    return laid_out_json(value, indent=None) if holds_a_spelled_number(value) else _encode(value)


def value_at(body: Any, place: Place) -> Any:
    for key in place:
        body = plain(body)[key]
    return plain(body)


def spell(place: Place) -> str:
    steps = (f"[{key}]" if isinstance(key, int) else f".{key}" for key in place)
    return "".join(steps).removeprefix(".")


def changed(value: Any, changes: Mapping[Place, Any]) -> Any:
    """`value` with new values, or REMOVED, at some places. The rest is shared, not copied."""
    if () in changes:
        return changes[()]
    if not changes:
        return value
    by_key: dict[str | int, dict[Place, Any]] = defaultdict(dict)
    for place, new in changes.items():
        by_key[place[0]][place[1:]] = new
    value = plain(value)
    children = dict(enumerate(value)) if isinstance(value, list) else dict(value)
    for key, inner in by_key.items():
        children[key] = changed(children.get(key), inner)
    kept = {key: child for key, child in children.items() if child is not REMOVED}
    return list(kept.values()) if isinstance(value, list) else kept
