"""Reads Codex's rollouts."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile
from pathlib import Path
from typing import Literal

from ctxdu.clients.codex.content import ItemPlace, ItemReader, SubagentNames
from ctxdu.clients.codex.forks import Bases, Replay, parent_in
from ctxdu.clients.content import INHERITED, MARK, original_in
from ctxdu.clients.events import (
    Call,
    Compaction,
    Entry,
    Record,
    Thread,
    entries_in,
    through_first_call,
    time_in,
)
from ctxdu.io.values import as_list, number, table, tables, text
from ctxdu.model.quota import QuotaReading, quota_reading

_RECORD_TYPES = ("session_meta", "response_item", "event_msg", "turn_context", "compacted")
_NOT_SENT = (
    "world_state",
    "ghost_snapshot",
    "inter_agent_communication_metadata",
    "id_allocation",
    "security_risk_score",
)
_RESPONSE_KINDS = ("reply", "thinking", "call")

Form = Literal["event", "record"]
_FAST_TIERS = ("priority", "fast")


def recognises(record: Record) -> bool:
    return record.get("type") in _RECORD_TYPES and isinstance(record.get("payload"), dict)


class CodexReader:
    def __init__(self, path: Path, places: dict[Entry, list[ItemPlace]] | None = None) -> None:
        """`places` is filled with where each entry is logged."""
        self._path = path
        self._thread = Thread("codex")
        self._pending: list[Entry] = []
        self._base: list[Entry] = []
        self._items = ItemReader(self._thread)
        self._items.places = places
        self._time: float | None = None
        self._usage = UsageReader()
        self._subagents = SubagentNames()
        self._replay = Replay({}, None)
        self._first_ancestor = ""
        self._final_answer = ""  # Its event is logged first, and the log may end before its item.

    @property
    def items_read(self) -> int:
        return self._items.count

    def feed(self, record: Record) -> None:
        was_presumed = self._replay.is_only_presumed
        self._replay.see(record)
        if was_presumed and self._replay.has_copies:
            self._thread.quota = []  # They were replayed, perhaps under a new time.
        self._read(record, is_inherited=self._replay.is_running or INHERITED in record)

    def _read(self, record: Record, *, is_inherited: bool) -> None:
        kind = text(record.get("type"))
        payload = table(record.get("payload"))
        thread = self._thread
        if kind in ("response_item", "compacted", "inter_agent_communication"):
            self._time = time_in(record.get("timestamp"))
        if kind in ("response_item", "compacted"):
            self._final_answer = ""
        if kind == "response_item":
            for entry in self._items.entries_of(payload):
                self._subagents.label(entry)
                self._add(entry)
                if entry.ends_inheritance:
                    self._replay.has_copies = True
                    thread.quota = []
                    for call in thread.paid_calls:
                        call.is_inherited = True
        elif kind == "event_msg":
            self._read_event(payload, record.get("timestamp"), is_inherited)
        elif kind == "token_usage_record":
            self._read_usage_record(payload, record.get("timestamp"), is_inherited)
        elif kind == "turn_context":
            self._usage.read_settings(payload)
            thread.folder = text(payload.get("cwd")) or thread.folder
        elif kind == "session_meta":
            self._read_header(payload, record.get("timestamp"))
        elif kind == "inter_agent_communication":
            self._add(self._items.communication(payload))
        elif kind == "compacted":
            self._compact(payload)
        elif kind not in _NOT_SENT:
            thread.unknown[kind or "untyped"] += 1

    def _read_header(self, payload: Record, timestamp: object) -> None:
        thread = self._thread
        if thread.session and not thread.events[len(self._base) :] and not self._pending:
            # A legacy fork repeats the headers of its ancestors after its own.
            self._first_ancestor = text(payload.get("id"))
            return
        if self._replay.is_running:
            return
        if thread.session == payload.get("id"):
            return
        thread.session = text(payload.get("id"))
        thread.folder = text(payload.get("cwd"))
        thread.original = original_in(payload)
        removed = as_list(table(payload.get(MARK)).get("removed"))
        self._items.removed = frozenset(map(number, removed))
        thread.version = text(payload.get("cli_version"))
        thread.branch = text(table(payload.get("git")).get("branch"))
        thread.snapshot = {"tools": payload.get("dynamic_tools")}
        prompt = text(table(payload.get("base_instructions")).get("text"))
        self._base = (
            [Entry(id="base", kind="system", text=prompt, label="System prompt")] if prompt else []
        )
        thread.events = [*self._base]
        self._pending = []
        self._first_ancestor = parent_in(payload) or thread.session
        self._replay = Replay(payload, timestamp)
        if payload.get("history_base"):
            self._inherit(Bases(self._path, payload))

    def _inherit(self, bases: Bases) -> None:
        thread = self._thread
        own_folder = thread.folder
        self._first_ancestor = bases.oldest_thread or self._first_ancestor
        for record in bases.records():
            self._read(record, is_inherited=True)
        thread.folder = own_folder or thread.folder
        thread.lacks_start = bases.lacks_start
        thread.damaged += bases.damaged
        thread.warnings += bases.warnings

    def _read_event(self, payload: Record, timestamp: object, is_inherited: bool) -> None:
        kind = payload.get("type")
        thread = self._thread
        info = table(payload.get("info")) if kind == "token_count" else payload
        thread.window = number(info.get("model_context_window")) or thread.window
        if not is_inherited or self._replay.is_only_presumed:
            for reading in _quota_in(table(payload.get("rate_limits")), timestamp):
                if reading.is_news_after(thread.quota):
                    thread.quota.append(reading)
        if "last_token_usage" in info:
            self._read_usage_event(info, timestamp, is_inherited)
        elif kind == "thread_settings_applied":
            self._usage.read_all_settings(table(payload.get("thread_settings")))
        elif kind == "thread_name_updated":
            thread.title = text(payload.get("thread_name"))
        elif kind == "agent_message" and payload.get("phase") == "final_answer":
            self._final_answer = text(payload.get("message"))
        elif kind == "thread_rolled_back":
            self._final_answer = ""
            self._flush()
            turns = [
                i
                for i, e in enumerate(thread.events)
                if isinstance(e, Entry) and e.kind == "request"
            ]
            if removed := min(number(payload.get("num_turns")), len(turns)):
                del thread.events[turns[-removed] :]

    def _read_usage_event(self, info: Record, timestamp: object, is_inherited: bool) -> None:
        """It follows the response, and in some versions the tool outputs too, but excludes them."""
        thread = self._thread
        # A call that may be a copy is named as its original is, so that a total counts it once.
        owner = thread.session if self._replay.has_certain_end else self._first_ancestor
        if (call := self._usage.call_in_event(info, timestamp, owner)) is None:
            return
        call.is_inherited = is_inherited
        twin = self._usage.twin_of(call, "event")
        if twin is None:
            self._add_call(call)
            return
        twin.id = call.id
        if twin in thread.side_calls:
            thread.side_calls.remove(twin)
            self._add_call(twin)

    def _read_usage_record(self, payload: Record, timestamp: object, is_inherited: bool) -> None:
        """One that follows no response, and that no event repeats, is such as a compaction's."""
        call = self._usage.call_in_record(payload, timestamp)
        if call is None or self._usage.twin_of(call, "record"):
            return
        call.is_inherited = is_inherited
        if self._pending:
            self._add_call(call)
        else:
            self._thread.side_calls.append(call)

    def _add_call(self, call: Call) -> None:
        thread = self._thread
        call.response = [entry for entry in self._pending if entry.kind in _RESPONSE_KINDS]
        thread.last_call = call
        thread.calls.append(call)
        thread.events += [call, *(e for e in self._pending if e.kind not in _RESPONSE_KINDS)]
        thread.opening = thread.opening or through_first_call(thread.events)
        self._pending = []

    def _add(self, entry: Entry) -> None:
        entry.time = self._time
        if entry.kind == "request":
            self._flush()
        elif entry.kind == "system":
            self._drop_header_prompt()
        waits = self._pending or entry.kind in _RESPONSE_KINDS
        if waits:
            self._pending.append(entry)
        else:
            self._thread.events.append(entry)

    def _drop_header_prompt(self) -> None:
        """Where the history holds the system prompt, that in the header is only a copy."""
        self._thread.events = [event for event in self._thread.events if event not in self._base]
        self._base = []

    def _flush(self) -> None:
        self._thread.events += self._pending
        self._pending = []

    def _compact(self, payload: Record) -> None:
        self._flush()
        thread = self._thread
        if summarising := self._usage.responses.get(text(payload.get("compaction_response_id"))):
            self._set_aside(summarising)
        compaction = Compaction(thread.last_call.prompt if thread.last_call else 0)
        history = payload.get("replacement_history")
        kept = self._requests_in_window() if history is None else self._entries_kept(history)
        if not any(entry.kind == "summary" for entry in kept):
            summary = self._items.summary(text(payload.get("message")), "")
            kept.append(self._items.placed(summary, payload))
        for entry in kept:
            entry.time = entry.time or self._time
        if any(entry.kind == "system" for entry in kept):
            self._base = []
        thread.compactions.append(compaction)
        if not thread.opening:
            thread.lacks_start = False  # What was missing left before any call that is logged.
        thread.events += [compaction, *self._base, *kept]

    def _set_aside(self, call: Call) -> None:
        """A request for a summary is no turn. It may lack the tools, so it measures no window."""
        thread = self._thread
        if call in thread.calls:
            thread.calls.remove(call)
            thread.side_calls.append(call)
            thread.events = [event for event in thread.events if event is not call]
            thread.last_call = thread.calls[-1] if thread.calls else None

    def _requests_in_window(self) -> list[Entry]:
        """Earlier windows hold the same requests again."""
        latest_first = reversed(self._thread.events)
        window = takewhile(lambda event: not isinstance(event, Compaction), latest_first)
        return [e for e in window if isinstance(e, Entry) and e.kind == "request"][::-1]

    def _entries_kept(self, history: object) -> list[Entry]:
        """What is kept is logged anew, but it is the same entry, with the same id."""
        known = {(e.kind, e.text): e for e in entries_in(self._thread.events) if e.text}
        kept = [entry for item in tables(history) for entry in self._items.entries_of(item)]
        return [self._items.merge(one, known.pop((one.kind, one.text), one)) for one in kept]

    def thread(self) -> Thread:
        events = [*self._thread.events, *self._pending]
        recent = (entry.text.strip() for entry in entries_in(events[-3:]))
        if self._final_answer and not any(self._final_answer.strip() in said for said in recent):
            events.append(Entry(id="final", kind="reply", text=self._final_answer))
        thread = replace(self._thread, events=events)
        if self._replay.is_only_presumed:
            thread.calls = [replace(call, is_inherited=False) for call in thread.calls]
            thread.side_calls = [replace(call, is_inherited=False) for call in thread.side_calls]
        return thread


def _quota_in(limits: Record, timestamp: object) -> Iterator[QuotaReading]:
    if not limits or (time := time_in(timestamp)) is None:
        return
    limit = text(limits.get("limit_id")) or "codex"
    for window in (table(limits.get("primary")), table(limits.get("secondary"))):
        # Early versions give the time that is left instead.
        resets_at = window.get("resets_at") or time + number(window.get("resets_in_seconds"))
        minutes = number(window.get("window_minutes"))
        if reading := quota_reading(time, limit, minutes, window.get("used_percent"), resets_at):
            yield reading


class UsageReader:
    """A call's usage is logged as a `token_count` event, a `token_usage_record`, or both."""

    def __init__(self) -> None:
        self._model = ""
        self._is_fast = False
        self._last_event: object = None
        self.responses: dict[str, Call] = {}
        self._unpaired: dict[tuple[Form, int, int | None], Call] = {}

    def read_settings(self, settings: Record) -> None:
        self._model = text(settings.get("model")) or self._model
        if "service_tier" in settings:
            self._is_fast = settings["service_tier"] in _FAST_TIERS

    def read_all_settings(self, settings: Record) -> None:
        """The usual tier may go unnamed. A new model applies from the next turn's context."""
        self._is_fast = settings.get("service_tier") in _FAST_TIERS

    def call_in_event(self, info: Record, timestamp: object, thread: str) -> Call | None:
        """None for a repeat. An event has no id, but the running total tells it from others."""
        usage, total = table(info.get("last_token_usage")), table(info.get("total_token_usage"))
        call = self._call(usage, timestamp)
        if not call.prompt or (usage, total) == self._last_event:
            return None
        self._last_event = usage, total
        call.id = f"{thread}:{number(total.get('input_tokens'))}:{call.prompt}:{call.output}"
        return call

    def call_in_record(self, payload: Record, timestamp: object) -> Call | None:
        """None for a repeat."""
        call = self._call(table(payload.get("usage")), timestamp)
        call.id = text(payload.get("response_id"))
        call.model = text(payload.get("model")) or call.model
        if not call.prompt or call.id in self.responses:
            return None
        if call.id:
            self.responses[call.id] = call
        return call

    def twin_of(self, call: Call, form: Form) -> Call | None:
        """The same call, if it was already logged in the other form."""
        other: Form = "record" if form == "event" else "event"
        twin = self._unpaired.pop((other, call.prompt, call.output), None)
        if twin is None:
            self._unpaired[form, call.prompt, call.output] = call
        return twin

    def _call(self, usage: Record, timestamp: object) -> Call:
        return Call(
            prompt=number(usage.get("input_tokens")),
            output=number(usage.get("output_tokens")),
            model=self._model,
            reasoning=number(usage.get("reasoning_output_tokens")),
            time=time_in(timestamp),
            cache_read=number(usage.get("cached_input_tokens")),
            cache_write=number(usage.get("cache_write_input_tokens")),
            is_fast=self._is_fast,
        )
