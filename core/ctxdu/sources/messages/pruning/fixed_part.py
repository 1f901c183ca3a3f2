"""Ladders for the system prompt and the tools, which are cut only when nothing else is left."""

import json
from typing import Any

from ctxdu.items.document import document_ladder
from ctxdu.model import Count, Ladder, Level, Step
from ctxdu.shorten.document import Document, shorten_markdown
from ctxdu.shorten.text import first_sentence
from ctxdu.sources.messages.piece import Piece
from ctxdu.sources.messages.places import compact
from ctxdu.sources.messages.pruning.ladders import LAST_WORDS, Phase

_LITERALS = ("enum", "const", "default")


def tool_ladder(tool: Piece, level: Level, count: Count) -> Ladder:
    """Only a share that the user sets for the tools takes these steps."""

    def briefer(room: int) -> str:
        return compact(_briefer(json.loads(tool.text)))

    drop = Step((Phase.LASTING,), "a tool that was never called")
    if not tool.can_shorten:
        return Ladder(tool.text, (drop,))
    return Ladder(tool.text, (Step((Phase.ORDINARY,), "first sentences only", briefer), drop))


def _briefer(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_briefer(child) for child in schema]
    if not isinstance(schema, dict):
        return schema
    briefer = {key: child if key in _LITERALS else _briefer(child) for key, child in schema.items()}
    if isinstance(schema.get("description"), str):
        briefer["description"] = first_sentence(schema["description"])
    return briefer


def system_ladder(prompt: Piece, level: Level, count: Count) -> Ladder:
    if not prompt.can_shorten:
        return Ladder(prompt.text)

    def first_words(room: int) -> str:
        return shorten_markdown(prompt.text, max(room, LAST_WORDS), count)

    ranks = [(Phase.NEWEST, 0.25), (Phase.NEWEST, 2)]
    ladder = document_ladder(Document(prompt.text), ranks, level, count)
    last = Step((Phase.PROTECTED, 1), "no room left", first_words)
    return Ladder(ladder.top, (*ladder.steps, last))
