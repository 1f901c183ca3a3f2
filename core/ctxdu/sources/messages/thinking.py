"""When Claude's signed thinking must stay, and when it must go."""

import re
from collections.abc import Sequence
from typing import Any

from ctxdu.io import values
from ctxdu.model import Renditions
from ctxdu.sources.messages.piece import Piece

SPOILED = "the provider rejects signed thinking after a cut"
# The models before Fable 5.1. A date after the version is no part of it.
_OLDER_MODEL = re.compile(r"claude-3\b|(opus|sonnet|haiku|fable|mythos)-(4\b|5\b(?!-[1-9]\b))")


def is_bound_to_history(body: dict[str, Any], model: str) -> bool:
    """Whether an edit makes the provider reject later thinking. Assumed of an unknown model."""
    if not model:
        # Only older models take a fixed budget for thinking.
        return values.table(body.get("thinking")).get("type") != "enabled"
    return not _OLDER_MODEL.search(re.sub(r"[.\s_]", "-", model.lower()))


def needed_by_older_models(history: Sequence[Piece]) -> list[Piece]:
    """A turn that is still calling tools must keep the thinking that opened it, and its latest."""
    answered = {piece.message for piece in history if piece.role == "tool"}
    thinking: list[Piece] = []
    for piece in history:
        if piece.role == "user" and piece.message not in answered:
            thinking = []
        elif piece.is_signed:
            thinking.append(piece)
    return thinking[:1] + thinking[-1:]


def invalidated(
    signed: Sequence[Piece], others: Sequence[Piece], renditions: Renditions
) -> list[Piece]:
    """The blocks that `renditions` keeps, but that a model which binds them would reject.

    An edit spoils every block after it, and blocks may only go from the front, so all go. They
    do so even if none follows the edit yet: one soon will, and the cache would break again.
    """
    kept = [piece for piece in signed if renditions.get(piece.id)]
    if not kept or any(renditions.get(piece.id) != piece.text for piece in others):
        return kept
    last_gap = max((n for n, p in enumerate(signed) if not renditions.get(p.id)), default=0)
    return [piece for piece in signed[:last_gap] if renditions.get(piece.id)]
