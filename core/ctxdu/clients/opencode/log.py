"""Reads OpenCode's exports: `{info, messages}`.

Before version 2, a message is `{info, parts}`. Since then it has a `type` and its own content.
"""

import base64
import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from ctxdu.clients.content import MARK, quoted_answers, unknown_entries
from ctxdu.clients.events import (
    Call,
    Clearing,
    Compaction,
    Entry,
    EntryKind,
    Record,
    Thread,
    entries_in,
    image_entry,
    through_first_call,
)
from ctxdu.clients.tools import ToolUse
from ctxdu.io.values import number, table, tables, text
from ctxdu.model.facts import Link
from ctxdu.tokens.media import pixel_size

STORE_START = b"SQLite format 3\0"
ID_SUFFIX = "-ctxdu"
"""In a trimmed copy, it follows the id that a message or part first had."""

_NOT_SENT = (
    "step-start",
    "step-finish",
    "patch",
    "snapshot",
    "compaction",
    "retry",
    "agent",
    "subtask",
)

_NOT_SENT_IN_2 = ("agent-switched", "model-switched", "location-switched", "idle")
_SENT_AS_TEXT = ("text/plain", "application/x-directory")
# Chosen, not fitted: first guesses at a summary that only the provider can read.
_TYPICAL_SUMMARY = 2000
_LARGEST_SUMMARY = 20_000
_LONGEST_KEPT_RESULT = 1250  # In characters. OpenCode 2's own figure.

_REFUSALS = (
    "The user rejected",
    "The user dismissed",
    "Tool execution aborted",
    "Tool execution interrupted",
)
_FEEDBACK = "with the following feedback:"
_REPORT = re.compile(r"<(?:task_result|subagent [^>]*)>(.*)</(?:task_result|subagent)>", re.S)
_NO_ANSWER = "Unanswered"


def is_version_2(version: str) -> bool:
    major = version.partition(".")[0]
    return major.isdecimal() and int(major) >= 2


def first_id(id: object) -> str:
    return text(id).partition(ID_SUFFIX)[0]


def recognises(record: Record) -> bool:
    return isinstance(record.get("info"), dict) and isinstance(record.get("messages"), list)


class OpenCodeReader:
    def __init__(self) -> None:
        self._thread = Thread("opencode")
        self._header: Record = {}
        self._cleared: dict[str, float] = {}

    def feed(self, record: Record) -> None:
        header, messages = table(record.get("info")), tables(record.get("messages"))
        self._header = header
        location = table(header.get("location", header))
        thread = self._thread = Thread(
            "opencode",
            session=text(header.get("id")),
            version=text(header.get("version")),
            title=text(header.get("title")),
            folder=text(location.get("directory")),
            route=next(filter(None, map(_provider_of, reversed(messages))), ""),
        )
        mark = table(table(header.get("metadata")).get(MARK))
        if path := text(mark.get("path")):
            thread.original = Link(path, text(mark.get("session")) or None)
        if any("parts" in message for message in messages):
            self._read_version_1(messages)
        else:
            # A session that was carried over by an upgrade still names the version that began it.
            thread.version = thread.version if is_version_2(thread.version) else "2"
            if sources := table(record.get("instructions")):
                thread.snapshot = sources | {"folder": thread.folder}
            _read_version_2(thread, header, messages)

    def _read_version_1(self, messages: list[Record]) -> None:
        thread = self._thread
        reverted_from = table(self._header.get("revert")).get("messageID")
        starts: dict[str, int] = {}
        request: Record = {}
        active_until = None
        for message in messages:
            info, parts = table(message.get("info")), tables(message.get("parts"))
            self._clear_until(time_of(info, "created"))
            starts[text(info.get("id"))] = len(thread.events)
            if reverted_from and info.get("id") == reverted_from:
                active_until = len(thread.events)
            request = next((part for part in parts if part.get("type") == "compaction"), request)
            self._read_message(info, parts, request, starts)
        self._clear_until(math.inf)
        thread.opening = through_first_call(thread.events)
        thread.events = thread.events[:active_until]

    def _clear_until(self, now: float) -> None:
        """A pruned output leaves the window when it was pruned, not where it is logged."""
        if due := frozenset(id for id, when in self._cleared.items() if when <= now):
            self._thread.events.append(Clearing(due))
            self._cleared = {id: when for id, when in self._cleared.items() if id not in due}

    def _read_message(
        self, info: Record, parts: list[Record], request: Record, starts: dict[str, int]
    ) -> None:
        thread = self._thread
        is_user = info.get("role") == "user"
        entries = [entry for part in parts for entry in self._entries_of(part, is_user)]
        _mark_commentary(entries, info)
        _date(entries, info)
        call = None if is_user else call_of(info, self._header)
        if call:
            call.billed = self._steps_of(info, parts)
            thread.last_call = call
            thread.calls.append(call)
        if info.get("summary") is True:
            if not info.get("error") and any(entry.kind == "reply" for entry in entries):
                self._compact(call, entries, request, starts)
        elif call:
            call.response = [entry for entry in entries if entry.kind != "result"]
            thread.events += [call, *(entry for entry in entries if entry.kind == "result")]
        else:
            thread.events += entries

    def _steps_of(self, info: Record, parts: list[Record]) -> list[Call]:
        """A message that took several steps has the usage of only the last."""
        ends = [part for part in parts if part.get("type") == "step-finish"]
        steps = (call_of(info | {"tokens": end.get("tokens")}, self._header) for end in ends)
        return [step for step in steps if step] if len(ends) > 1 else []

    def _compact(
        self, call: Call | None, entries: list[Entry], request: Record, starts: dict[str, int]
    ) -> None:
        """The summary's own usage describes the history that it replaces."""
        thread = self._thread
        last = next((e for e in reversed(thread.events) if isinstance(e, Call)), call)
        compaction = Compaction(
            size_before=last.prompt if last else 0, is_automatic=bool(request.get("auto"))
        )
        tail = thread.events[starts.get(text(request.get("tail_start_id")), len(thread.events)) :]
        summary = [replace(entry, kind="summary") for entry in entries if entry.kind == "reply"]
        thread.compactions.append(compaction)
        # A tail that reaches past an earlier compaction holds what that one kept twice.
        thread.events += [compaction, *summary, *dict.fromkeys(entries_in(tail))]

    def _entries_of(self, part: Record, is_user: bool) -> Iterator[Entry]:
        kind, id, words = text(part.get("type")), first_id(part.get("id")), text(part.get("text"))
        if kind == "text":
            if not part.get("ignored"):
                yield Entry(id=id, kind=_kind_of_text(part, is_user), text=words)
        elif kind == "reasoning":
            yield Entry(id=id, kind="thinking", text=words)
        elif kind == "tool":
            yield from self._tool_entries(part, text(part.get("callID")) or id)
        elif kind == "file":
            if text(part.get("mime")).startswith("image/"):
                yield image_entry(id, part.get("url"))
        elif kind not in _NOT_SENT:
            yield from unknown_entries(id, kind, part, self._thread.unknown)

    def _tool_entries(self, part: Record, id: str) -> Iterator[Entry]:
        state = table(part.get("state"))
        tool = ToolUse(
            name=text(part.get("tool")), arguments=state.get("input"), folder=self._thread.folder
        )
        yield Entry(id=id, kind="call", text=tool.text, tool=tool, call_id=id)
        if state.get("status") in ("completed", "error"):
            output = text(state.get("output", state.get("error")))
            images = [file.get("url") for file in tables(state.get("attachments"))]
            if when := time_of(state, "compacted"):
                self._cleared[id] = when
            yield result_of(id, tool, state, output=output, images=images)

    def thread(self) -> Thread:
        return self._thread


def _provider_of(message: Record) -> str:
    info = table(message.get("info", message))
    return text(info.get("providerID")) or text(table(info.get("model")).get("providerID"))


def _kind_of_text(part: Record, is_user: bool) -> EntryKind:
    if part.get("synthetic"):
        return "notice"
    return "request" if is_user else "reply"


def _read_version_2(thread: Thread, session: Record, messages: list[Record]) -> None:
    reverted_from = table(session.get("revert")).get("messageID")
    active_until = None
    keepable: list[Entry] = []
    starts: dict[str, int] = {}
    for message in messages:
        if reverted_from and message.get("id") == reverted_from:
            active_until = len(thread.events)
        kind = text(message.get("type"))
        call = call_of(message, session)
        starts[text(message.get("id"))] = len(keepable)
        before = len(thread.events)
        if call and kind != "assistant":
            call.model = call.model or (thread.last_call.model if thread.last_call else "")
            thread.side_calls.append(call)
        if kind == "assistant":
            _read_response(thread, message, call)
        elif kind == "compaction":
            first_kept = text(table(message.get("metadata")).get("keepID"))
            start = starts.get(first_kept, len(keepable)) if first_kept else len(keepable)
            _read_compaction(thread, message, keepable[start:])
        elif kind not in _NOT_SENT_IN_2:
            thread.events += _input_entries(thread, message)
        entries = entries_in(thread.events[before:])
        _date(entries, message)
        if kind not in ("compaction", "system"):
            keepable += entries
    thread.opening = through_first_call(thread.events)
    thread.events = thread.events[:active_until]


def _input_entries(thread: Thread, message: Record) -> Iterator[Entry]:
    kind = text(message.get("type"))
    id = first_id(message.get("id"))
    words = text(message.get("text"))
    if kind == "user":
        for skill in tables(message.get("skills")):
            yield from _skill_entries(id, skill)
        if words:
            yield Entry(id=id, kind="request", text=words)
        for file in tables(message.get("files")):
            yield from attachment_entries(id, file)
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


def attachment_entries(id: str, file: Record) -> Iterator[Entry]:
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
    id = first_id(message.get("id"))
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
    _mark_commentary(response, message)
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


def _read_compaction(thread: Thread, message: Record, kept: list[Entry]) -> None:
    """One that is running, or has failed, leaves the window as it was."""
    if message.get("status", "completed") != "completed":
        return
    compaction = Compaction(
        size_before=thread.last_call.prompt if thread.last_call else 0,
        is_automatic=message.get("reason") == "auto",
    )
    id = first_id(message.get("id"))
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
    else:
        thread.events += _retold(kept)


def _retold(entries: list[Entry]) -> Iterator[Entry]:
    """What a compaction keeps is sent as plain text: no thinking, no images, and short results."""
    for entry in entries:
        if entry.kind == "result":
            yield replace(entry, text=entry.text[:_LONGEST_KEPT_RESULT], images=())
        elif entry.kind != "thinking" and not entry.images:
            yield entry


def time_of(holder: Record, name: str) -> float:
    """In milliseconds since the epoch, or 0."""
    when = table(holder.get("time")).get(name)
    return when if isinstance(when, int | float) else 0


def seconds_of(message: Record) -> float | None:
    return time_of(message, "created") / 1000 or None


def _date(entries: list[Entry], message: Record) -> None:
    """What a compaction kept has its time already."""
    time = seconds_of(message)
    for entry in entries:
        entry.time = entry.time or time


def call_of(message: Record, session: Record) -> Call | None:
    tokens = table(message.get("tokens"))
    cache = table(tokens.get("cache"))
    prompt = number(tokens.get("input")) + number(cache.get("read")) + number(cache.get("write"))
    if not prompt:
        return None
    output = number(tokens.get("output"))
    reasoning = number(tokens.get("reasoning"))
    # Version 2 leaves reasoning out of `output`. Earlier ones differ, and the total settles it.
    is_version_2 = "content" in message or "type" in message
    if is_version_2 or number(tokens.get("total")) > prompt + output or reasoning > output:
        output += reasoning
    created = time_of(message, "created")
    # A fork copies its parent's messages with new ids, but with their old times.
    is_forked = 0 < created < time_of(session, "created")
    return Call(
        # In an export that was redacted for sharing, several messages can have one id.
        id=f"{text(message.get('id'))}:{created}:{prompt}",
        prompt=prompt,
        output=output,
        model=text(message.get("modelID")) or text(table(message.get("model")).get("id")),
        reasoning=reasoning or None,
        time=seconds_of(message),
        cache_read=number(cache.get("read")),
        cache_write=number(cache.get("write")),
        is_inherited=is_forked or ID_SUFFIX in text(message.get("id")),
    )


def result_of(
    id: str, tool: ToolUse, state: Record, *, output: str, images: Sequence[object]
) -> Entry:
    metadata = table(state.get("metadata"))
    failed = state.get("status") == "error" or bool(metadata.get("exit"))
    is_refusal = failed and output.startswith(_REFUSALS)
    return Entry(
        id=id,
        kind="result",
        text=output,
        tool=tool,
        call_id=id,
        failed=failed,
        images=[pixel_size(image) for image in images],
        answers=[pair for pair in quoted_answers(output) if pair[1] != _NO_ANSWER],
        is_interruption=is_refusal,
        typed=output.partition(_FEEDBACK)[2].strip() if is_refusal else "",
        agent=text(metadata.get("sessionID")) or text(metadata.get("sessionId")),
    )


def _mark_commentary(entries: list[Entry], message: Record) -> None:
    for entry in entries:
        entry.is_commentary = entry.kind == "reply" and message.get("finish") == "tool-calls"


def unwrapped(entry: Entry) -> str:
    if entry.kind == "notice":
        return entry.text if entry.text.startswith("$ ") else ""  # The user ran a command.
    is_report = entry.tool and entry.tool.brings_a_report
    report = _REPORT.search(entry.text) if is_report else None
    return report[1].strip() if report else entry.text
