"""Moves `cache_control` from a block that is dropped to one that remains."""

from collections.abc import Sequence
from typing import Any

from ctxdu.io import values
from ctxdu.model import Renditions
from ctxdu.sources.messages.piece import Piece
from ctxdu.sources.messages.places import Place, value_at

_MARK = "cache_control"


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
