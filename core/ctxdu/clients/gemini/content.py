"""The parts of Gemini CLI's messages as entries."""

from collections.abc import Iterator

from ctxdu.clients.events import (
    Entry,
    Record,
    image_entry,
)
from ctxdu.clients.tools import ToolUse
from ctxdu.clients.unknown import unknown_entries
from ctxdu.io.values import spelled, table, tables, text
from ctxdu.shorten.data import json_in

_REFERENCED_FILES = "--- Content from referenced files ---"


def _parts(content: object) -> list[Record]:
    parts = content if isinstance(content, list) else [content]
    return [{"text": part} if isinstance(part, str) else table(part) for part in parts]


def _is_snapshot(words: str) -> bool:
    return "<state_snapshot>" in words[:2000]


def snapshots_in(message: Record) -> list[str]:
    if message.get("type") != "user":
        return []
    written = (text(part.get("text")) for part in _parts(message.get("content")))
    return [words for words in written if _is_snapshot(words)]


def response_entries(id: str, message: Record, tools: dict[str, ToolUse]) -> Iterator[Entry]:
    if thoughts := tables(message.get("thoughts")):
        yield Entry(
            id=id, kind="thinking", text="\n".join(text(one.get("description")) for one in thoughts)
        )
    parts = [part for part in _parts(message.get("content")) if not part.get("thought")]
    if words := "".join(text(part.get("text")) for part in parts):
        yield Entry(id=id, kind="reply", text=words)
    for part in parts:
        if not part.keys() & {"text", "functionCall", "inlineData"}:
            yield from unknown_entries(id, next(iter(part), ""), part)
    inline = [table(part["functionCall"]) for part in parts if "functionCall" in part]
    for use in tables(message.get("toolCalls")) or inline:
        call_id = text(use.get("id"))
        tool = tools[call_id] = ToolUse(name=text(use.get("name")), arguments=use.get("args"))
        yield Entry(id=call_id or id, kind="call", text=tool.text, tool=tool, call_id=call_id)


def _answers(tool: ToolUse | None, output: str) -> list[tuple[str, str]]:
    """Answers are logged by the positions of their questions."""
    if tool is None or not tool.questions:
        return []
    given = table(table(json_in(output)).get("answers"))
    answers = [text(given.get(str(position))) for position in range(len(tool.questions))]
    return [pair for pair in zip(tool.questions, answers, strict=True) if pair[1]]


def user_entries(
    id: str, content: object, tools: dict[str, ToolUse], answered: set[str]
) -> Iterator[Entry]:
    """A result can be logged both with its call and as a user's part; it counts once."""
    is_attached = False
    for part in _parts(content):
        words = text(part.get("text"))
        is_attached |= _REFERENCED_FILES in words
        if result := table(part.get("functionResponse")):
            call_id, body = text(result.get("id")), table(result.get("response"))
            if not call_id or call_id not in answered:
                answered.add(call_id)
                output = spelled(body.get("output", body))
                yield Entry(
                    id=call_id or id,
                    kind="result",
                    text=output,
                    tool=tools.get(call_id),
                    call_id=call_id,
                    failed="error" in body,
                    answers=_answers(tools.get(call_id), output),
                )
        elif "inlineData" in part:
            yield image_entry(id, table(part["inlineData"]).get("data"))
        elif words.lstrip().startswith("<session_context>"):
            yield Entry(id=id, kind="instructions", text=words, label="Session context")
        elif _is_snapshot(words):
            yield Entry(id=id, kind="summary", text=words)
        elif words:
            yield Entry(id=id, kind="notice" if is_attached else "request", text=words)
        else:
            yield from unknown_entries(id, next(iter(part), ""), part)
