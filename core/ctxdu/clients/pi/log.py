"""pi's transcripts: a header, then a tree of records whose last one ends the active branch."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from ctxdu.clients.content import INHERITED, original_in, text_in, unknown_entries
from ctxdu.clients.events import (
    Call,
    Clearing,
    Compaction,
    Entry,
    EntryKind,
    Event,
    Record,
    Thread,
    through_first_call,
    time_in,
)
from ctxdu.clients.pi.fixed_part import Prompt, entries_for_change, snapshot_of
from ctxdu.clients.tools import ToolUse
from ctxdu.io.values import number, table, tables, text
from ctxdu.tokens.media import pixel_size

_SUMMARIES = ("compaction", "branch_summary")
_BOOKKEEPING = ("usage", "thinking_level_change", "custom", "label", "session_info")

# `/skill:name words` is sent as the skill's body, and then the words.
_SKILL = re.compile(r'<skill name="([^"]+)"[^>]*>.*?</skill>', re.S)
_SUMMARY_WRAPPER = 25  # Chosen: about the size of the sentence and tags that pi puts around one.


def recognises(record: Record) -> bool:
    if record.get("type") == "session":
        return {"id", "timestamp", "cwd"} <= record.keys()
    is_in_tree = {"id", "parentId"} <= record.keys()
    usage = table(table(record.get("message")).get("usage"))
    return record.get("type") == "message" and is_in_tree and "cacheRead" in usage


@dataclass(eq=False, slots=True)
class _TreeEntry:
    id: str
    parent: "_TreeEntry | None"
    entries: list[Entry] = field(default_factory=list)
    call: Call | None = None
    compaction: Compaction | None = None
    kept: list[Entry] = field(default_factory=list)
    """For a compaction, the recent messages that follow its summary."""
    kept_by_message: "dict[_TreeEntry, list[Entry]]" = field(default_factory=dict)
    message: Record = field(default_factory=dict)
    """What an edit leaves as it is: all but the content."""
    edits: "_TreeEntry | None" = None
    """The one whose entries its own take the place of."""
    removed: list[Entry] = field(default_factory=list)
    prompt: Prompt | None = None
    """The system prompt and tools from here on, if the branch has logged them."""
    first_prompt: Prompt | None = None


class RecordPlace(NamedTuple):
    """Where a log holds an entry."""

    holder: Record
    """The message, edit or summary."""
    position: int
    """Among the holder's entries of the same kind."""


class PiReader:
    def __init__(self, places: dict[Entry, RecordPlace] | None = None) -> None:
        """`places` is filled with where each entry is logged."""
        self._places = places
        self._header: Record = {}
        self._nodes: list[_TreeEntry] = []
        self._by_id: dict[str, _TreeEntry] = {}
        self._tools: dict[str, ToolUse] = {}
        self._title = ""
        self._model = ""
        self._provider = ""
        self._side_calls: list[Call] = []
        self._begins_midway = False
        self._unknown: Counter[str] = Counter()

    def feed(self, record: Record) -> None:
        kind = text(record.get("type"))
        if kind == "session":
            self._header = record
            return
        node = self._add_node(record)
        message = table(record.get("message"))
        if message.get("role") == "system":
            _change_prompt(node, node.prompt or Prompt(), message)
        elif kind == "message":
            node.message = _without_content(message)
            node.entries = self._entries(message, node.id)
        elif kind == "context_edit":
            self._edit(record, node)
        elif kind == "compaction":
            node.compaction = Compaction(size_before=number(record.get("tokensBefore")))
            if checkpoint := table(record.get("systemMessage")):
                node.prompt = node.first_prompt  # The changes since went with the old window.
                _change_prompt(node, Prompt(), checkpoint)
            node.entries.append(compaction_summary(record, node.id))
            node.kept = self._kept_by(record, node)
        elif kind == "branch_summary":
            node.entries = [branch_summary(record, node.id)]
        elif kind == "custom_message":
            node.message = _without_content(record) | {"role": "custom"}
            node.entries = [extension_message(record, node.id)]
        elif kind == "session_info":
            self._title = text(record.get("name"))
        elif kind == "model_change":
            self._model = text(record.get("modelId"))
        elif kind not in _BOOKKEEPING:
            self._unknown[kind or "untyped"] += 1
        self._read_usage(record, node)
        self._place(node.entries, table(record.get("replacement")) or message or record)
        time = time_in(record.get("timestamp"))
        for entry in (*node.entries, *node.kept):
            entry.time = entry.time or time

    def _place(self, entries: list[Entry], holder: Record) -> None:
        if self._places is not None:
            for index, entry in enumerate(entries):
                position = sum(earlier.kind == entry.kind for earlier in entries[:index])
                self._places[entry] = RecordPlace(holder, position)

    def _edit(self, record: Record, node: _TreeEntry) -> None:
        """Removes an earlier message from the window, or gives it other content."""
        target = self._by_id.get(text(record.get("targetId")))
        sent = _as_sent(target, node.parent) if target else None
        if target is None or sent is None:
            return
        node.edits, node.removed = target, sent
        if replacement := table(record.get("replacement")):
            content = replacement.get("content")
            blocks = [{"type": "text", "text": content}] if isinstance(content, str) else content
            node.entries = self._entries(target.message | {"content": blocks}, target.id)

    def _read_usage(self, record: Record, node: _TreeEntry) -> None:
        """pi writes a summary with the current model. A tool or an extension may use any."""
        is_own_summary = record.get("type") in _SUMMARIES and not record.get("fromHook")
        call = call_in(record, self._model if is_own_summary else "")
        if call and table(record.get("message")).get("role") == "assistant":
            node.call = call
            call.response = node.entries
            self._model = call.model
            self._provider = text(record["message"].get("provider"))
        elif call:
            self._side_calls.append(call)

    def _add_node(self, record: Record) -> _TreeEntry:
        """A parent is resolved as its child arrives, so repeated ids cannot make a loop."""
        parent_id = text(record.get("parentId"))
        previous = self._nodes[-1] if self._nodes else None
        is_root = "parentId" in record and not parent_id
        # The first version has no ids, and a damaged line loses one. Both go on from the last.
        parent = None if is_root else self._by_id.get(parent_id, previous)
        if parent_id and previous is None:
            self._begins_midway = True
        node = _TreeEntry(
            id=text(record.get("id")) or f"entry-{len(self._nodes) + 1}", parent=parent
        )
        if parent:
            node.prompt, node.first_prompt = parent.prompt, parent.first_prompt
        self._nodes.append(node)
        self._by_id[node.id] = node
        return node

    def _entries(self, message: Record, id: str) -> list[Entry]:
        entries = message_entries(message, id, text(self._header.get("cwd")))
        if entries is None:
            return _kept_whole(
                unknown_entries(id, text(message.get("role")), message, self._unknown)
            )
        for entry in entries:
            if entry.tool:
                self._tools[entry.call_id] = entry.tool
            elif entry.kind == "result":
                unmatched = ToolUse(name=text(message.get("toolName")), arguments={})
                entry.tool = self._tools.get(entry.call_id, unmatched)
        return entries

    def _kept_by(self, record: Record, node: _TreeEntry) -> list[Entry]:
        """Each version says in its own way what a compaction keeps."""
        kept: list[Entry] = []
        if "retainedTail" in record:
            for place, message in enumerate(tables(record["retainedTail"])):
                entries = self._entries(message, f"{node.id}-{place}")
                self._place(entries, message)
                kept += entries
            return kept
        by_position = f"entry-{number(record.get('firstKeptEntryIndex'))}"
        first = self._by_id.get(text(record.get("firstKeptEntryId")) or by_position)
        earlier = _path_to(node.parent)
        if first is not None and first in earlier:
            node.kept_by_message = _as_edited(earlier[earlier.index(first) :])
        return [entry for entries in node.kept_by_message.values() for entry in entries]

    def thread(self) -> Thread:
        leaf = self._nodes[-1] if self._nodes else None
        with_calls = [node for node in self._nodes if node.call]
        first_called = with_calls[0] if with_calls else None
        return Thread(
            client="pi",
            events=list(_events_to(leaf)),
            opening=through_first_call(list(_events_to(first_called))),
            compactions=[node.compaction for node in self._nodes if node.compaction],
            calls=[node.call for node in self._nodes if node.call],
            side_calls=list(self._side_calls),
            last_call=with_calls[-1].call if with_calls else None,
            begins_midway=self._begins_midway,
            session=text(self._header.get("id")),
            original=original_in(self._header),
            route=self._provider,
            title=self._title,
            folder=text(self._header.get("cwd")),
            snapshot=_snapshot_at(leaf),
            unknown=self._unknown,
        )


def _path_to(node: _TreeEntry | None) -> list[_TreeEntry]:
    path = []
    while node is not None:
        path.append(node)
        node = node.parent
    return path[::-1]


def _as_edited(path: list[_TreeEntry]) -> dict[_TreeEntry, list[Entry]]:
    """Without summaries and changes of prompt, since a compaction brings its own."""
    messages: dict[_TreeEntry, list[Entry]] = {}
    for node in path:
        if node.edits in messages:
            messages[node.edits] = node.entries
        elif not node.edits and not node.compaction:
            messages[node] = [entry for entry in node.entries if entry.kind != "system"]
    return messages


def _as_sent(target: _TreeEntry, node: _TreeEntry | None) -> list[Entry] | None:
    """A message after its last edit. None if it is not in the window that ends at `node`."""
    while node is not None:
        if node.compaction:
            return node.kept_by_message.get(target)
        if target in (node, node.edits):
            return node.entries
        node = node.parent
    return None


def _without_content(message: Record) -> Record:
    return {key: value for key, value in message.items() if key not in ("content", "details")}


def _change_prompt(node: _TreeEntry, base: Prompt, message: Record) -> None:
    before, node.prompt = node.prompt, base.changed_by(message)
    if before and node.first_prompt:
        node.entries = entries_for_change(
            f"{node.id}-prompt", node.first_prompt, before, node.prompt
        )
    else:
        node.first_prompt = node.prompt


def _snapshot_at(leaf: _TreeEntry | None) -> Record:
    if leaf is None or leaf.first_prompt is None:
        return {}
    later = {
        node.entries[0].id: node.prompt
        for node in _path_to(leaf)
        if node.prompt and node.entries and node.entries[0].kind == "system"
    }
    return snapshot_of(leaf.first_prompt, later)


def _events_to(leaf: _TreeEntry | None) -> Iterator[Event]:
    for node in _path_to(leaf):
        if node.compaction:
            yield node.compaction
        if node.removed:
            yield Clearing(frozenset(entry.id for entry in node.removed), frozenset(node.removed))
        if node.call:
            yield node.call
        else:
            yield from node.entries
        yield from node.kept


def message_entries(message: Record, id: str, folder: str) -> list[Entry] | None:
    """None for a role that is not known."""
    match message.get("role"):
        case "user":
            return _request(message, id)
        case "assistant":
            return list(_response(message, id, folder))
        case "toolResult":
            return [_result(message, id)]
        case "bashExecution":
            return _own_command(message, id)
        case "custom" | "hookMessage":
            return [extension_message(message, id)]
        case "branchSummary":
            return [branch_summary(message, id)]
        case "compactionSummary":
            return [compaction_summary(message, id)]
    return None


def call_in(record: Record, model: str) -> Call | None:
    """Any record or message may hold usage. `model` is for one that does not name its own."""
    holder = table(record.get("message")) or record
    usage = table(holder.get("usage"))
    cache_read = number(usage.get("cacheRead"))
    cache_write = number(usage.get("cacheWrite"))
    prompt = number(usage.get("input")) + cache_read + cache_write
    if not prompt:
        return None
    # An entry's id is short, and unique only within its file. A fork keeps it and its time.
    entry_and_time = f"{text(record.get('id'))}@{text(record.get('timestamp'))}"
    return Call(
        id=text(holder.get("responseId")) or entry_and_time.strip("@"),
        prompt=prompt,
        output=number(usage.get("output")),
        model=text(holder.get("model")) or model,
        time=time_in(record.get("timestamp")),
        is_inherited=INHERITED in record,
        cache_read=cache_read,
        cache_write=cache_write,
        cache_write_hour=number(usage["cacheWrite1h"]) if "cacheWrite1h" in usage else None,
    )


def compaction_summary(record: Record, id: str) -> Entry:
    words = text(record.get("summary"))
    return Entry(id=id, kind="summary", text=words, unlogged=_SUMMARY_WRAPPER)


def branch_summary(record: Record, id: str) -> Entry:
    """A notice, since it tells of work that was given up, not of the work in hand."""
    return Entry(
        id=id,
        kind="notice",
        text=text(record.get("summary")),
        label="Summary of a branch that you left",
        unlogged=_SUMMARY_WRAPPER,
    )


def extension_message(record: Record, id: str) -> Entry:
    entry = _with_content(record, id, "notice")
    entry.label = f"Extension {text(record.get('customType'))}".strip()
    return entry


def _with_content(message: Record, id: str, kind: EntryKind) -> Entry:
    content = message.get("content")
    blocks = tables(content)
    parts = [_text_of(block) for block in blocks if block.get("type") != "image"]
    images = [pixel_size(block.get("data")) for block in blocks if block.get("type") == "image"]
    return Entry(id=id, kind=kind, text=text(content) or "\n".join(parts), images=images)


def _text_of(block: Record) -> str:
    return text(block["text"]) if "text" in block else text_in(block)


def _request(message: Record, id: str) -> list[Entry]:
    request = _with_content(message, id, "request")
    skill = _SKILL.match(request.text)
    if skill is None:
        return [request]
    name = skill[1]
    body = Entry(
        id=f"{id}-skill",
        kind="instructions",
        text=skill[0],
        label=f"Skill {name}",
        invoked_skill=name,
    )
    request.text = request.text[skill.end() :].strip()
    request.typed = f"/skill:{name} {request.text}".strip()
    return [body, request]


def _response(message: Record, id: str, folder: str) -> Iterator[Entry]:
    ending = message.get("stopReason")
    if ending == "aborted":
        yield Entry(id=id, kind="notice", text="", label="Interrupted", is_interruption=True)
    if ending in ("aborted", "error"):
        return  # pi does not send an unfinished response again.
    for block in tables(message.get("content")):
        if block.get("type") == "text":
            words = text(block.get("text"))
            yield Entry(id=id, kind="reply", text=words, is_commentary=ending == "toolUse")
        elif block.get("type") == "thinking":
            yield Entry(id=id, kind="thinking", text=text(block.get("thinking")))
        elif block.get("type") == "toolCall":
            name = text(block.get("name"))
            tool = ToolUse(name=name, arguments=block.get("arguments"), folder=folder)
            call_id = _call_id(block.get("id"))
            yield Entry(id=call_id or id, kind="call", text=tool.text, tool=tool, call_id=call_id)
        else:
            yield from _kept_whole(unknown_entries(id, text(block.get("type")), block))


def _kept_whole(unknown: list[Entry]) -> list[Entry]:
    return [replace(entry, is_fixed=True) for entry in unknown]


def _result(message: Record, id: str) -> Entry:
    call_id = _call_id(message.get("toolCallId"))
    entry = _with_content(message, call_id or id, "result")
    entry.call_id = call_id
    entry.failed = bool(message.get("isError"))
    return entry


def _call_id(logged: object) -> str:
    """For OpenAI's models, pi appends a second id after a bar."""
    return text(logged).partition("|")[0]


def _own_command(message: Record, id: str) -> list[Entry]:
    """What the user ran with `!`. With `!!` the model is not told."""
    if message.get("excludeFromContext"):
        return []
    command = text(message.get("command"))
    words = f"{command}\n{text(message.get('output'))}"
    return [Entry(id=id, kind="notice", text=words, label=f"You ran: {command}")]
