"""A `{role, parts}` message, as OpenTelemetry's GenAI conventions or Gemini write it."""

from typing import Any

from ctxdu.io import values
from ctxdu.sources.messages.collector import Collector
from ctxdu.sources.messages.forms import blocks, media
from ctxdu.sources.messages.forms.media import read_rest
from ctxdu.sources.messages.piece import Place, plain

# Gemini's REST API spells its keys one way, and its Python SDK the other.
_CALL_KEYS = ("functionCall", "function_call")
_RESPONSE_KEYS = ("functionResponse", "function_response")
_MEDIA_KEYS = ("inlineData", "inline_data", "fileData", "file_data")
SIGNATURE_KEYS = ("thoughtSignature", "thought_signature")


def read_message(found: Collector, message: dict[str, Any], at: Place) -> None:
    role = str(message.get("role") or "user")
    read_parts(found, message["parts"], role, (*at, "parts"))


def read_parts(found: Collector, parts: Any, role: str, at: Place) -> None:
    found.speak_as(role)
    parts = plain(parts)
    if not isinstance(parts, list):
        blocks.read_content(found, parts, at[:-1], at)
        return
    for index, part in enumerate(map(plain, parts)):
        found.speak_as(role)
        place = (*at, index)
        if not isinstance(part, dict):
            found.text(part, place, place)
        elif "type" in part:
            _read_typed_part(found, part, place)
        else:
            _read_gemini_part(found, part, place)
            if _key_in(part, SIGNATURE_KEYS):
                # The signature holds the model's thinking, and its part must go back as it came.
                found.amend(slot=(), is_unsized=True)


def _read_typed_part(found: Collector, part: dict[str, Any], at: Place) -> None:
    kind = part.get("type")
    if kind in ("reasoning", "thinking") and isinstance(part.get("content"), str):
        found.reasoning(part["content"], at, (*at, "content"))
    elif kind == "tool_call":
        call_id = found.ask_by_name(part.get("id"), part.get("name"))
        found.call(call_id, part.get("name"), part.get("arguments"), at, (*at, "arguments"))
    elif kind == "tool_call_response":
        key = "result" if "result" in part else "response"
        found.answer(found.answer_by_name(part.get("id"), part.get("name")))
        blocks.read_tool_output(found, part.get(key), at, (*at, key))
    else:
        blocks.read_block(found, part, at, at)


def _key_in(part: dict[str, Any], keys: tuple[str, ...]) -> str:
    return next((key for key in keys if part.get(key)), "")


def _read_gemini_part(found: Collector, part: dict[str, Any], at: Place) -> None:
    if key := _key_in(part, _CALL_KEYS):
        call = values.table(plain(part[key]))
        call_id = found.ask_by_name(call.get("id"), call.get("name"))
        found.call(call_id, call.get("name"), call.get("args"), at, (*at, key, "args"))
    elif key := _key_in(part, _RESPONSE_KEYS):
        _read_gemini_response(found, values.table(plain(part[key])), at, (*at, key))
    elif key := _key_in(part, _MEDIA_KEYS):
        media.read_media(found, values.table(plain(part[key])), at)
    elif not isinstance(part.get("text"), str):
        media.read_sealed(found, next(iter(part), "part"), part, at)
    elif part.get("thought"):
        found.reasoning(part["text"], at, (*at, "text"))
    else:
        found.text(part["text"], at, (*at, "text"))


def _read_gemini_response(found: Collector, reply: dict[str, Any], unit: Place, at: Place) -> None:
    response = plain(reply.get("response"))
    fields = values.table(response)
    call_id = found.answer_by_name(reply.get("id"), reply.get("name"))
    found.answer(call_id, failed=bool(fields.get("error")))
    slot: Place = (*at, "response")
    if len(fields) == 1:
        # A tool's text comes wrapped in a map, and is best cut as the text that it is.
        [(key, value)] = fields.items()
        if isinstance(value, str):
            response = value
            slot = (*slot, key)
    found.text(response, unit, slot)
    for part, _ in found.entries(reply.get("parts"), (*at, "parts")):
        if key := _key_in(part, _MEDIA_KEYS):
            media.read_media(found, values.table(part[key]), unit)
        else:
            read_rest(found, part, unit)
