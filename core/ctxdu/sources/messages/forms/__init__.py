"""Reads each form of message. Frameworks mix them, so each message is recognised on its own."""

from typing import Any

from ctxdu.sources.messages.collector import Collector
from ctxdu.sources.messages.forms import blocks, chat, parts, responses, tools
from ctxdu.sources.messages.places import Place

_LIST_KEYS = ("messages", "input", "contents")


def list_key(body: dict[str, Any]) -> str:
    return next((key for key in _LIST_KEYS if key in body), "messages")


def read_body(found: Collector, body: dict[str, Any]) -> None:
    for key in ("system", "instructions"):
        blocks.read_content(found, body.get(key), (key,), (key,))
    for key in ("tools", "functions"):
        tools.read_tools(found, body.get(key), (key,))
    key = list_key(body)
    if key != "messages" and isinstance(body[key], str):
        found.message = 0
        found.speak_as("user")
        found.text(body[key], (key,), (key,))
        return
    for index, (message, at) in enumerate(found.entries(body.get(key), (key,))):
        found.message = index
        before = len(found.pieces)
        _read_message(found, message, at)
        if len(found.pieces) == before:
            found.text("", at, ())


def _read_message(found: Collector, message: dict[str, Any], at: Place) -> None:
    if "parts" in message:
        parts.read_message(found, message, at)
    elif message.get("type", "message") != "message":
        responses.read_item(found, message, at)
    else:
        chat.read_message(found, message, at)
