"""Writes renditions back into a request body, sharing all that they leave alone."""

import json
from collections.abc import Sequence
from typing import Any

from ctxdu.io.spelling import spelled_float
from ctxdu.model import Renditions
from ctxdu.sources.messages.cache_marks import moved_marks
from ctxdu.sources.messages.piece import Piece
from ctxdu.sources.messages.places import REMOVED, Place, changed, value_at

# Lists that providers reject when they are empty.
_NEVER_EMPTY = ("thinking_blocks", "functionDeclarations", "function_declarations")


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
