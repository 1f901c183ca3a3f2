"""What each piece of a conversation is worth keeping. No model is asked.

The weights were tuned with `make replay`, which replays real transcripts and checks what the
agent's next call needed.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ctxdu.model import Count, ToolAction, Waste
from ctxdu.shorten.stub import is_stub
from ctxdu.sources.messages.piece import Piece
from ctxdu.sources.messages.pruning.lasting import LASTING_GIST, Claim, granted_claims
from ctxdu.sources.superseded import LaterResults, ToolResult

# A file's text is worth most, since the next edit must quote it exactly.
_RESULT_WEIGHTS: dict[ToolAction, float] = {"read": 10, "edit": 2, "write": 2, "agent": 2}
_CALL_WEIGHTS: dict[ToolAction, float] = {"write": 6, "edit": 3, "plan": 3}
_USER_WEIGHT = 8
_OTHER_WEIGHT = 1
_TURN_WEIGHT = 3
"""For a turn's bare record: what was called, with stubs in place of the rest."""
_HEAD_START = 2
"""Added to each age, so that the last few turns are worth about the same."""
_TYPICAL_SIZE = 500
_SIZE_EXPONENT = 0.6
"""A piece twice as long is not twice as useful, so each of its tokens is worth less."""


@dataclass(frozen=True, kw_only=True)
class PieceWorth:
    age: int
    """In turns of the model. The newest is 0."""
    per_token: float
    is_bulky: bool
    """Large enough that shortening it comes before dropping its turn."""
    waste: Waste | None = None
    claim: Claim = Claim.NONE
    """Why it should outlast ordinary pieces, if it should and there is room for it to."""

    @property
    def of_its_turn(self) -> float:
        return _TURN_WEIGHT / (_HEAD_START + self.age)


def assess(pieces: Sequence[Piece], count: Count, room: int | None) -> dict[str, PieceWorth]:
    """By id. `room` is what the pieces must fit in, where that is known."""
    ages = _ages(pieces)
    sizes = {piece.id: piece.size or count(piece.text) for piece in pieces}
    wastes = dict(_wastes(pieces))
    current = [piece for piece in pieces if piece.id not in wastes]
    claims = granted_claims(current, sizes, sum(sizes.values()) if room is None else room)

    last_touched: dict[str, int] = {}
    for piece in pieces:
        for path in piece.tool_use.paths if piece.tool_use else ():
            last_touched[path] = ages[piece.id]

    worths = {}
    for piece in pieces:
        # Whatever a later step refers to is nearly as fresh as that step.
        paths = piece.tool_use.paths if piece.tool_use else ()
        freshness = min([ages[piece.id], *(last_touched[path] + 1 for path in paths)])
        bulk = (max(1, sizes[piece.id]) / _TYPICAL_SIZE) ** _SIZE_EXPONENT
        worths[piece.id] = PieceWorth(
            age=ages[piece.id],
            per_token=_weight(piece) / (_HEAD_START + freshness) / bulk,
            is_bulky=sizes[piece.id] > LASTING_GIST * 2,
            waste=wastes.get(piece.id),
            claim=claims.get(piece.id, Claim.NONE),
        )
    return worths


def _ages(pieces: Sequence[Piece]) -> dict[str, int]:
    """A turn is a reply of the model and all that follows it, up to the next."""
    ages = {}
    age = 0
    later_role = ""
    for piece in reversed(pieces):
        if later_role == "assistant" and piece.role != "assistant":
            age += 1
        ages[piece.id] = age
        later_role = piece.role
    return ages


def _weight(piece: Piece) -> float:
    if piece.role == "user":
        return _USER_WEIGHT
    if piece.tool_use is None:
        return _OTHER_WEIGHT
    weights = _CALL_WEIGHTS if piece.kind == "call" else _RESULT_WEIGHTS
    return weights.get(piece.tool_use.action, _OTHER_WEIGHT)


def _wastes(pieces: Sequence[Piece]) -> Iterator[tuple[str, Waste]]:
    later = LaterResults()
    failed = {piece.call_id for piece in pieces if piece.failed}
    written: set[str] = set()
    has_later_list = False
    for piece in reversed(pieces):
        tool = piece.tool_use
        if piece.kind == "result":
            result = ToolResult(tool, piece.text, piece.failed)
            if waste := later.supersede(result):
                yield piece.id, waste
            # A stub is no copy of what it stands for.
            if not is_stub(piece.text) or (tool and tool.action != "read"):
                later.add(result)
        elif piece.kind == "call" and tool and tool.replaces_todo_list:
            if has_later_list:
                yield piece.id, Waste.REPLACED_LIST
            has_later_list = True
        elif piece.kind == "call" and tool:
            if tool.paths and written.issuperset(tool.paths):
                yield piece.id, Waste.REWRITTEN
            if tool.action == "write" and piece.call_id not in failed:
                written.update(tool.paths)
