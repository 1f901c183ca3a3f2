"""The items of Codex's history, which are what the model sees, as entries."""

import re
from collections.abc import Iterator

from ctxdu.clients.codex.content import answers_in, message_entries
from ctxdu.clients.events import Entry, Record, Thread
from ctxdu.clients.tools import ToolUse
from ctxdu.clients.unknown import text_in, unknown_entries
from ctxdu.io.values import spelled, tables, text
from ctxdu.shorten.data import json_in
from ctxdu.tokens.images import pixel_size

_NOT_SENT = ("ghost_snapshot", "compaction_trigger")
_SUMMARIES = ("compaction", "compaction_summary", "context_compaction")
_NEW_TASK = "Message Type: NEW_TASK"
_FORK_NOTICE = "You are the newly spawned agent."
_REFUSAL = re.compile(r"(?:aborted|rejected) by user")
_EXIT_STATUS = re.compile(
    r'(?:exited with code|Exit code:|"exit_code":) ?(-?\d+)|^Script failed|^apply_patch verif'
)
# Chosen, not fitted: first guesses at an encrypted summary, which the next call's usage corrects.
_ENCRYPTED_CHARACTERS_PER_TOKEN = 6
_TYPICAL_SUMMARY = 2000
_LARGEST_SUMMARY = 20_000


class ItemReader:
    def __init__(self, thread: Thread) -> None:
        self._thread = thread
        self._tools: dict[str, ToolUse] = {}
        self._entries = 0
        self._communications = 0

    def summary(self, words: str, encrypted: str) -> Entry:
        entry = Entry(id=self._next_id(), kind="summary", text=words)
        if not words:
            entry.unlogged = len(encrypted) // _ENCRYPTED_CHARACTERS_PER_TOKEN or _TYPICAL_SUMMARY
            entry.stretch = _LARGEST_SUMMARY
            entry.note = "encrypted"
        return entry

    def communication(self, sent: Record) -> Entry:
        """How some versions log an `agent_message`. It is not numbered among the items."""
        self._communications += 1
        parts = [{"text": sent.get("content"), "encrypted_content": sent.get("encrypted_content")}]
        return _agent_message(f"mail-{self._communications}", text(sent.get("author")), parts)

    def _next_id(self) -> str:
        self._entries += 1
        return str(self._entries)

    def entries_of(self, item: Record) -> Iterator[Entry]:
        kind = text(item.get("type"))
        id = self._next_id()
        call_id = text(item.get("call_id"))
        if kind == "message":
            for part in tables(item.get("content")):
                for entry in message_entries(id, text(item.get("role")), part):
                    entry.is_commentary = item.get("phase") == "commentary"
                    yield entry
        elif kind == "reasoning":
            thoughts = "\n".join(text(part.get("text")) for part in tables(item.get("summary")))
            yield Entry(id=id, kind="thinking", text=thoughts)
        elif kind == "agent_message":
            yield _agent_message(id, text(item.get("author")), tables(item.get("content")))
        elif kind in _SUMMARIES:
            encrypted = text(item.get("encrypted_content"))
            # An empty `context_compaction` only marks the place.
            if encrypted or kind != "context_compaction":
                yield self.summary("", encrypted)
        elif kind.endswith("_call") or kind == "program":
            given = _first_of(item, "arguments", "input", "action")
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
            yield self._result(call_id or id, _first_of(item, "output", "tools"))
        elif kind not in _NOT_SENT:
            yield from unknown_entries(id, kind, item, self._thread.unknown)

    def _result(self, call_id: str, output: object) -> Entry:
        parts = [part for part in tables(output) if text(part.get("type")).startswith("input_")]
        words = "".join(text(part.get("text")) for part in parts) if parts else spelled(output)
        status = _EXIT_STATUS.search(words[:400]) or _EXIT_STATUS.search(words[-80:])
        images = [pixel_size(part["image_url"]) for part in parts if "image_url" in part]
        tool = self._tools.get(call_id)
        return Entry(
            id=call_id,
            kind="result",
            text=words,
            tool=tool,
            call_id=call_id,
            failed=bool(status and status[1] != "0"),
            images=images,
            answers=answers_in(tool, words),
            is_interruption=bool(_REFUSAL.search(words[:80])),
            ends_inheritance=words.startswith(_FORK_NOTICE),
        )


def _first_of(item: Record, *keys: str) -> object:
    """An item with none of these keys holds its text under others."""
    for key in keys:
        if key in item:
            return item[key]
    # An image that the model made is logged as base64.
    return text_in(item | {"result": ""} if item["type"] == "image_generation_call" else item)


def _agent_message(id: str, author: str, parts: list[Record]) -> Entry:
    """Text from another agent. A task that it hands over is this agent's request."""
    words = "".join(text(part.get("text")) for part in parts)
    encrypted = "".join(text(part.get("encrypted_content")) for part in parts)
    if words.startswith(_NEW_TASK) and not encrypted:
        return Entry(id=id, kind="request", text=words, typed=words.partition("Payload:\n")[2])
    entry = Entry(id=id, kind="notice", text=words, label=f"Message from {author or 'an agent'}")
    if encrypted:
        entry.unlogged = len(encrypted) // _ENCRYPTED_CHARACTERS_PER_TOKEN
        entry.stretch = entry.unlogged
        entry.note = "encrypted"
    return entry
