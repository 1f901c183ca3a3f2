"""Whose request it is, and so which tokenizer counts it."""

from dataclasses import replace
from typing import Any

from ctxdu.clients.models import is_known_model, tokenizer_for_model
from ctxdu.io import values
from ctxdu.model import Tokenizer
from ctxdu.sources.messages.forms import list_key, model_of
from ctxdu.sources.messages.places import plain
from ctxdu.tokens import ANY_MODEL_TOKENIZER, tokenizer_named

_ANTHROPIC_BLOCKS = ("tool_use", "tool_result", "server_tool_use", "thinking", "redacted_thinking")
_ANTHROPIC_CALL_ID = "toolu_"
_OPENAI_BLOCKS = ("input_text", "output_text")
_OPENAI_ITEMS = ("function_call", "custom_tool_call", "reasoning", "program")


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
