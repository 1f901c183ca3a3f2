"""A `{role, content}` message: Anthropic's, OpenAI Chat's, and what proxies add to them."""

from typing import Any

from ctxdu.io import values
from ctxdu.sources.messages.collector import Collector
from ctxdu.sources.messages.forms import blocks
from ctxdu.sources.messages.forms.media import read_rest
from ctxdu.sources.messages.piece import Place, plain


def read_message(found: Collector, message: dict[str, Any], at: Place) -> None:
    role = str(message.get("role", "assistant"))
    if role in ("tool", "function"):
        found.answer(message.get("tool_call_id", message.get("name")))
        blocks.read_result(found, message.get("content"), at, (*at, "content"))
        return
    found.speak_as(role)
    if found.role == "assistant":
        read_reasoning(found, message, at)
    blocks.read_content(found, message.get("content"), at, (*at, "content"))
    if found.role == "assistant":
        _read_calls(found, message, at)
        _read_other_replies(found, message, at)


def read_reasoning(found: Collector, message: dict[str, Any], at: Place) -> None:
    """LiteLLM gives the same thinking both as blocks and as text. It is sent once."""
    if message.get("thinking_blocks"):
        for block, place in found.entries(message["thinking_blocks"], (*at, "thinking_blocks")):
            blocks.read_thinking(found, block, place, id_word="thinking")
        return
    for key in ("reasoning_content", "reasoning"):
        if text := values.text(message.get(key)):
            found.reasoning(text, (*at, key), (*at, key))
            return
    for detail in values.tables(message.get("reasoning_details")):
        if text := values.text(detail.get("text") or detail.get("summary")):
            found.opaque("reasoning", text, at, id_word="rest")


def _read_calls(found: Collector, message: dict[str, Any], at: Place) -> None:
    if legacy := values.table(plain(message.get("function_call"))):
        name = legacy.get("name")
        found.call(name, name, legacy.get("arguments"), at, (*at, "function_call", "arguments"))
    if message.get("tool_calls") is None:
        return
    for call, place in found.entries(message["tool_calls"], (*at, "tool_calls")):
        key, field = ("custom", "input") if call.get("custom") else ("function", "arguments")
        inner = values.table(plain(call.get(key)))
        found.call(call.get("id"), inner.get("name"), inner.get(field), at, (*place, key, field))
        read_rest(found, call, at, key, "extra_content", "provider_specific_fields")


def _read_other_replies(found: Collector, message: dict[str, Any], at: Place) -> None:
    if refusal := values.text(message.get("refusal")):
        found.text(refusal, at, (*at, "refusal"))
    details = values.tables(message.get("reasoning_details"))
    if any(detail.get("type") == "reasoning.encrypted" for detail in details):
        found.unsized("encrypted reasoning", at)
    if message.get("audio"):
        found.unsized("audio", at)
