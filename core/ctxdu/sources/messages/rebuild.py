"""Writes fitted renditions back into a request body."""

import copy
import json
from collections.abc import Sequence
from typing import Any

from ctxdu.model import Item, Renditions
from ctxdu.sources.messages.pieces import Piece, Place, value_at


def rebuild(
    body: dict[str, Any],
    placed: Sequence[tuple[Piece, Item]],
    messages_only: bool,
    renditions: Renditions,
) -> str:
    fitted = copy.deepcopy(body)
    kept_groups = {item.group for _, item in placed if renditions.get(item.id)} - {None}
    kept_groups |= {i.group for _, i in placed} - {i.group for _, i in placed if i.text}
    removed: set[Place] = set()
    for piece, item in placed:
        text = renditions.get(item.id, "")
        if not text and not item.protected and item.group not in kept_groups:
            removed.add(piece.unit)
        elif text and text != item.text:
            parent, key = value_at(fitted, piece.slot[:-1]), piece.slot[-1]
            parent[key] = text if isinstance(parent[key], str) else json.loads(text)
    fitted = _without(fitted, (), removed)
    dumped = json.dumps(
        fitted["messages"] if messages_only else fitted, ensure_ascii=False, indent=2
    )
    # A lone surrogate can only be written as a JSON escape.
    return dumped.encode("utf-8", "backslashreplace").decode() + "\n"


def _without(value: Any, at: Place, removed: set[Place]) -> Any:
    """`value` less the removed places, and less any message that they leave empty."""
    if len(at) > 3 or not isinstance(value, dict | list):
        return value
    if isinstance(value, dict):
        return {key: _without(child, (*at, key), removed) for key, child in value.items()}
    pairs = (
        (child, _without(child, (*at, index), removed))
        for index, child in enumerate(value)
        if (*at, index) not in removed
    )
    return [
        new
        for old, new in pairs
        if not (isinstance(new, dict) and new.get("content") == [] and old["content"])
    ]
