"""OpenCode's exports: `{info, messages}`. Before version 2, a message is `{info, parts}`."""

import math
from collections.abc import Iterator
from dataclasses import replace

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
from ctxdu.clients.opencode import version_2
from ctxdu.clients.opencode.calls import call_of, result_of, time_of
from ctxdu.clients.tools import ToolUse
from ctxdu.clients.unknown import unknown_entries
from ctxdu.io.values import table, tables, text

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
        )
        if any("parts" in message for message in messages):
            self._read_version_1(messages)
        else:
            version_2.read_messages(thread, header, messages)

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
        kind, id, words = text(part.get("type")), text(part.get("id")), text(part.get("text"))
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


def _kind_of_text(part: Record, is_user: bool) -> EntryKind:
    if part.get("synthetic"):
        return "notice"
    return "request" if is_user else "reply"
