"""Gemini CLI's chats: one JSON object, or a header and operations to replay."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from ctxdu.clients.events import (
    Call,
    Compaction,
    Event,
    Record,
    Thread,
    through_first_call,
    time_in,
)
from ctxdu.clients.gemini.content import response_entries, snapshots_in, user_entries
from ctxdu.clients.tools import ToolUse
from ctxdu.io.values import number, table, tables, text

_SHOWN_ONLY = ("info", "error", "warning")


def recognises(record: Record) -> bool:
    """Not by the header alone, which may be damaged."""
    is_reply = record.get("type") == "gemini" and "id" in record
    return _is_header(record) or is_reply or "lastUpdated" in table(record.get("$set"))


def _is_header(record: Record) -> bool:
    return "sessionId" in record and ("projectHash" in record or "startTime" in record)


class GeminiReader:
    def __init__(self) -> None:
        self._messages: dict[str, Record] = {}
        self._earlier: list[Event] = []
        self._carried: set[str] = set()
        self._metadata: Record = {}
        self._opening: list[Event] = []
        self._calls: dict[str, Call] = {}
        self._last_call: Call | None = None
        self._known_snapshots: set[str] = set()
        self._unsent_snapshots: set[str] = set()
        self._unknown: Counter[str] = Counter()

    def feed(self, record: Record) -> None:
        if "$rewindTo" in record:
            ids = list(self._messages)
            end = ids.index(record["$rewindTo"]) if record["$rewindTo"] in ids else len(ids)
            self._messages = {id: self._messages[id] for id in ids[:end]}
        elif "$set" in record or _is_header(record):
            changes = table(record.get("$set", record))
            self._metadata |= {
                key: changes[key] for key in ("sessionId", "summary") if key in changes
            }
            if "messages" in changes:
                self._replace(tables(changes["messages"]))
        elif record.get("type") in ("user", "gemini"):
            self._upsert(record)
        elif record.get("type") not in _SHOWN_ONLY:
            self._unknown[text(record.get("type")) or "untyped"] += 1

    def _replace(self, messages: list[Record]) -> None:
        """Compression has no marker but its new snapshot. Other rewrites keep the window."""
        snapshots = {snapshot for message in messages for snapshot in snapshots_in(message)}
        if self._last_call and snapshots - self._known_snapshots:
            self._earlier += [*self._events(), Compaction(self._last_call.prompt)]
            self._carried = {text(message.get("id")) for message in messages}
        self._known_snapshots |= snapshots
        before = self._messages
        self._messages = {}
        is_new = self._last_call is None
        for message in messages:
            # A rewrite may leave out what a call cost, but the call was still made.
            earlier = before.get(text(message.get("id")), {})
            usage = {key: earlier[key] for key in ("tokens", "model") if key in earlier}
            self._upsert(usage | message, is_new)

    def _upsert(self, message: Record, is_new: bool = True) -> None:
        self._messages[text(message.get("id")) or str(len(self._messages))] = message
        # A snapshot may be logged just before its rewrite, so it is new until a call is sent it.
        self._unsent_snapshots.update(snapshots_in(message))
        if is_new and (call := _call_of(message)):
            self._known_snapshots |= self._unsent_snapshots
            self._last_call = call
            self._calls[call.id or str(len(self._calls))] = call
            self._opening = self._opening or through_first_call(list(self._events()))

    def _events(self) -> Iterator[Event]:
        tools: dict[str, ToolUse] = {}
        answered: set[str] = set()
        for id, message in self._messages.items():
            if message.get("type") == "user":
                yield from user_entries(id, message.get("content"), tools, answered)
            elif message.get("type") == "gemini":
                response = list(response_entries(id, message, tools))
                if id not in self._carried and (call := _call_of(message)):
                    call.response = response
                    yield call
                else:
                    yield from response
                for use in tables(message.get("toolCalls")):
                    for entry in user_entries(id, use.get("result"), tools, answered):
                        entry.failed |= use.get("status") == "error"
                        entry.is_interruption = use.get("status") == "cancelled"
                        entry.failed |= entry.is_interruption
                        entry.kind = "notice" if entry.kind == "request" else entry.kind
                        yield entry

    def thread(self) -> Thread:
        return Thread(
            client="gemini",
            events=[*self._earlier, *self._events()],
            opening=self._opening,
            compactions=[event for event in self._earlier if isinstance(event, Compaction)],
            calls=list(self._calls.values()),
            last_call=self._last_call,
            session=text(self._metadata.get("sessionId")),
            title=text(self._metadata.get("summary")),
            unknown=self._unknown,
        )


def _call_of(message: Record) -> Call | None:
    tokens = table(message.get("tokens"))
    if not (prompt := number(tokens.get("input"))):
        return None
    thoughts = number(tokens.get("thoughts"))
    call = Call(
        id=text(message.get("id")),
        prompt=prompt,
        output=number(tokens.get("output")) + thoughts,
        model=text(message.get("model")),
        reasoning=thoughts,
        time=time_in(message.get("timestamp")),
        cache_read=number(tokens.get("cached")),
    )
    # What the provider's own tools fetched is billed as input, but does not stay in the prompt.
    if fetched := number(tokens.get("tool")):
        call.billed = [replace(call, prompt=prompt + fetched)]
    return call
