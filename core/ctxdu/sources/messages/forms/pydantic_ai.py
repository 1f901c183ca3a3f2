"""A pydantic-ai request or response, as `all_messages_json` writes it."""

from typing import Any

from ctxdu.io import values
from ctxdu.sources.messages.collector import Collector
from ctxdu.sources.messages.forms import blocks, media
from ctxdu.sources.messages.forms.media import read_rest
from ctxdu.sources.messages.piece import Place, plain

_USER_PARTS = ("user-prompt", "retry-prompt", "retry-feedback")


def is_message(message: dict[str, Any]) -> bool:
    return "parts" in message and message.get("kind") in ("request", "response")


def read_instructions(found: Collector, messages: Any) -> None:
    """Every request records the instructions, but only the latest are sent, and only once."""
    for message in reversed(values.tables(messages)):
        if is_message(message) and (text := values.text(message.get("instructions"))):
            found.add("text", text, ("instructions",))
            return


def read_message(found: Collector, message: dict[str, Any], at: Place) -> None:
    start = len(found.pieces)
    is_request = message["kind"] == "request"
    found.speak_as("user" if is_request else "assistant")
    for part, place in found.entries(message["parts"], (*at, "parts")):
        if is_request:
            _read_request_part(found, part, place)
        else:
            _read_response_part(found, part, place)
    usage = values.table(message.get("usage"))
    older_key = values.table(usage.get("details")).get("reasoning_tokens")
    found.measure_thinking(start, values.number(usage.get("output_reasoning_tokens") or older_key))


def _read_request_part(found: Collector, part: dict[str, Any], at: Place) -> None:
    kind = str(part.get("part_kind"))
    content = plain(part.get("content"))
    slot = (*at, "content")
    if kind == "tool-return" or (kind == "retry-prompt" and part.get("tool_name")):
        failed = kind == "retry-prompt" or part.get("outcome", "success") != "success"
        found.answer(part.get("tool_call_id"), failed=failed)
    elif kind in _USER_PARTS:
        found.speak_as("user")
    else:
        # The framework's own records, such as a change of instructions, must all stay.
        found.speak_as("system" if kind == "system-prompt" else "developer")
    if kind == "tool-return" and not part.get("tool_kind"):
        blocks.read_tool_output(found, content, at, slot)
    elif kind in ("user-prompt", "system-prompt"):
        blocks.read_content(found, content, at, slot)
    elif not content or (kind in _USER_PARTS and isinstance(content, str)):
        found.text(content or None, at, slot)
    else:
        # It has a schema, which a shorter form might not meet.
        media.read_sealed(found, kind, content, at)
    if kind not in (*_USER_PARTS, "system-prompt", "tool-return"):
        read_rest(found, part, at, "content")


def _read_response_part(found: Collector, part: dict[str, Any], at: Place) -> None:
    kind = str(part.get("part_kind"))
    content = plain(part.get("content"))
    found.speak_as("assistant")
    if kind == "text":
        found.text(content, at, (*at, "content"))
    elif kind == "thinking":
        _read_thinking(found, part, at)
    elif kind.endswith("tool-call"):
        slot = (*at, "args") if kind == "tool-call" and not part.get("tool_kind") else ()
        found.call(part.get("tool_call_id"), part.get("tool_name"), part.get("args"), at, slot)
    elif kind == "builtin-tool-return":
        found.answer(part.get("tool_call_id"), role="assistant")
        media.read_sealed(found, kind, content, at)
    elif kind == "compaction":
        blocks.read_compaction(found, values.text(content), at)
    elif media.is_media(content):
        media.read_media(found, content, at)
    else:
        media.read_sealed(found, kind, content, at)
        read_rest(found, part, at, "content")


def _read_thinking(found: Collector, part: dict[str, Any], at: Place) -> None:
    text = values.text(part.get("content"))
    if not part.get("signature"):
        found.reasoning(text, at, (*at, "content"))
    elif part.get("provider_name") in ("anthropic", "bedrock", None):
        blocks.add_signed(found, text, at, name="thinking")
    else:
        found.reasoning(text, at, ())
        found.amend(is_unsized=True, basis="estimated")
