"""Writes renditions back into a request body, and moves the cache marks of what is dropped."""

import json
from collections.abc import Sequence
from typing import Any

from ctxdu.io import values
from ctxdu.io.numbers import spelled_float
from ctxdu.model.context import Renditions
from ctxdu.sources.messages.piece import REMOVED, Piece, Place, changed, value_at

# Lists that providers reject when they are empty.
_NEVER_EMPTY = ("thinking_blocks", "functionDeclarations", "function_declarations")


_MARK = "cache_control"


def rebuild(body: dict[str, Any], pieces: Sequence[Piece], renditions: Renditions) -> Any:
    kept_messages = {piece.message for piece in pieces if renditions.get(piece.id)}
    changes: dict[Place, Any] = {}
    for piece in pieces:
        text = renditions.get(piece.id)
        if not text:
            is_alone = piece.message is None or piece.message in kept_messages
            changes[piece.unit if is_alone else piece.unit[:2]] = REMOVED
        elif text != piece.text and piece.can_shorten:
            changes[piece.slot] = value_of(piece, text)
            for copy in piece.copies:
                is_text = isinstance(value_at(body, copy), str)
                changes[copy] = text if is_text else changes[piece.slot]
    changes |= _emptied_lists(body, changes)
    return changed(body, moved_marks(body, pieces, renditions, changes))


def value_of(piece: Piece, text: str) -> Any:
    """What stands in the body for this rendition."""
    if not piece.is_structured:
        return text
    try:
        value = json.loads(text, parse_float=spelled_float)
    except ValueError:
        value = text
    if isinstance(value, dict) or not piece.text.startswith("{"):
        return value
    # Arguments, and Gemini's results, must be a map.
    return {"content": value}


def _emptied_lists(body: dict[str, Any], changes: dict[Place, Any]) -> dict[Place, Any]:
    emptied: dict[Place, Any] = {}
    for place in {at[:-1] for at in changes if len(at) > 2 and at[-2] in _NEVER_EMPTY}:
        indexes = range(len(value_at(body, place)))
        if any(changes.get((*place, index)) is not REMOVED for index in indexes):
            continue
        if place[-1] == "thinking_blocks":
            emptied[place] = REMOVED
            emptied[*place[:-1], "reasoning_content"] = REMOVED
        else:
            emptied[place[:-1]] = REMOVED
    return emptied


def moved_marks(
    body: dict[str, Any], pieces: Sequence[Piece], renditions: Renditions, changes: dict[Place, Any]
) -> dict[Place, Any]:
    """`changes`, and those that put each lost mark on the nearest block before it."""
    changes = dict(changes)
    if not changes:
        return changes
    for component in ("tools", "messages"):
        own = [piece for piece in pieces if piece.component == component]
        for holder, mark in _new_holders(body, own, renditions).items():
            if not _mark_of(body, holder):
                _put_mark(body, holder, mark, changes)
    return changes


def _new_holders(
    body: dict[str, Any], pieces: Sequence[Piece], renditions: Renditions
) -> dict[Piece, Any]:
    able = [piece for piece in pieces if renditions.get(piece.id) and _can_hold_a_mark(piece)]
    if not able:
        return {}
    able_ids = {piece.id for piece in able}
    holder = able[0]
    marks: dict[Piece, Any] = {}
    for piece in pieces:
        if piece.id in able_ids:
            holder = piece
        elif not renditions.get(piece.id) and (mark := _mark_of(body, piece)):
            # Of two, the earlier wins: a mark that lasts longer must come first.
            marks.setdefault(holder, mark)
    return marks


def _can_hold_a_mark(piece: Piece) -> bool:
    is_empty = piece.kind == "text" and not piece.can_shorten
    return not (piece.kind == "thinking" or piece.is_deferred or is_empty)


def _mark_of(body: dict[str, Any], piece: Piece) -> Any:
    """The mark on its block, or on the block inside a result that holds its text."""
    mark = values.table(value_at(body, piece.unit)).get(_MARK)
    if not mark and piece.slot[-1:] == ("text",):
        return value_at(body, piece.slot[:-1]).get(_MARK)
    return mark


def _put_mark(body: dict[str, Any], holder: Piece, mark: Any, changes: dict[Place, Any]) -> None:
    unit = value_at(body, holder.unit)
    if holder.kind == "text" and len(holder.unit) == 2 and holder.slot[-1] == "content":
        text = changes.get(holder.slot, holder.text)
        changes[holder.slot] = [{"type": "text", "text": text, _MARK: mark}]
    elif holder.unit in changes and isinstance(unit, dict):
        changes[holder.unit] = changes[holder.unit] | {_MARK: mark}
    elif isinstance(unit, dict):
        changes[*holder.unit, _MARK] = mark
