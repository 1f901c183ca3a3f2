"""Finds what a model sees in an OpenAI or Anthropic request body, and where it is."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import reduce
from operator import getitem
from typing import Any

from ctxdu.io.parsing import kind_of
from ctxdu.items.tool_labels import tool_label
from ctxdu.model.errors import InputError
from ctxdu.model.text import one_line
from ctxdu.shorten.data import json_in

Place = tuple[str | int, ...]
_SYSTEM_ROLES = ("system", "developer")
_LABEL_WIDTH = 60


@dataclass(frozen=True)
class Piece:
    component: str
    kind: str
    """One of text, call, result, tool, image and opaque. The last two cannot be shortened."""
    label: str
    unit: Place
    """What is removed to drop it."""
    slot: Place
    """Where its value is."""
    role: str = ""
    call: str | None = None
    """The id that ties a call to its result."""
    tool: str = ""


@dataclass
class _Reader:
    name: str
    labels: dict[str, str] = field(default_factory=dict)

    def message(self, message: Any, at: Place) -> Iterator[Piece]:
        if not isinstance(message, dict):
            raise InputError(self.name, f"{spell(at)}: expected a map, not {kind_of(message)}")
        role, kind = str(message.get("role", "assistant")), str(message.get("type", "message"))
        if kind in ("function_call", "custom_tool_call"):
            key = "arguments" if "arguments" in message else "input"
            yield self._call(message, message.get("call_id"), at, at, key)
        elif kind.endswith("_output") and "output" in message:
            yield from self._result(message["output"], message.get("call_id"), at, (*at, "output"))
        elif kind != "message":
            yield Piece(
                component="messages",
                kind="opaque",
                label=kind.replace("_", " "),
                unit=at,
                slot=at,
                role=role,
            )
        elif role in ("tool", "function"):
            call = message.get("tool_call_id", message.get("name"))
            yield from self._result(message.get("content"), call, at, (*at, "content"))
        else:
            component = "system" if role in _SYSTEM_ROLES else "messages"
            yield from self.content(message.get("content"), component, role, at, (*at, "content"))
            yield from self._chat_calls(message, at)

    def _chat_calls(self, message: dict[str, Any], at: Place) -> Iterator[Piece]:
        if isinstance(legacy := message.get("function_call"), dict):
            yield self._call(legacy, legacy.get("name"), at, (*at, "function_call"), "arguments")
        for index, call in enumerate(self.listed(message, "tool_calls", at)):
            place = (*at, "tool_calls", index)
            if not isinstance(call, dict):
                raise InputError(self.name, f"{spell(place)}: expected a map, not {kind_of(call)}")
            key, field = ("custom", "input") if "custom" in call else ("function", "arguments")
            if isinstance(call.get(key), dict):
                yield self._call(call[key], call.get("id"), at, (*place, key), field)

    def content(
        self, content: Any, component: str, role: str, unit: Place, at: Place
    ) -> Iterator[Piece]:
        if isinstance(content, str):
            yield Piece(
                component=component,
                kind="text",
                label=f"{role}: {one_line(content, _LABEL_WIDTH)}",
                unit=unit,
                slot=at,
                role=role,
            )
        elif isinstance(content, list):
            for index, block in enumerate(content):
                yield from self._block(block, component, role, (*at, index))
        elif content is not None:
            cause = f"{spell(at)}: expected text or a list, not {kind_of(content)}"
            raise InputError(self.name, cause)

    def _block(self, block: Any, component: str, role: str, at: Place) -> Iterator[Piece]:
        kind = str(block.get("type")) if isinstance(block, dict) else "text"
        if not isinstance(block, dict):
            yield from self.content(block, component, role, at, at)
        elif isinstance(block.get("text"), str):
            yield from self.content(block["text"], component, role, at, (*at, "text"))
        elif kind.endswith("tool_use"):
            yield self._call(block, block.get("id"), at, at, "input")
        elif kind == "tool_result":
            yield from self._result(
                block.get("content"), block.get("tool_use_id"), at, (*at, "content")
            )
        else:
            piece_kind = "image" if "image" in kind else "opaque"
            yield Piece(
                component=component,
                kind=piece_kind,
                label=f"{role}: {kind.replace('_', ' ')}",
                unit=at,
                slot=at,
                role=role,
            )

    def _call(self, call: dict[str, Any], id: Any, unit: Place, at: Place, key: str) -> Piece:
        given, tool = call.get(key), str(call.get("name"))
        label = tool_label(tool, (json_in(given) if isinstance(given, str) else None) or given)
        self.labels[str(id)] = label
        kind, slot = ("call", (*at, key)) if key in call else ("opaque", at)
        return Piece(
            component="messages",
            kind=kind,
            label=f"call: {label}",
            unit=unit,
            slot=slot,
            role="assistant",
            call=str(id),
            tool=tool,
        )

    def _result(self, content: Any, id: Any, unit: Place, at: Place) -> Iterator[Piece]:
        label = f"result: {self.labels.get(str(id), 'unknown call')}"
        inner = [] if isinstance(content, dict) else self.content(content, "", "", unit, at)
        slots = [(p.kind.replace("text", "result"), p.slot) for p in inner] or [("opaque", unit)]
        for kind, slot in slots:
            yield Piece(
                component="messages",
                kind=kind,
                label=label,
                unit=unit,
                slot=slot,
                role="tool",
                call=str(id),
            )

    def listed(self, parent: dict[str, Any], key: str, at: Place = ()) -> list[Any]:
        value = parent.get(key)
        if not isinstance(value, list | None):
            cause = f"{spell((*at, key))}: expected a list, not {kind_of(value)}"
            raise InputError(self.name, cause)
        return value or []


def pieces(body: dict[str, Any], name: str) -> Iterator[Piece]:
    reader = _Reader(name)
    for key in ("system", "instructions"):
        yield from reader.content(body.get(key), "system", "system", (key,), (key,))
    for key in ("tools", "functions"):
        for index, tool in enumerate(reader.listed(body, key)):
            if not isinstance(tool, dict):
                raise InputError(name, f"{key}[{index}]: expected a map, not {kind_of(tool)}")
            inner = tool["function"] if isinstance(tool.get("function"), dict) else tool
            label = str(inner.get("name") or tool.get("type") or "tool")
            yield Piece(
                component="tools",
                kind="tool",
                label=label,
                unit=(key, index),
                slot=(key, index),
                tool=label,
            )
    key = "messages" if "messages" in body else "input"
    if key == "input" and isinstance(body[key], str):
        yield from reader.content(body[key], "messages", "user", (key,), (key,))
    else:
        for index, message in enumerate(reader.listed(body, key)):
            yield from reader.message(message, (key, index))


def value_at(body: Any, place: Place) -> Any:
    return reduce(getitem, place, body)


def spell(place: Place) -> str:
    return "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in place)[1:]
