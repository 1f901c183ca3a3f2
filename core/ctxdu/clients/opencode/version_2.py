"""OpenCode 2's messages, each of which has a `type` and holds its own content."""

import base64
from collections.abc import Iterator

from ctxdu.clients.events import (
    Call,
    Compaction,
    Entry,
    Record,
    Thread,
    image_entry,
    through_first_call,
)
from ctxdu.clients.opencode.calls import call_of, result_of
from ctxdu.clients.tools import ToolUse
from ctxdu.clients.unknown import unknown_entries
from ctxdu.io.values import table, tables, text

_NOT_SENT = ("agent-switched", "model-switched", "location-switched", "idle")
_SENT_AS_TEXT = ("text/plain", "application/x-directory")
# Chosen, not fitted: first guesses at a summary that only the provider can read.
_TYPICAL_SUMMARY = 2000
_LARGEST_SUMMARY = 20_000


def read_messages(thread: Thread, session: Record, messages: list[Record]) -> None:
    reverted_from = table(session.get("revert")).get("messageID")
    active_until = None
    for message in messages:
        if reverted_from and message.get("id") == reverted_from:
            active_until = len(thread.events)
        kind = text(message.get("type"))
        call = call_of(message, session)
        if kind == "assistant":
            _read_response(thread, message, call)
            continue
        if call:
            call.model = call.model or (thread.last_call.model if thread.last_call else "")
            thread.side_calls.append(call)
        if kind == "compaction":
            _read_compaction(thread, message)
        elif kind not in _NOT_SENT:
            thread.events += _input_entries(thread, message)
    thread.opening = through_first_call(thread.events)
    thread.events = thread.events[:active_until]


def _input_entries(thread: Thread, message: Record) -> Iterator[Entry]:
    kind = text(message.get("type"))
    id = text(message.get("id"))
    words = text(message.get("text"))
    if kind == "user":
        for skill in tables(message.get("skills")):
            yield from _skill_entries(id, skill)
        if words:
            yield Entry(id=id, kind="request", text=words)
        for file in tables(message.get("files")):
            yield from _attachment_entries(id, file)
    elif kind == "skill":
        yield from _skill_entries(id, message)
    elif kind == "system":
        yield Entry(id=id, kind="instructions", text=words, label=text(message.get("description")))
    elif kind == "synthetic":
        yield Entry(id=id, kind="notice", text=words)
    elif kind == "shell":
        output = text(table(message.get("output")).get("output"))
        yield Entry(id=id, kind="notice", text=f"$ {text(message.get('command'))}\n\n{output}")
    else:
        yield from unknown_entries(id, kind, message, thread.unknown)


def _skill_entries(id: str, skill: Record) -> Iterator[Entry]:
    name = text(skill.get("name")) or "unnamed"
    if body := text(skill.get("text")):
        yield Entry(
            id=id, kind="instructions", text=body, label=f"Skill {name}", invoked_skill=name
        )


def _attachment_entries(id: str, file: Record) -> Iterator[Entry]:
    mime = text(file.get("mime"))
    data = text(file.get("data"))
    if mime.startswith("image/"):
        yield image_entry(id, data)
    elif mime in _SENT_AS_TEXT:
        name = text(file.get("name")) or "file"
        yield Entry(id=id, kind="notice", text=_decoded(data), label=f"Attached {name}")


def _decoded(data: str) -> str:
    try:
        return base64.b64decode(data).decode(errors="replace")
    except ValueError:
        return data


def _read_response(thread: Thread, message: Record, call: Call | None) -> None:
    id = text(message.get("id"))
    response: list[Entry] = []
    results: list[Entry] = []
    for part in tables(message.get("content")):
        kind = text(part.get("type"))
        if kind == "text":
            response.append(Entry(id=id, kind="reply", text=text(part.get("text"))))
        elif kind == "reasoning":
            response.append(Entry(id=id, kind="thinking", text=text(part.get("text"))))
        elif kind == "tool":
            use = text(part.get("id")) or id
            state = table(part.get("state"))
            tool = ToolUse(
                name=text(part.get("name")), arguments=state.get("input"), folder=thread.folder
            )
            response.append(Entry(id=use, kind="call", text=tool.text, tool=tool, call_id=use))
            if state.get("status") in ("completed", "error"):
                results.append(_result(use, tool, state))
        else:
            response += unknown_entries(id, kind, part, thread.unknown)
    if call:
        call.response = response
        thread.last_call = call
        thread.calls.append(call)
        thread.events += [call, *results]
    else:
        thread.events += [*response, *results]


def _result(id: str, tool: ToolUse, state: Record) -> Entry:
    parts = tables(state.get("content"))
    error = text(table(state.get("error")).get("message"))
    lines = [error, *(text(part.get("text")) for part in parts)]
    images = [part.get("uri") for part in parts if text(part.get("mime")).startswith("image/")]
    return result_of(id, tool, state, output="\n".join(filter(None, lines)), images=images)


def _read_compaction(thread: Thread, message: Record) -> None:
    """One that is running, or has failed, leaves the window as it was."""
    if message.get("status", "completed") != "completed":
        return
    compaction = Compaction(
        size_before=thread.last_call.prompt if thread.last_call else 0,
        is_automatic=message.get("reason") == "auto",
    )
    id = text(message.get("id"))
    summary = Entry(id=id, kind="summary", text=text(message.get("summary")))
    if not summary.text:
        summary.unlogged = _TYPICAL_SUMMARY
        summary.stretch = _LARGEST_SUMMARY
        summary.note = "encrypted"
    thread.compactions.append(compaction)
    thread.events += [compaction, summary]
    if recent := text(message.get("recent")):
        label = "Recent messages, kept by the compaction"
        thread.events.append(Entry(id=id, kind="notice", text=recent, label=label))
