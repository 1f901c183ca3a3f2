"""A LangChain message, as `model_dump`, `messages_to_dict` or `dumpd` writes it."""

from typing import Any

from ctxdu.io import values
from ctxdu.sources.messages.collector import Collector
from ctxdu.sources.messages.forms import blocks, chat, responses
from ctxdu.sources.messages.piece import Place, plain

_ROLES = {
    "human": "user",
    "ai": "assistant",
    "system": "system",
    "tool": "tool",
    "function": "tool",
    "chat": "user",
}
# Providers repeat a reply's `tool_calls` in its content, each with its own key for the arguments.
CALL_BLOCKS = {"tool_use": "input", "tool_call": "args", "function_call": "arguments"}


def _role_of(message: dict[str, Any]) -> str | None:
    kind = message.get("type")
    if kind == "constructor" and values.texts(message.get("id")):
        kind = message["id"][-1]
    return _ROLES.get(str(kind).lower().removesuffix("chunk").removesuffix("message"))


def _unwrapped(message: dict[str, Any]) -> tuple[dict[str, Any], Place]:
    for key in ("data", "kwargs"):
        if isinstance(message.get(key), dict):
            return message[key], (key,)
    return message, ()


def is_message(message: dict[str, Any]) -> bool:
    return "type" in message and bool(_role_of(message)) and "content" in _unwrapped(message)[0]


def model_of(message: dict[str, Any]) -> str:
    details = values.table(_unwrapped(message)[0].get("response_metadata"))
    return values.text(details.get("model_name") or details.get("model"))


def read_message(found: Collector, message: dict[str, Any], unit: Place) -> None:
    fields, inner = _unwrapped(message)
    at = (*unit, *inner)
    role = str(fields.get("role") or _role_of(message))
    if role == "tool":
        call_id = fields.get("tool_call_id", fields.get("name"))
        found.answer(call_id, failed=fields.get("status") == "error")
        blocks.read_tool_output(found, fields["content"], unit, (*at, "content"))
        return
    found.speak_as(role)
    if found.role == "assistant":
        _read_reply(found, fields, unit, at)
    else:
        blocks.read_content(found, fields["content"], unit, (*at, "content"))


def _read_reply(found: Collector, fields: dict[str, Any], unit: Place, at: Place) -> None:
    start = len(found.pieces)
    extras = values.table(fields.get("additional_kwargs"))
    chat.read_reasoning(found, extras, (*at, "additional_kwargs"))
    calls = [
        entry
        for key in ("tool_calls", "invalid_tool_calls")
        for entry in found.entries(fields.get(key), (*at, key))
    ]
    # The same call may also stand in the content and in the provider's raw fields.
    copies: dict[str, list[Place]] = {str(call.get("id")): [] for call, _ in calls}
    for index, raw in enumerate(values.tables(extras.get("tool_calls"))):
        if str(raw.get("id")) in copies and isinstance(raw.get("function"), dict):
            place = (*at, "additional_kwargs", "tool_calls", index, "function", "arguments")
            copies[str(raw.get("id"))].append(place)
    if isinstance(fields["content"], list):
        for index, block in enumerate(fields["content"]):
            _read_block(found, plain(block), (*at, "content", index), copies)
    elif fields["content"]:
        blocks.read_content(found, fields["content"], unit, (*at, "content"))
    for call, place in calls:
        found.call(call.get("id"), call.get("name"), call.get("args"), unit, (*place, "args"))
        found.amend(copies=tuple(copies[str(call.get("id"))]))
    usage = values.table(values.table(fields.get("usage_metadata")).get("output_token_details"))
    found.measure_thinking(start, values.number(usage.get("reasoning")))


def _read_block(found: Collector, block: Any, at: Place, copies: dict[str, list[Place]]) -> None:
    fields = values.table(block)
    kind = str(fields.get("type"))
    call_id = str(fields.get("call_id") or fields.get("id"))
    if kind in CALL_BLOCKS and call_id in copies:
        if CALL_BLOCKS[kind] in fields:
            copies[call_id].append((*at, CALL_BLOCKS[kind]))
    elif kind != "reasoning":
        blocks.read_block(found, block, at, at)
    elif values.table(fields.get("extras")).get("signature"):
        blocks.add_signed(found, values.text(fields.get("reasoning")), at, name="thinking")
    elif "id" in fields or "summary" in fields:
        responses.read_reasoning(found, fields, at)
    else:
        found.reasoning(values.text(fields.get("reasoning")), at, (*at, "reasoning"))
