"""A request with its secrets masked, and without the signatures that the masks made false."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

from ctxdu.io import values
from ctxdu.io.parsing import parse_json
from ctxdu.model.context import Context, Renditions
from ctxdu.sources.messages.forms import model_of
from ctxdu.sources.messages.forms.parts import SIGNATURE_KEYS
from ctxdu.sources.messages.piece import REMOVED, Piece, Place, changed
from ctxdu.sources.messages.pruning import context_of
from ctxdu.sources.messages.request import ModelRequest
from ctxdu.sources.messages.validity import is_bound_to_history, needed_by_older_models

_CALL_KEYS = ("functionCall", "function_call", "function", "tool_name")
# Gemini's own part, its endpoint for OpenAI's form, pydantic-ai and LiteLLM.
_SIGNATURE_HOLDERS = (
    (),
    ("extra_content", "google"),
    ("provider_details",),
    ("provider_specific_fields",),
)
# Gemini requires a signature on a call, and takes this one for a call that it did not write.
_NOT_GEMINIS_OWN = "skip_thought_signature_validator"


class _UnsignedRequest(ModelRequest):
    """Its signed thinking is left out when it is rebuilt, so the other pieces keep their ids."""

    def forced_drops(self, renditions: Renditions) -> list[Piece]:
        return [p for p in self.pieces if p.is_signed and renditions.get(p.id)]


def masked_request(context: Context, hide: Callable[[str], str]) -> Context:
    whole = context.assemble({item.id: item.text for item in context.items()})
    hidden = hide(whole)
    if hidden == whole:
        return context
    real = parse_json(whole, context.name)
    masked = parse_json(hidden, context.name)
    body = real if isinstance(real, dict) else {"messages": real}
    is_bound = is_bound_to_history(body, model_of(body))
    masked = changed(masked, _unsigning(real, masked, (), is_bound))

    request = ModelRequest(masked, context.name, context.tokenizer)
    real_texts = {item.id: item.text for item in context.items()}
    signed = [piece for piece in request.pieces if piece.is_signed]
    if is_bound or any(piece.text != real_texts.get(piece.id) for piece in signed):
        history = [piece for piece in request.pieces if piece.message is not None]
        if not is_bound and isinstance(masked, dict) and needed_by_older_models(history):
            # With thinking on, they reject a turn of tool calls that does not start with it.
            masked = changed(masked, {("thinking",): REMOVED})
        request = _UnsignedRequest(masked, context.name, context.tokenizer)
    new = context_of(request)
    return replace(
        context,
        components=new.components,
        assemble=new.assemble,
        frame=new.frame,
        spoiled=new.spoiled,
    )


def _unsigning(real: Any, masked: Any, at: Place, is_bound: bool) -> dict[Place, Any]:
    """Changes for the signed forms that no signed piece stands for: Gemini's and the proxies'."""
    changes: dict[Place, Any] = {}
    if isinstance(real, list):
        for index, (old, new) in enumerate(zip(real, masked, strict=True)):
            if _is_relayed_thinking(old) and (is_bound or old != new):
                changes[*at, index] = REMOVED
            else:
                changes |= _unsigning(old, new, (*at, index), is_bound)
    elif isinstance(real, dict):
        for key in real.keys() & masked.keys():
            changes |= _unsigning(real[key], masked[key], (*at, key), is_bound)
        if real != masked:
            is_call = any(key in real for key in _CALL_KEYS)
            for place in _gemini_signatures(real):
                changes[*at, *place] = _NOT_GEMINIS_OWN if is_call else REMOVED
    return changes


def _is_relayed_thinking(value: Any) -> bool:
    """Claude's signed thinking, as OpenRouter and Bedrock's Converse API hold it."""
    block = values.table(value)
    if block.get("type") == "reasoning.text":
        return bool(block.get("signature"))
    inner = values.table(values.table(block.get("reasoningContent")).get("reasoningText"))
    return bool(inner.get("signature"))


def _gemini_signatures(part: dict[str, Any]) -> Iterator[Place]:
    for holder in _SIGNATURE_HOLDERS:
        fields = part
        for key in holder:
            fields = values.table(fields.get(key))
        yield from ((*holder, key) for key in SIGNATURE_KEYS if fields.get(key))
