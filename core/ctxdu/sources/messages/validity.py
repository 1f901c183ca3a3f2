"""What must be dropped together, and what must stay, for a request to remain valid.

A step is a turn of the model with all that answers it: results, and the user's next words.
Dropping whole steps keeps calls with their results, reasoning with what follows it, and the
roles in turn.
"""

from collections.abc import Sequence
from typing import Any

from ctxdu.io import values
from ctxdu.model.context import Renditions
from ctxdu.pruning.thinking import binds_thinking
from ctxdu.sources.messages.piece import Piece, compact

_CHOICE_KEYS = ("tool_choice", "function_call", "toolConfig", "tool_config")


def grouped(pieces: Sequence[Piece], body: dict[str, Any], is_bound: bool) -> tuple[Piece, ...]:
    history = [piece for piece in pieces if piece.message is not None]
    steps = _steps(history)
    needed = _needed(history) + ([] if is_bound else needed_by_older_models(history))
    kept_steps = {steps[piece.id] for piece in needed}
    kept_tools = _needed_tools(pieces, body)
    with_content = {piece.message for piece in history if not piece.is_signed}

    def placed(piece: Piece) -> Piece:
        if piece.kind == "tool":
            return piece._replace(protected=piece.id in kept_tools)
        if piece.role == "system":
            return piece._replace(protected=True)
        if is_bound and piece.is_signed and piece.is_sent and piece.message in with_content:
            return piece._replace(group=f"thinking {piece.id}")
        step = steps[piece.id]
        # These are its last two fields. `_replace` takes three times as long.
        return Piece._make((*piece[:-2], step, step in kept_steps))

    return tuple(map(placed, pieces))


def call_points(history: Sequence[Piece]) -> list[int]:
    """The numbers of messages after which no call waits, and the model speaks or the list ends."""
    points = []
    answered = {piece.call_id for piece in history if piece.kind != "call"}
    waiting: set[str | None] = set()
    for index, piece in enumerate(history):
        if index and _starts_a_turn(piece, history[index - 1]):
            # A call that is never answered was given up, and holds nothing back.
            waiting &= answered
            if not waiting:
                points.append(piece.message or 0)
        if piece.kind == "call":
            waiting.add(piece.call_id)
        else:
            waiting.discard(piece.call_id)
    if history and not waiting:
        points.append((history[-1].message or 0) + 1)
    return points


def _steps(history: Sequence[Piece]) -> dict[str, str]:
    """Each piece's step. A result that comes late joins the steps since its call into one."""
    starts = [0]
    calls: dict[str | None, int] = {}
    for index, piece in enumerate(history):
        if index and _starts_a_turn(piece, history[index - 1]):
            starts.append(index)
        if piece.kind == "call":
            calls[piece.call_id] = index
        elif piece.call_id in calls:
            while starts[-1] > calls[piece.call_id]:
                starts.pop()
    steps = {}
    for start, end in zip(starts, [*starts[1:], len(history)], strict=True):
        for piece in history[start:end]:
            steps[piece.id] = f"turn {history[start].message}"
    return steps


def _starts_a_turn(piece: Piece, before: Piece) -> bool:
    is_new_message = piece.message != before.message
    return is_new_message and piece.role == "assistant" and before.role != "assistant"


def _needed(history: Sequence[Piece]) -> list[Piece]:
    spoken = [piece for piece in history if piece.role != "system"]
    asked = [piece for piece in spoken if piece.role == "user"]
    needed = [*spoken[:1], *asked[:1], *asked[-1:], *spoken[-1:]]
    needed += [piece for piece in spoken if piece.protected or not piece.is_sent]
    # Anthropic, whose lists never open with one, wants each system message between a user's
    # message and an assistant's. If its step went, two of them could meet.
    if history and history[0].role != "system":
        needed += [piece for piece in history if piece.id.startswith("system/system")]
    return needed


def _needed_tools(pieces: Sequence[Piece], body: dict[str, Any]) -> set[str]:
    tools = [piece for piece in pieces if piece.kind == "tool"]
    if not tools:
        return set()
    used = {piece.name for piece in pieces if piece.kind == "call"}
    used |= {piece.loads for piece in pieces}
    choice = compact([body.get(key) for key in _CHOICE_KEYS])
    needed = [t for t in tools if t.protected or t.name in used or compact(t.name) in choice]
    loaded = [tool for tool in tools if not tool.is_deferred]
    if len(loaded) < len(tools):
        # Deferred tools are found through the provider's search tool.
        needed += [tool for tool in loaded if "tool_search" in tool.name]
    if all(tool.is_deferred for tool in needed):
        needed += loaded[:1]
    return {tool.id for tool in needed}


def is_bound_to_history(body: dict[str, Any], model: str) -> bool:
    """Whether an edit makes the provider reject later thinking. Assumed of an unknown model."""
    if not model:
        # Only older models take a fixed budget for thinking.
        return values.table(body.get("thinking")).get("type") != "enabled"
    return binds_thinking(model)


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
