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
)
from ctxdu.sources.messages.forms.media import read_rest
from ctxdu.sources.messages.piece import Place, compact, plain

_LIST_KEYS = ("messages", "input", "contents")
_SYSTEM_KEYS = ("system", "instructions", "systemInstruction", "system_instruction")


_GEMINI_LISTS = ("functionDeclarations", "function_declarations")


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
        read_tools(found, body.get(tools_key), (tools_key,))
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


def read_tools(found: Collector, tools: Any, at: Place) -> None:
    for tool, place in found.entries(tools, at):
        key = next((key for key in _GEMINI_LISTS if tool.get(key)), None)
        if key:
            read_tools(found, tool[key], (*place, key))
        else:
            _read_tool(found, tool, place)


def _read_tool(found: Collector, tool: dict[str, Any], at: Place) -> None:
    inner = values.table(tool.get("function") or tool.get("custom")) or tool
    name = str(inner.get("name") or tool.get("type") or "tool")
    text = compact(tool)
    details: dict[str, Any] = {"slot": at, "is_structured": True}
    if tool.get("type") in ("mcp_toolset", "mcp"):
        # The provider fetches the server's tools. Anthropic also requires one set for each server.
        details = {"is_unsized": True, "protected": tool["type"] == "mcp_toolset"}
    elif tool.get("defer_loading") or inner.get("defer_loading"):
        found.deferred[name] = text
        details = {"size": 0, "is_deferred": True}
    found.add("tool", text, at, name, name=name, basis="estimated", **details)
