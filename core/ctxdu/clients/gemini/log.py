"""Gemini CLI's chats: one JSON object, or a header and operations to replay."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from itertools import takewhile

from ctxdu.clients.content import MARK, is_one_element, unknown_entries
from ctxdu.clients.events import (
    Call,
    Compaction,
    Entry,
    Event,
    Record,
    Thread,
    image_entry,
    through_first_call,
    time_in,
)
from ctxdu.clients.tools import ToolUse
from ctxdu.io.parsing import json_in
from ctxdu.io.values import number, spelled, table, tables, text, texts
from ctxdu.model.facts import Link

QUOTED_IN_MARK = 80  # Chosen: enough of a text to tell it from the others in its message.

_SHOWN_ONLY = ("info", "error", "warning")

_DOCUMENT_START = re.compile(
    rb'(?:\xef\xbb\xbf)?\s*\{[^\S\n]*+\n(?=.*"sessionId")(?=.*"(?:projectHash|startTime)")', re.S
)
_REFERENCED_FILES = re.compile(r"^--- Content from referenced files ---", re.M)
_SNAPSHOT_START = re.compile(r"(?:^|>) *<state_snapshot>", re.M)
_AROUND_OUTPUT = re.compile(r"\AOutput: |\nProcess Group PGID: .*\s*\Z")


def recognises(record: Record) -> bool:
    """Not by the header alone, which may be damaged."""
    is_reply = record.get("type") == "gemini" and "id" in record
    return _is_header(record) or is_reply or "lastUpdated" in table(record.get("$set"))


def starts_a_document(head: bytes) -> bool:
    return bool(_DOCUMENT_START.match(head))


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
        self._original: Link | None = None

    def feed(self, record: Record) -> None:
        if "$rewindTo" in record:
            ids = list(self._messages)
            end = ids.index(record["$rewindTo"]) if record["$rewindTo"] in ids else len(ids)
            self._messages = {id: self._messages[id] for id in ids[:end]}
        elif "$patch" in record:
            self._patch(table(record["$patch"]))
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

    def _patch(self, patch: Record) -> None:
        """Edits, removes and reorders messages. Those that it adds were logged just before."""
        after = dict(self._messages)
        for update in (patch, *tables(patch.get("updates"))):
            if (id := text(update.get("id"))) in after:
                after[id] = _updated(after[id], update)
        for id in texts(patch.get("removeIds")):
            after.pop(id, None)
        for id in texts(patch.get("orderIds")):
            if id in after:
                after[id] = after.pop(id)
        if self._last_call:
            # A new snapshot, and the copies that follow it, were never in the window that ends.
            old = takewhile(
                lambda id: self._known_snapshots.issuperset(snapshots_in(self._messages[id])),
                self._messages,
            )
            self._messages = {id: self._messages[id] for id in old}
        self._replace(list(after.values()))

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
            usage = {key: earlier[key] for key in ("tokens", "model", MARK) if key in earlier}
            self._upsert(usage | message, is_new)

    def _upsert(self, message: Record, is_new: bool = True) -> None:
        self._messages[text(message.get("id")) or str(len(self._messages))] = message
        if original := text(table(message.get(MARK)).get("original")):
            self._original = Link(original)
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
                entries = user_entries(id, message.get("content"), tools, answered)
                yield from _completed(entries, message)
            elif message.get("type") == "gemini":
                response = _completed(response_entries(id, message, tools), message)
                if id not in self._carried and (call := _call_of(message)):
                    call.response = response
                    yield call
                else:
                    yield from response
                for use in tables(message.get("toolCalls")):
                    entries = user_entries(id, use.get("result"), tools, answered)
                    for entry in _completed(entries, message):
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
            original=self._original,
            unknown=self._unknown,
        )


def _completed(entries: Iterator[Entry], message: Record) -> list[Entry]:
    """With what only their message says: the time, and the kinds of a copy's stubs."""
    found = list(entries)
    time = time_in(message.get("timestamp"))
    for entry in found:
        entry.time = time
        if entry.kind in ("request", "notice") and (kind := _marked_kind(message, entry.text)):
            entry.kind = "summary" if kind == "summary" else "notice"
    return found


def _marked_kind(message: Record, words: str) -> str:
    return text(table(table(message.get(MARK)).get("kinds")).get(words[:QUOTED_IN_MARK]))


def _updated(message: Record, update: Record) -> Record:
    edits = {text(use.get("id")): use for use in tables(update.get("toolCalls"))}
    uses = [use | edits.get(text(use.get("id")), {}) for use in tables(message.get("toolCalls"))]
    return message | update | {"toolCalls": uses}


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
        is_inherited=MARK in message,
    )
    # What the provider's own tools fetched is billed as input, but does not stay in the prompt.
    if fetched := number(tokens.get("tool")):
        call.billed = [replace(call, prompt=prompt + fetched)]
    return call


def parts_of(content: object) -> list[Record]:
    parts = content if isinstance(content, list) else [content]
    return [{"text": part} if isinstance(part, str) else table(part) for part in parts]


def _is_snapshot(words: str) -> bool:
    return bool(_SNAPSHOT_START.search(words[:2000])) and "</state_snapshot>" in words


def snapshots_in(message: Record) -> list[str]:
    if message.get("type") != "user":
        return []
    written = (text(part.get("text")) for part in parts_of(message.get("content")))
    return [one for one in written if _is_snapshot(one) or _marked_kind(message, one) == "summary"]


def response_entries(id: str, message: Record, tools: dict[str, ToolUse]) -> Iterator[Entry]:
    if thoughts := tables(message.get("thoughts")):
        yield Entry(
            id=id, kind="thinking", text="\n".join(text(one.get("description")) for one in thoughts)
        )
    parts = [part for part in parts_of(message.get("content")) if not part.get("thought")]
    inline = [table(part["functionCall"]) for part in parts if "functionCall" in part]
    uses = tables(message.get("toolCalls")) or inline
    if words := "".join(text(part.get("text")) for part in parts):
        yield Entry(id=id, kind="reply", text=words, is_commentary=bool(uses))
    for part in parts:
        if not part.keys() & {"text", "functionCall", "inlineData"}:
            yield from unknown_entries(id, next(iter(part), ""), part)
    for use in uses:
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
    for part in parts_of(content):
        words = text(part.get("text"))
        typed, *attached = _REFERENCED_FILES.split(words, maxsplit=1)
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
        elif words.lstrip().startswith("<session_context>") and is_one_element(words):
            yield Entry(id=id, kind="instructions", text=words, label="Session context")
        elif words.lstrip().startswith("<hook_context>") and is_one_element(words):
            yield Entry(id=id, kind="notice", text=words, label="Hook context")
        elif _is_snapshot(words):
            yield Entry(id=id, kind="summary", text=words)
        elif words and (is_attached or (attached and not typed.strip())):
            yield Entry(id=id, kind="notice", text=words)
        elif words:
            yield Entry(id=id, kind="request", text=words, typed=typed.strip() if attached else "")
        else:
            yield from unknown_entries(id, next(iter(part), ""), part)
        is_attached |= bool(attached)


def unwrapped(entry: Entry) -> str:
    if entry.kind == "summary":
        # The model's scratchpad may come before the snapshot.
        snapshot = entry.text.partition("<state_snapshot>")[2]
        return snapshot.rpartition("</state_snapshot>")[0].strip() or entry.text
    return _AROUND_OUTPUT.sub("", entry.text) if entry.kind == "result" else ""
