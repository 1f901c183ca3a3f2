"""Reads each form of message. Frameworks mix them, so each message is recognised on its own."""

from typing import Any

from ctxdu.io import values
from ctxdu.sources.messages.collector import Collector
from ctxdu.sources.messages.forms import (
    blocks,
    chat,
    langchain,
    parts,
    pydantic_ai,
    responses,
    tools,
)
from ctxdu.sources.messages.forms.rest import read_rest
from ctxdu.sources.messages.places import Place, plain

_LIST_KEYS = ("messages", "input", "contents")
_SYSTEM_KEYS = ("system", "instructions", "systemInstruction", "system_instruction")


def list_key(body: dict[str, Any]) -> str:
    return next((key for key in _LIST_KEYS if key in body), "messages")


def model_of(data: Any) -> str:
    """The model that a body names, or else the one that its saved history last used."""
    body = data if isinstance(data, dict) else {"messages": data}
    if body.get("model"):
        return str(body["model"])
    for message in reversed(values.tables(body.get(list_key(body)))):
        if "role" in message:
            break
        if model := values.text(message.get("model_name")) or langchain.model_of(message):
            return model
    return ""


def read_body(found: Collector, body: dict[str, Any], start: int = 0) -> None:
    """The messages before index `start` are passed over."""
    key = list_key(body)
    messages = body.get(key)
    for system_key in _SYSTEM_KEYS:
        _read_system(found, plain(body.get(system_key)), (system_key,))
    pydantic_ai.read_instructions(found, messages)
    for tools_key in ("tools", "functions"):
        tools.read_tools(found, body.get(tools_key), (tools_key,))
    if key != "messages" and isinstance(messages, str):
        found.message = 0
        found.speak_as("user")
        found.text(messages, (key,), (key,))
        return
    for index, (message, at) in enumerate(found.entries(messages, (key,), start), start):
        found.message = index
        before = len(found.pieces)
        _read_message(found, message, at)
        if len(found.pieces) == before:
            found.text("", at, ())
            if "content" not in message and "parts" not in message:
                read_rest(found, message, at)


def _read_system(found: Collector, system: Any, at: Place) -> None:
    """It is text, blocks, Gemini's parts, or a message."""
    if not isinstance(system, dict):
        blocks.read_content(found, system, at, at)
    elif "parts" in system:
        parts.read_parts(found, system["parts"], "system", (*at, "parts"))
    elif "content" in system:
        blocks.read_content(found, system["content"], at, (*at, "content"))
    else:
        blocks.read_block(found, system, at, at)


def _read_message(found: Collector, message: dict[str, Any], at: Place) -> None:
    if pydantic_ai.is_message(message):
        pydantic_ai.read_message(found, message, at)
    elif "parts" in message:
        parts.read_message(found, message, at)
    elif message.get("type", "message") == "message":
        chat.read_message(found, message, at)
    elif langchain.is_message(message):
        langchain.read_message(found, message, at)
    else:
        responses.read_item(found, message, at)
