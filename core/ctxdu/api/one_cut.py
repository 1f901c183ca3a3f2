"""One deep cut of a list of messages that has passed its budget."""

from collections.abc import Callable
from typing import Any, NamedTuple

from ctxdu.api.cuts import Cut, cut_of
from ctxdu.fit import fit
from ctxdu.items.ids import slug
from ctxdu.model import Choices
from ctxdu.model.fitted import Fit
from ctxdu.sources.messages.piece import Piece
from ctxdu.sources.messages.pruning import Pruning
from ctxdu.sources.messages.pruning.ladders import Phase
from ctxdu.sources.messages.request import ModelRequest

# Tuned with `make replay`. Cutting deeper breaks the cache less often, but keeps less.
_SHARE_KEPT = 0.68


class CutMessages(NamedTuple):
    messages: list[Any]
    tokens: int
    cuts: list[Cut]


def cut_deeply(request: ModelRequest, is_pinned: Callable[[int], bool], budget: int) -> CutMessages:
    """`is_pinned` is asked about a message's index."""
    pinned = [piece for piece in request.pieces if _stays_whole(piece, is_pinned)]
    pins = frozenset(piece.id for piece in pinned)
    untouchable = sum(map(request.size_of, pinned))
    room = max(1, budget - untouchable)
    pruning = Pruning(request, room, pins)

    # Only what is of ordinary worth goes to make room for later calls.
    target = untouchable + int(room * _SHARE_KEPT)
    result = fit(pruning.context(Phase.ORDINARY), Choices(budget=min(target, budget), pins=pins))
    if result.fitted > budget:
        result = fit(pruning.context(), Choices(budget=budget, pins=pins))
    messages = pruning.rebuilt(result.renditions)["messages"]
    return CutMessages(list(messages), result.fitted, _cuts(result, request))


def _stays_whole(piece: Piece, is_pinned: Callable[[int], bool]) -> bool:
    if piece.component != "messages" or piece.message is None:
        return True
    return is_pinned(piece.message) and not piece.is_signed


def _cuts(result: Fit, request: ModelRequest) -> list[Cut]:
    pieces = {piece.id: piece for piece in request.pieces}
    return [cut_of(row, _lasting_id(pieces[row.item.id])) for row in result.cuts]


def _lasting_id(piece: Piece) -> str:
    """Unlike its place in the list, this stays the same when earlier messages go."""
    return f"{piece.kind}/{piece.call_id or slug(piece.label)}"
