"""Decides what a request can spare, and in which order."""

import json
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from ctxdu.io.numbers import laid_out_json
from ctxdu.model.context import (
    Component,
    Context,
    Count,
    Item,
    Ladder,
    LadderMaker,
    Level,
    Renditions,
    Step,
)
from ctxdu.pruning.documents import Document, shorten_markdown
from ctxdu.pruning.ladders import LAST_WORDS, ladders_of
from ctxdu.pruning.sections import document_ladder
from ctxdu.pruning.stubs import is_stub
from ctxdu.pruning.superseded import Record, RecordKind
from ctxdu.pruning.worth import Worth, ages_in_turns
from ctxdu.sources.messages.collector import COMPONENTS
from ctxdu.sources.messages.piece import Piece, compact
from ctxdu.sources.messages.pruning.note import NotedRequest
from ctxdu.sources.messages.request import ModelRequest
from ctxdu.text.sentences import first_sentence

_DROP_SIGNED_THINKING = Step(
    (Worth.SUPERSEDED, -1), "signed thinking, which any other cut would make invalid"
)
_LITERALS = ("enum", "const", "default")


def context_of(request: ModelRequest) -> Context:
    return Pruning(request).context()


class Pruning:
    """`room` is what the messages must fit in, where that is known before fitting."""

    def __init__(
        self, request: ModelRequest, room: int | None = None, pinned: frozenset[str] = frozenset()
    ) -> None:
        self._request = request
        self._noted = NotedRequest(request, pinned)
        history = [piece for piece in self._noted.pieces if piece.component == "messages"]
        ladders = ladders_of(_records(history, request.tokenizer.count), room)
        with_content = {piece.group for piece in history if not piece.is_signed}
        self._ladders = {
            piece.id: ladder
            if piece.protected or piece.group in with_content
            else replace(ladder, drop=_DROP_SIGNED_THINKING)
            for piece, ladder in zip(history, ladders, strict=True)
        }

    def context(self, up_to: Worth = Worth.ESSENTIAL) -> Context:
        """Its ladders cut nothing that is worth more than `up_to`."""
        items: dict[str, list[Item]] = {name: [] for name in COMPONENTS}
        for piece in self._noted.pieces:
            items[piece.component].append(_item(piece, partial(self._ladder, piece, up_to)))
        return Context(
            kind="request",
            name=self._request.name,
            components=tuple(
                Component(name, tuple(found), needs_a_share_to_cut=name == "tools")
                for name, found in items.items()
            ),
            tokenizer=self._request.tokenizer,
            assemble=self._as_json,
            frame=self._noted.frame,
            spoiled=self._spoiled,
            warnings=self._request.warnings,
            unsized=self._request.unsized,
            how_to_size="To size a file or an earlier response, put its content in the request.",
            with_masks=_with_masks,
        )

    def rebuilt(self, renditions: Renditions) -> Any:
        return self._request.rebuilt(self._noted.with_note(renditions))

    def _spoiled(self, renditions: Renditions) -> dict[str, str]:
        return self._request.spoiled(self._noted.with_note(renditions))

    def _ladder(self, piece: Piece, up_to: Worth, level: Level, count: Count) -> Ladder:
        if piece.component == "tools":
            return _tool_ladder(piece)
        if piece.component == "system":
            return _system_ladder(piece, level, count)
        ladder = self._ladders[piece.id].at(level, count)
        return Ladder(ladder.top, tuple(step for step in ladder.steps if step.rank[0] <= up_to))

    def _as_json(self, renditions: Renditions) -> str:
        dumped = laid_out_json(self.rebuilt(renditions), indent=2)
        # A lone surrogate can only be written as a JSON escape.
        return dumped.encode("utf-8", "backslashreplace").decode() + "\n"


def _records(history: Sequence[Piece], count: Count) -> list[Record]:
    ages = ages_in_turns([piece.role == "assistant" for piece in history])
    return [
        Record(
            kind=_kind(piece),
            text=piece.text,
            tool=piece.tool_use,
            call_id=piece.call_id,
            failed=piece.failed,
            is_stub=is_stub(piece.text),
            size=piece.size or count(piece.text),
            age=age,
            group=piece.group,
            protected=piece.protected,
            can_shorten=piece.can_shorten,
        )
        for piece, age in zip(history, ages, strict=True)
    ]


def _kind(piece: Piece) -> RecordKind:
    if piece.kind == "text":
        return "request" if piece.role == "user" else "reply"
    return piece.kind if piece.kind in ("call", "result") else "other"


def _item(piece: Piece, ladder: LadderMaker) -> Item:
    return Item(
        id=piece.id,
        label=piece.label,
        text=piece.text,
        ladder=ladder,
        origin=piece.origin,
        note=piece.origin,
        protected=piece.protected,
        group=piece.group,
        size=piece.size,
        basis=piece.basis,
    )


def _with_masks(context: Context, hide: Callable[[str], str]) -> Context:
    from ctxdu.sources.messages.masking import masked_request

    return masked_request(context, hide)


def _tool_ladder(tool: Piece) -> Ladder:
    """Only a share that the user sets for the tools takes these steps."""

    def briefer(room: int) -> str:
        return compact(_briefer(json.loads(tool.text)))

    drop = Step((Worth.NOTABLE,), "a tool that was never called")
    if not tool.can_shorten:
        return Ladder(tool.text, (drop,))
    return Ladder(tool.text, (Step((Worth.ORDINARY,), "first sentences only", briefer), drop))


def _briefer(schema: Any) -> Any:
    if isinstance(schema, list):
        return [_briefer(child) for child in schema]
    if not isinstance(schema, dict):
        return schema
    briefer = {key: child if key in _LITERALS else _briefer(child) for key, child in schema.items()}
    if isinstance(schema.get("description"), str):
        briefer["description"] = first_sentence(schema["description"])
    return briefer


def _system_ladder(prompt: Piece, level: Level, count: Count) -> Ladder:
    if not prompt.can_shorten:
        return Ladder(prompt.text)

    def first_words(room: int) -> str:
        return shorten_markdown(prompt.text, max(room, LAST_WORDS), count)

    ranks = [(Worth.NEWEST, 0.25), (Worth.NEWEST, 2)]
    ladder = document_ladder(Document(prompt.text), ranks, level, count)
    last = Step((Worth.ESSENTIAL, 1), "no room left", first_words)
    return Ladder(ladder.top, (*ladder.steps, last))
