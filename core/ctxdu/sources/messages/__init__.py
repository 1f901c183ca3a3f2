"""An OpenAI or Anthropic request body. Whatever is cut, the bundle is again a valid body."""

import json
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ctxdu.clients.models import tokenizer_for_model
from ctxdu.items.ids import Ids
from ctxdu.model import Component, Context, Item, Renditions
from ctxdu.model.options import Options
from ctxdu.sources.messages.items import piece_item
from ctxdu.sources.messages.pieces import Piece, pieces, spell, value_at
from ctxdu.sources.messages.rebuild import rebuild
from ctxdu.sources.offer import Offer

_TOKENS_AROUND_A_MESSAGE = 4


def open_offer(offer: Offer) -> Context | None:
    return read(offer.data, offer.name, offer.options) if recognises(offer.data) else None


def recognises(data: Any) -> bool:
    if isinstance(data, list):
        return bool(data) and all(
            isinstance(message, dict) and "role" in message for message in data
        )
    if not isinstance(data, dict):
        return False
    messages = data.get("messages")
    has_roles = isinstance(messages, list) and any(
        isinstance(message, dict) and "role" in message for message in messages
    )
    return has_roles or ("model" in data and ("messages" in data or "input" in data))


def read(data: Any, name: str, options: Options) -> Context:
    """`data` is a whole body, or just its list of messages."""
    body = {"messages": data} if isinstance(data, list) else data
    tokenizer = options.tokenizer or tokenizer_for_model(str(body.get("model", "")))
    found = list(pieces(body, name))
    groups, protected = _groups(found), _protected(found, body)
    newest = groups[-1] if groups else None
    ids = {component: Ids(component) for component in ("system", "tools", "messages")}
    placed = []
    for piece, group in zip(found, groups, strict=True):
        item = piece_item(
            piece, value_at(body, piece.slot), ids[piece.component], tokenizer, group == newest
        )
        origin = spell(piece.unit[:2])
        placed.append(
            (
                piece,
                replace(
                    item, origin=origin, note=origin, group=group, protected=piece in protected
                ),
            )
        )
    components = tuple(
        Component(key, tuple(item for piece, item in placed if piece.component == key))
        for key in ids
    )
    assemble, frame = partial(rebuild, body, placed, body is not data), partial(_frame, placed)
    return Context(
        kind="request",
        name=name,
        components=components,
        tokenizer=tokenizer,
        assemble=assemble,
        frame=frame,
    )


def _groups(found: Sequence[Piece]) -> list[str | None]:
    """An assistant's whole turn, reasoning included, goes with the results of its calls."""
    groups: list[str | None] = []
    by_call: dict[str | None, str | None] = {}
    for index, piece in enumerate(found):
        before = found[index - 1] if index else None
        if piece.role == "assistant":
            group = groups[-1] if before and before.role == "assistant" else f"turn {index}"
            by_call[piece.call] = group
        elif piece.role == "tool":
            group = by_call.get(piece.call, f"result {piece.unit}")
        else:
            group = f"message {piece.unit[:2]}" if piece.component == "messages" else None
        groups.append(group)
    return groups


def _protected(found: Sequence[Piece], body: dict[str, Any]) -> set[Piece]:
    """What a valid and useful request cannot do without."""
    asked = [piece for piece in found if piece.role == "user"]
    messages = [piece for piece in found if piece.component == "messages"]
    ends = {piece.unit[:2] for piece in (*asked[:1], *asked[-1:], *messages[-1:])}
    called = {piece.tool for piece in messages}
    choice = json.dumps(body.get("tool_choice", body.get("function_call")))
    tools = [piece for piece in found if piece.kind == "tool"]
    needed = [tool for tool in tools if tool.tool in called or json.dumps(tool.tool) in choice]
    return {
        *(piece for piece in messages if piece.unit[:2] in ends),
        *(piece for piece in found if piece.component == "system"),
        *(needed or tools[:1]),
    }


def _frame(placed: Sequence[tuple[Piece, Item]], renditions: Renditions) -> int:
    messages = {piece.unit[:2] for piece, item in placed if renditions.get(item.id)}
    return len(messages) * _TOKENS_AROUND_A_MESSAGE
