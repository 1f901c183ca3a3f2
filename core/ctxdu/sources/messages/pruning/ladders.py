"""The pieces of a request as items, each with a ladder that keeps it valid."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

from ctxdu.items.document import document_ladder
from ctxdu.items.results import Result, shrinking
from ctxdu.model import Count, Item, Ladder, Level, Stage, Step
from ctxdu.model.context import LadderMaker
from ctxdu.shorten.data import json_in, shorten_json
from ctxdu.shorten.markdown import Document, shorten_markdown
from ctxdu.shorten.text import first_sentence
from ctxdu.sources.messages.piece import Piece
from ctxdu.sources.messages.places import compact

_GIST, _STUB = 120, 24
_LITERALS = ("enum", "const", "default")


def piece_item(piece: Piece, is_newest: bool) -> Item:
    return Item(
        id=piece.id,
        label=piece.label,
        text=piece.text,
        ladder=_ladder_maker(piece, is_newest),
        origin=piece.origin,
        note=piece.origin,
        protected=piece.protected,
        group=piece.group,
        size=piece.size,
        basis=piece.basis,
    )


def _ladder_maker(piece: Piece, is_newest: bool) -> LadderMaker:
    if not piece.can_shorten:
        return partial(_whole_ladder, piece.text)
    if piece.kind == "tool":
        return partial(_tool_ladder, json.loads(piece.text))
    if piece.component == "system":
        return partial(_system_ladder, Document(piece.text))
    return partial(_message_ladder, piece.kind, piece.text, is_newest)


def _whole_ladder(text: str, level: Level, count: Count) -> Ladder:
    return Ladder(text, (Step((Stage.DROP,), "oldest turn"),))


def _tool_ladder(tool: Any, level: Level, count: Count) -> Ladder:
    steps = (
        Step((Stage.STUB, 3), "first sentences only", lambda room: compact(_briefer(tool))),
        Step((Stage.DROP, 1), "tool never called"),
    )
    return Ladder(compact(tool), steps)


def _briefer(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_briefer(child) for child in schema]
    if not isinstance(schema, dict):
        return schema
    briefer = {key: child if key in _LITERALS else _briefer(child) for key, child in schema.items()}
    if isinstance(schema.get("description"), str):
        briefer["description"] = first_sentence(schema["description"])
    return briefer


def _system_ladder(document: Document, level: Level, count: Count) -> Ladder:
    def first_words(room: int) -> str:
        return shorten_markdown(document.text, max(room, _STUB), count)

    ladder = document_ladder(document, [(Stage.VITAL_STUB, 1), (Stage.VITAL_STUB, 3)], level, count)
    return Ladder(
        ladder.top, (*ladder.steps, Step((Stage.VITAL_DROP,), "no room left", first_words))
    )


def _message_ladder(kind: str, text: str, is_newest: bool, level: Level, count: Count) -> Ladder:
    result, level = Result("", "", text), level if kind == "result" else None

    def down_to(least: int) -> Callable[[int], str]:
        if kind == "call" and (arguments := json_in(text)) is not None:
            return lambda room: shorten_json(arguments, max(room, least), count)
        return shrinking(result, least, level, count)

    if is_newest:
        steps: tuple[Step, ...] = (
            Step(
                (Stage.STUB, 2),
                "newest turn, too long",
                down_to(_GIST * (2 if kind == "result" else 8)),
            ),
            Step(
                (Stage.VITAL_STUB, 2 if kind == "text" else 0),
                "newest turn, too long",
                down_to(_STUB),
            ),
        )
    else:
        reason = "older result" if kind == "result" else "older message"
        steps = (
            Step((Stage.DETAIL if kind == "result" else Stage.SUMMARY,), reason, down_to(_GIST)),
            Step((Stage.STUB,), reason, down_to(_STUB)),
            Step((Stage.DROP,), "oldest turn"),
        )
    return Ladder(result.at(level, count), steps)
