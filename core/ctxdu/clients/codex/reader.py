"""Codex's rollouts."""

import re
from collections.abc import Iterator
from dataclasses import replace

from ctxdu.clients.codex.content import answers_in, message_entries
from ctxdu.clients.codex.subagents import SubagentNames
from ctxdu.clients.events import (
    Call,
    Compaction,
    Entry,
    Record,
    Thread,
    UnsupportedError,
    entries_in,
    through_first_call,
    time_in,
)
from ctxdu.clients.tools import ToolUse
from ctxdu.io.values import number, spelled, table, tables, text
from ctxdu.shorten.data import json_in
from ctxdu.tokens.images import pixel_size

_RECORD_TYPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_NOT_SENT = ("world_state", "token_usage_record", "ghost_snapshot")
_RESPONSE_KINDS = ("reply", "thinking", "call")
_FORK_NOTICE = "You are the newly spawned agent."
_REFUSAL = re.compile(r"(?:aborted|rejected) by user")
_EXIT_STATUS = re.compile(
    r'(?:exited with code|Exit code:|"exit_code":) ?(-?\d+)|^Script failed|^apply_patch verif'
)
# Chosen, not fitted: first guesses at an encrypted summary, which the next call's usage corrects.
_ENCRYPTED_CHARACTERS_PER_TOKEN = 6
_TYPICAL_SUMMARY = 2000
_LARGEST_SUMMARY = 20_000


def recognises(record: Record) -> bool:
    return record.get("type") in _RECORD_TYPES and isinstance(record.get("payload"), dict)


class CodexReader:
    def __init__(self) -> None:
        self._thread = Thread("codex")
        self._pending: list[Entry] = []
        self._base: list[Entry] = []
        self._tools: dict[str, ToolUse] = {}
        self._last_usage: object = None
        self._model = ""
        self._subagents = SubagentNames()
        self._entries = 0

    def feed(self, record: Record) -> None:
        kind = text(record.get("type"))
        payload = table(record.get("payload"))
        thread = self._thread
        if kind == "response_item":
            for entry in self._entries_of(payload):
                self._subagents.label(entry)
                self._add(entry)
        elif kind == "event_msg":
            self._read_event(payload, record.get("timestamp"))
        elif kind == "turn_context":
            self._model = text(payload.get("model")) or self._model
            thread.folder = text(payload.get("cwd")) or thread.folder
        elif kind == "session_meta":
            self._read_header(payload)
        elif kind == "compacted":
            self._compact(payload)
        elif kind not in _NOT_SENT:
            thread.unknown[kind or "untyped"] += 1

    def _read_header(self, payload: Record) -> None:
        thread = self._thread
        if thread.session and not thread.events[len(self._base) :] and not self._pending:
            return  # A fork repeats its parent's header after its own.
        if payload.get("history_base"):
            raise UnsupportedError(
                "paginated Codex forks are not supported: their history is in another file"
            )
        if thread.session == payload.get("id"):
            return
        thread.session, thread.folder = text(payload.get("id")), text(payload.get("cwd"))
        thread.version = text(payload.get("cli_version"))
        thread.branch = text(table(payload.get("git")).get("branch"))
        thread.snapshot = {"tools": payload.get("dynamic_tools")}
        prompt = text(table(payload.get("base_instructions")).get("text"))
        self._base = (
            [Entry(id="base", kind="system", text=prompt, label="System prompt")] if prompt else []
        )
        thread.events, self._pending = [*self._base], []

    def _read_event(self, payload: Record, timestamp: object) -> None:
        kind, thread = payload.get("type"), self._thread
        info = table(payload.get("info")) if kind == "token_count" else payload
        thread.window = number(info.get("model_context_window")) or thread.window
        usage = table(info.get("last_token_usage"))
        if number(usage.get("input_tokens")):
            self._read_usage(usage, info.get("total_token_usage"), timestamp)
        elif kind == "thread_name_updated":
            thread.title = text(payload.get("thread_name"))
        elif kind == "thread_rolled_back":
            self._flush()
            turns = [
                i
                for i, e in enumerate(thread.events)
                if isinstance(e, Entry) and e.kind == "request"
            ]
            if removed := min(number(payload.get("num_turns")), len(turns)):
                del thread.events[turns[-removed] :]

    def _read_usage(self, usage: Record, total: object, timestamp: object) -> None:
        """It follows the response, and in some versions the tool outputs too, but excludes them."""
        if (usage, total) == self._last_usage:
            return
        self._last_usage = usage, total
        thread = self._thread
        thread.last_call = call = Call(
            id=self._call_id(usage, table(total)),
            prompt=number(usage.get("input_tokens")),
            output=number(usage.get("output_tokens")),
            model=self._model,
            reasoning=number(usage.get("reasoning_output_tokens")),
            response=[entry for entry in self._pending if entry.kind in _RESPONSE_KINDS],
            time=time_in(timestamp),
            cache_read=number(usage.get("cached_input_tokens")),
            cache_write=number(usage.get("cache_write_input_tokens")),
        )
        thread.calls.append(call)
        thread.events += [call, *(e for e in self._pending if e.kind not in _RESPONSE_KINDS)]
        thread.opening = thread.opening or through_first_call(thread.events)
        self._pending = []

    def _call_id(self, usage: Record, total: Record) -> str:
        """A call is logged with no id, but the running total tells it from its neighbours."""
        figures = (total.get("input_tokens"), usage.get("input_tokens"), usage.get("output_tokens"))
        return ":".join([self._thread.session, *(str(number(figure)) for figure in figures)])

    def _add(self, entry: Entry) -> None:
        if entry.kind == "request":
            self._flush()
        waits = self._pending or entry.kind in _RESPONSE_KINDS
        if waits:
            self._pending.append(entry)
        else:
            self._thread.events.append(entry)

    def _flush(self) -> None:
        self._thread.events += self._pending
        self._pending = []

    def _compact(self, payload: Record) -> None:
        self._flush()
        thread = self._thread
        compaction = Compaction(thread.last_call.prompt if thread.last_call else 0)
        kept = [
            e for item in tables(payload.get("replacement_history")) for e in self._entries_of(item)
        ]
        if "replacement_history" not in payload:
            kept = [e for e in thread.events if isinstance(e, Entry) and e.kind == "request"]
        if not any(entry.kind == "summary" for entry in kept):
            kept.append(self._summary(text(payload.get("message")), ""))
        # What is kept is logged anew, but it is the same entry, with the same id.
        known = {
            (entry.kind, entry.text): entry for entry in entries_in(thread.events) if entry.text
        }
        kept = [known.pop((entry.kind, entry.text), entry) for entry in kept]
        thread.compactions.append(compaction)
        thread.events += [compaction, *self._base, *kept]

    def _summary(self, words: str, encrypted: str) -> Entry:
        entry = Entry(id=self._next_id(), kind="summary", text=words)
        if not words:
            entry.unlogged = len(encrypted) // _ENCRYPTED_CHARACTERS_PER_TOKEN or _TYPICAL_SUMMARY
            entry.stretch, entry.note = _LARGEST_SUMMARY, "encrypted"
        return entry

    def _next_id(self) -> str:
        self._entries += 1
        return str(self._entries)

    def _entries_of(self, item: Record) -> Iterator[Entry]:
        kind, id = text(item.get("type")), self._next_id()
        call_id = text(item.get("call_id"))
        if kind == "message":
            for part in tables(item.get("content")):
                for entry in message_entries(id, text(item.get("role")), part):
                    entry.is_commentary = item.get("phase") == "commentary"
                    yield entry
        elif kind == "reasoning":
            thoughts = "\n".join(text(part.get("text")) for part in tables(item.get("summary")))
            yield Entry(id=id, kind="thinking", text=thoughts)
        elif kind.startswith("compaction"):
            yield self._summary("", text(item.get("encrypted_content")))
        elif kind.endswith("_call"):
            given = item.get("arguments", item.get("input", item.get("action", "")))
            name = text(item.get("namespace")) + (
                text(item.get("name")) or kind.removesuffix("_call")
            )
            tool = self._tools[call_id] = ToolUse(
                name=name, arguments=json_in(text(given)) or given, folder=self._thread.folder
            )
            # What a search found is in the next prompt, but not in the log.
            stretch = _LARGEST_SUMMARY * 3 if kind == "web_search_call" else 0
            yield Entry(
                id=call_id or id,
                kind="call",
                text=spelled(given),
                tool=tool,
                call_id=call_id,
                stretch=stretch,
            )
        elif kind.endswith("_output"):
            yield self._result(call_id or id, item.get("output", item.get("tools", "")))
        elif kind not in _NOT_SENT:
            self._thread.unknown[kind or "untyped"] += 1

    def _result(self, call_id: str, output: object) -> Entry:
        parts = [part for part in tables(output) if text(part.get("type")).startswith("input_")]
        words = "".join(text(part.get("text")) for part in parts) if parts else spelled(output)
        status = _EXIT_STATUS.search(words[:400]) or _EXIT_STATUS.search(words[-80:])
        images = [pixel_size(part["image_url"]) for part in parts if "image_url" in part]
        tool, failed = self._tools.get(call_id), bool(status and status[1] != "0")
        return Entry(
            id=call_id,
            kind="result",
            text=words,
            tool=tool,
            call_id=call_id,
            failed=failed,
            images=images,
            answers=answers_in(tool, words),
            is_interruption=bool(_REFUSAL.search(words[:80])),
            ends_inheritance=words.startswith(_FORK_NOTICE),
        )

    def thread(self) -> Thread:
        return replace(self._thread, events=[*self._thread.events, *self._pending])
