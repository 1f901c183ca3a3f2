"""What each piece of a conversation is worth keeping. No model is asked.

The weights were tuned with `make replay`, which replays real transcripts and checks what the
agent's next call needed.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ctxdu.model import Count, ToolAction, Waste
from ctxdu.shorten.output import standout_lines
from ctxdu.shorten.signals import gives_a_cause, sets_a_rule
from ctxdu.shorten.stub import is_stub
from ctxdu.sources.messages.piece import Piece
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

LASTING_GIST = 150
"""The tokens that are kept of a lasting piece, at the least."""
# Chosen: old lasting pieces must not crowd out the work in hand.
_MOST_FOR_LASTING = 0.3
_REST_OF_A_TURN = 60
"""About what stays with a lasting reply or result: its call, and stubs."""
_STATES_A_CONCLUSION = re.compile(r"root.?cause|culprit|caused by|\bdeci(?:ded|sion)\b", re.I)


@dataclass(frozen=True, kw_only=True)
class PieceWorth:
    age: int
    """In turns of the model. The newest is 0."""
    per_token: float
    is_bulky: bool
    """Large enough that shortening it comes before dropping its turn."""
    waste: Waste | None = None
    lasts: bool = False
    """It holds the user's words, a decision, or an error that still stands."""

    @property
    def of_its_turn(self) -> float:
        return _TURN_WEIGHT / (_HEAD_START + self.age)


def assess(pieces: Sequence[Piece], count: Count, room: int | None) -> dict[str, PieceWorth]:
    """By id. `room` is what the pieces must fit in, where that is known."""
    ages = _ages(pieces)
    sizes = {piece.id: piece.size or count(piece.text) for piece in pieces}
    wastes = dict(_wastes(pieces))
    allowance = _MOST_FOR_LASTING * (sum(sizes.values()) if room is None else room)
    lasting = _lasting([piece for piece in pieces if piece.id not in wastes], sizes, allowance)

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
            lasts=piece.id in lasting,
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


def _lasting(pieces: Sequence[Piece], sizes: dict[str, int], allowance: float) -> set[str]:
    """The most important of those that should last, as far as the allowance goes."""
    candidates = [(claim, piece) for piece in reversed(pieces) if (claim := _claim_to_last(piece))]
    candidates.sort(key=lambda pair: -pair[0])
    lasting = set()
    for _, piece in candidates:
        allowance -= min(sizes[piece.id], LASTING_GIST)
        if piece.role != "user":
            allowance -= _REST_OF_A_TURN
        if allowance < 0:
            break
        lasting.add(piece.id)
    return lasting


def _claim_to_last(piece: Piece) -> int:
    """Higher claims are met first, and among equals the newest. 0 is no claim."""
    if piece.kind == "text" and piece.role == "user":
        return 4 if sets_a_rule(piece.text) else 2
    is_file = piece.tool_use is not None and piece.tool_use.action in ("read", "write", "edit")
    if piece.kind not in ("text", "result") or is_file:
        return 0
    if _STATES_A_CONCLUSION.search(piece.text):
        return 3
    if piece.kind == "text":
        return 1 if gives_a_cause(piece.text) or sets_a_rule(piece.text) else 0
    return 1 if piece.failed or standout_lines(piece.text) else 0
