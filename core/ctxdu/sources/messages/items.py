"""The pieces of a request as items, each with a ladder that keeps it valid."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

from ctxdu.items.document import document_ladder
from ctxdu.items.ids import Ids
from ctxdu.items.results import Result, shrinking
from ctxdu.model import Count, Item, Ladder, Level, Stage, Step, Tokenizer
from ctxdu.shorten.data import json_in, shorten_json
from ctxdu.shorten.markdown import Document, shorten_markdown
from ctxdu.shorten.text import first_sentence
from ctxdu.sources.messages.pieces import Piece
from ctxdu.tokens.images import image_tokens, pixel_size

_GIST, _STUB = 120, 24
_LITERALS = ("enum", "const", "default")


def piece_item(piece: Piece, value: Any, ids: Ids, tokenizer: Tokenizer, is_newest: bool) -> Item:
    is_message = piece.component == "messages" and len(piece.unit) > 1
    name = piece.tool if piece.kind == "tool" else piece.role
    id = ids.next(f"{piece.unit[1]}-{name}" if is_message else name)
    if piece.kind in ("image", "opaque"):
        ladder = partial(_whole_ladder, text := _opaque_text(piece, value))
        if (encoded := _attachment(value)) is None and piece.kind == "opaque":
            return Item(id, piece.label, text, ladder, basis="estimated")
        size = image_tokens(pixel_size(encoded), tokenizer.name)
        return Item(id, piece.label, text, ladder, size=size, basis="estimated")
    if piece.kind == "tool":
        return Item(
            id, piece.label, _compact(value), partial(_tool_ladder, value), basis="estimated"
        )
    if piece.component == "system":
        return Item(id, piece.label, value, partial(_system_ladder, Document(value)))
    text = value if isinstance(value, str) else _compact(value)
    return Item(id, piece.label, text, partial(_message_ladder, piece.kind, text, is_newest))


def _compact(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _attachment(block: Any) -> str | None:
    """The base64 of an image or file in a block."""
    if not isinstance(block, dict) or block.get("type") in ("text", "redacted_thinking"):
        return None
    for key in ("data", "file_data", "url", "image_url", "source", "file", "input_audio"):
        value = block.get(key)
        if found := (value if isinstance(value, str) else _attachment(value)):
            return found
    return None


def _opaque_text(piece: Piece, block: Any) -> str:
    if piece.kind == "image" or _attachment(block):
        return f"[{block.get('type')}]"
    if isinstance(block, dict) and isinstance(block.get("thinking"), str):
        return block["thinking"] or "[thinking]"
    return _compact(block)


def _whole_ladder(text: str, level: Level, count: Count) -> Ladder:
    return Ladder(text, (Step((Stage.DROP,), "oldest turn"),))


def _tool_ladder(tool: Any, level: Level, count: Count) -> Ladder:
    steps = (
        Step((Stage.STUB, 3), "first sentences only", lambda room: _compact(_briefer(tool))),
        Step((Stage.DROP, 1), "tool never called"),
    )
    return Ladder(_compact(tool), steps)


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
