"""A request to a model: its tokenizer, its pieces and their size, and the request once cut."""

from dataclasses import replace
from functools import cached_property
from typing import Any

from ctxdu.clients.models import is_known_model, tokenizer_for_model
from ctxdu.io import values
from ctxdu.model.context import Renditions, Tokenizer
from ctxdu.pruning.thinking import SPOILED
from ctxdu.sources.messages.collector import Collector
from ctxdu.sources.messages.forms import list_key, model_of, read_body
from ctxdu.sources.messages.piece import Piece, compact, plain
from ctxdu.sources.messages.rebuild import rebuild, value_of
from ctxdu.sources.messages.validity import (
    call_points,
    grouped,
    invalidated,
    is_bound_to_history,
)
from ctxdu.tokens import ANY_MODEL_TOKENIZER, tokenizer_named

# OpenAI's published figure: three tokens of markup, and one for the role.
_TOKENS_AROUND_A_MESSAGE = 4
_UNSIZED_NAMED = 5
_KEPT_BY_THE_PROVIDER = ("previous_response_id", "conversation", "cachedContent", "cached_content")


_ANTHROPIC_BLOCKS = ("tool_use", "tool_result", "server_tool_use", "thinking", "redacted_thinking")
_ANTHROPIC_CALL_ID = "toolu_"
_OPENAI_BLOCKS = ("input_text", "output_text")
_OPENAI_ITEMS = ("function_call", "custom_tool_call", "reasoning", "program")


class ModelRequest:
    """`body` is a whole request, or just its list of messages. It is never changed or copied.

    In renditions, a piece that is empty or absent is dropped. The messages before index `start`
    are not read, which serves only to size the later ones.
    """

    def __init__(self, body: Any, name: str, tokenizer: Tokenizer, start: int = 0) -> None:
        self.name = name
        self.tokenizer = tokenizer
        self._is_bare = not isinstance(body, dict)
        self._body: dict[str, Any] = {"messages": body} if self._is_bare else body
        model = model_of(self._body)
        is_bound = is_bound_to_history(self._body, model)
        found = Collector(name, tokenizer, model)
        read_body(found, self._body, start)
        self.is_compacted = found.compacted_at is not None
        self.pieces = grouped(_after_compaction(found), self._body, is_bound)
        self._sent = [piece for piece in self.pieces if piece.is_sent]
        self._bound = [piece for piece in self._sent if piece.is_signed and is_bound]
        self._corrections: dict[tuple[str, str], int] = {}

    def size_of(self, piece: Piece) -> int:
        return self.tokenizer.count(piece.text) if piece.size is None else piece.size

    def frame(self, renditions: Renditions) -> int:
        """Tokens beyond the sum of the kept pieces. Less than 0 if much thinking must go."""
        forced = self.forced_drops(renditions)
        tokens = -sum(map(self.size_of, forced))
        if forced:
            renditions = _without(renditions, forced)
        envelopes = {envelope for id, envelope in self._envelopes if renditions.get(id)}
        tokens += len(envelopes) * _TOKENS_AROUND_A_MESSAGE
        tokens += sum(size for id, size in self._call_names.items() if renditions.get(id))
        for piece in self._structured:
            text = renditions.get(piece.id)
            if text and text != piece.text:
                tokens += self._correction(piece, text)
        return tokens

    def forced_drops(self, renditions: Renditions) -> list[Piece]:
        """The signed thinking that these renditions keep but spoil. `rebuilt` leaves it out."""
        if not self._bound:
            return []
        # A component is also weighed alone, and the others are then absent, not dropped.
        others = [
            piece
            for pieces in self._unsigned_by_component
            if any(piece.id in renditions for piece in pieces)
            for piece in pieces
        ]
        return invalidated(self._bound, others, renditions)

    def spoiled(self, renditions: Renditions) -> dict[str, str]:
        """The reason for each of the forced drops, by id."""
        return {piece.id: SPOILED for piece in self.forced_drops(renditions)}

    def rebuilt(self, renditions: Renditions) -> Any:
        """The request in the form given. Untouched messages are the very same objects."""
        renditions = _without(renditions, self.forced_drops(renditions))
        body = rebuild(self._body, self.pieces, renditions)
        return list(body[list_key(body)]) if self._is_bare else body

    def message_sizes(self) -> list[int]:
        """Each message, uncut. With `fixed_size` they make the total."""
        sizes = self._sizes_by_message
        last = self.pieces[-1].message if self.pieces else None
        return [] if last is None else [sizes.get(index, 0) for index in range(last + 1)]

    @property
    def fixed_size(self) -> int:
        """What stands outside the list of messages: the system prompt and the tools."""
        return self._sizes_by_message.get(None, 0)

    def call_points(self) -> list[int]:
        """Each n for which the first n messages are a request that an agent could have sent."""
        return call_points([piece for piece in self.pieces if piece.message is not None])

    @cached_property
    def unsized(self) -> tuple[str, ...]:
        """What is sent, but cannot be sized from the request alone."""
        pieces = [piece for piece in self._sent if piece.is_unsized]
        labels = [f"{piece.label} ({piece.origin})" for piece in pieces]
        return (*labels, *(key for key in _KEPT_BY_THE_PROVIDER if self._body.get(key)))

    @property
    def warnings(self) -> tuple[str, ...]:
        return unsized_warnings(self.unsized)

    @cached_property
    def _envelopes(self) -> list[tuple[str, object]]:
        """The message, tool or system block that each piece is wrapped in."""
        return [(piece.id, piece.unit[:2]) for piece in self._sent if not piece.is_deferred]

    @cached_property
    def _call_names(self) -> dict[str, int]:
        """A call also costs its tool's name, and a token to set that off."""
        count = self.tokenizer.count
        return {piece.id: count(piece.name) + 1 for piece in self._sent if piece.kind == "call"}

    @cached_property
    def _structured(self) -> list[Piece]:
        return [piece for piece in self._sent if piece.is_structured and piece.can_shorten]

    @cached_property
    def _unsigned_by_component(self) -> list[list[Piece]]:
        unsigned = [piece for piece in self._sent if not piece.is_signed]
        components = {piece.component for piece in unsigned}
        return [[piece for piece in unsigned if piece.component == name] for name in components]

    @cached_property
    def _sizes_by_message(self) -> dict[int | None, int]:
        sizes: dict[int | None, int] = {}
        envelopes = set()
        for piece in self._sent:
            size = self.size_of(piece) + self._call_names.get(piece.id, 0)
            if not piece.is_deferred and piece.unit[:2] not in envelopes:
                envelopes.add(piece.unit[:2])
                size += _TOKENS_AROUND_A_MESSAGE
            sizes[piece.message] = sizes.get(piece.message, 0) + size
        return sizes

    def _correction(self, piece: Piece, text: str) -> int:
        """Data is sent as a value, so the spacing of its rendition does not count."""
        if (piece.id, text) not in self._corrections:
            value = value_of(piece, text)
            sent = value if isinstance(value, str) else compact(value)
            count = self.tokenizer.count
            self._corrections[piece.id, text] = count(sent) - count(text)
        return self._corrections[piece.id, text]


def unsized_warnings(unsized: tuple[str, ...]) -> tuple[str, ...]:
    if not unsized:
        return ()
    named = ", ".join(unsized[:_UNSIZED_NAMED])
    if len(unsized) > _UNSIZED_NAMED:
        named += f" and {len(unsized) - _UNSIZED_NAMED} more"
    return (f"cannot be sized, so the real total may be higher: {named}",)


def _after_compaction(found: Collector) -> list[Piece]:
    """History that a compaction block has replaced stays in the list, but costs nothing."""
    pieces = list(found.pieces)
    for index, piece in enumerate(pieces[: found.compacted_at or 0]):
        if piece.component == "messages":
            pieces[index] = piece._replace(size=0, slot=(), is_sent=False)
    return pieces


def _without(renditions: Renditions, pieces: list[Piece]) -> Renditions:
    return {**renditions, **{piece.id: "" for piece in pieces}}


def tokenizer_for_request(data: Any) -> Tokenizer:
    """Its model's, or else its form's, or else the one that no other exceeds."""
    model = model_of(data)
    if is_known_model(model):
        return tokenizer_for_model(model)
    messages = data.get(list_key(data)) if isinstance(data, dict) else data
    # The first message that tells decides, so a history keeps its tokenizer as it grows.
    for message in messages if isinstance(messages, list) else ():
        if name := _tokenizer_of_form(values.table(plain(message))):
            return replace(tokenizer_named(name), exact=False)
    return tokenizer_named(ANY_MODEL_TOKENIZER)


def _tokenizer_of_form(message: dict[str, Any]) -> str | None:
    kinds = [block.get("type") for block in _maps(message.get("content"))]
    calls = _maps(message.get("tool_calls"))
    # Proxies put Claude's replies into OpenAI's forms, but keep its ids and its thinking.
    ids = [message.get("call_id"), *(call.get("id") for call in calls)]
    is_proxied = any(values.text(id).startswith(_ANTHROPIC_CALL_ID) for id in ids)
    if is_proxied or message.get("thinking_blocks") or any(k in _ANTHROPIC_BLOCKS for k in kinds):
        return "claude"
    is_chat = any("function" in call for call in calls)
    if is_chat or message.get("type") in _OPENAI_ITEMS or any(k in _OPENAI_BLOCKS for k in kinds):
        return "o200k_base"
    return None


def _maps(entries: Any) -> list[dict[str, Any]]:
    if not isinstance(entries, list | tuple):
        return []
    return [values.table(plain(entry)) for entry in entries]
