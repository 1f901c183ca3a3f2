"""The items of Codex's history, which are what the model sees, as entries."""

import json
import re
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple, get_args

from ctxdu.clients.content import (
    MARK,
    is_one_element,
    skill_entries,
    text_in,
    unknown_entries,
    without_markup,
)
from ctxdu.clients.events import Entry, EntryKind, Record, Thread, image_entry
from ctxdu.clients.tools import ToolUse
from ctxdu.io.parsing import json_in
from ctxdu.io.values import spelled, table, tables, text, texts
from ctxdu.model.text import one_line
from ctxdu.text.tool_labels import argument
from ctxdu.tokens.media import pixel_size

SCHEMA_OF = "Schema of "
_ABOUT_TOOLS = ("Apps instructions", "Plugins instructions", "Tools")
_NOT_SENT = ("ghost_snapshot", "compaction_trigger", "configuration_update")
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

_TAG = re.compile(
    r"\s*</?(environment_context|user_instructions|turn_aborted|user_action|user_shell_command"
    r"|subagent_notification|skill|image|hook_prompt|goal_context|recommended_plugins|\w+_context)\b"
)
_AGENTS_HEADING = re.compile(r"# AGENTS\.md instructions(?: for .*)?\n")
_LONE_TAG = re.compile(r"\s*<[^<>]*>\s*")  # One stands on each side of an image.
_ANY_TAG = re.compile(r"\s*<([\w -]+)>")
_TYPED_IN_AN_EDITOR = "## My request for Codex:"
_SUMMARY_START = "Another language model started to solve this problem"
_OTHER_ANSWER = "None of the above"
_TYPED_ANSWER = "user_note: "
_SKILL_NAME = re.compile(r"<name>([^<]+)</name>")

_AGENT_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_ID_WITHIN = 300  # Characters. An id comes before the report itself.
_WIDTH = 80


class ItemPlace(NamedTuple):
    """Where a log holds an entry."""

    item: Record
    number: int
    """The item's, of which the entry's id may be made."""
    part: Record | None = None


class ItemReader:
    def __init__(self, thread: Thread) -> None:
        self._thread = thread
        self._tools: dict[str, ToolUse] = {}
        self._entries = 0
        self._communications = 0
        self.removed: frozenset[int] = frozenset()
        """The numbers of the items that a lean copy lacks. Passing over them keeps ids the same."""
        self.places: dict[Entry, list[ItemPlace]] | None = None
        """Kept only when asked for, since it holds on to every record."""

    @property
    def count(self) -> int:
        return self._entries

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
        entry = _agent_message(f"mail-{self._communications}", text(sent.get("author")), parts)
        return self.placed(entry, sent)

    def placed(self, entry: Entry, item: Record, part: Record | None = None) -> Entry:
        if self.places is not None:
            self.places.setdefault(entry, [ItemPlace(item, self._entries, part)])
        return entry

    def merge(self, repeat: Entry, entry: Entry) -> Entry:
        if self.places is not None and repeat is not entry:
            self.places.setdefault(entry, []).extend(self.places.pop(repeat))
        return entry

    def _next_id(self) -> str:
        self._entries += 1
        while self._entries in self.removed:
            self._entries += 1
        return str(self._entries)

    def entries_of(self, item: Record) -> Iterator[Entry]:
        for entry in self._entries_of(item):
            entry.is_fixed |= not _takes_a_stub(item)
            yield self.placed(entry, item)

    def _entries_of(self, item: Record) -> Iterator[Entry]:
        kind = text(item.get("type"))
        id = self._next_id()
        call_id = text(item.get("call_id"))
        if kind == "message" and _is_system_prompt(item):
            words = "".join(text(part.get("text")) for part in tables(item.get("content")))
            yield Entry(id=id, kind="system", text=words, label="System prompt")
        elif kind == "additional_tools":
            yield from _schemas(item)
        elif kind == "message":
            for part in tables(item.get("content")):
                for entry in message_entries(id, text(item.get("role")), part):
                    entry.is_commentary = item.get("phase") == "commentary"
                    yield self.placed(entry, item, part)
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


def _takes_a_stub(item: Record) -> bool:
    """The rest have a fixed form, or stand for what only the provider holds, as a search does."""
    kind = text(item.get("type"))
    if kind in ("function_call", "custom_tool_call"):
        return not any(key.startswith("encrypted") and item[key] for key in item)
    is_result = kind in ("function_call_output", "custom_tool_call_output")
    return is_result or kind in ("message", "agent_message", "reasoning")


def _is_system_prompt(message: Record) -> bool:
    about = table(message.get("internal_chat_message_metadata_passthrough"))
    return about.get("content_item_kinds") == ["model.base_instructions"]


def _schemas(group: Record) -> Iterator[Entry]:
    """Newer models get their tools as an item of the history, grouped in namespaces."""
    for tool in tables(group.get("tools")):
        if "tools" in tool:
            yield from _schemas(tool)
        else:
            name = text(tool.get("name")) or text(tool.get("type"))
            schema = json.dumps(tool, ensure_ascii=False, separators=(",", ":"))
            yield Entry(id=f"tool-{name}", kind="tools", text=schema, label=SCHEMA_OF + name)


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


def answers_in(tool: ToolUse | None, output: str) -> list[tuple[str, str]]:
    """Answers are logged by the ids of their questions."""
    if tool is None or not tool.questions:
        return []
    given = table(table(json_in(output)).get("answers"))
    found = []
    for asked in tables(table(tool.arguments).get("questions")):
        chosen = texts(table(given.get(text(asked.get("id")))).get("answers"))
        if len(chosen) > 1 and chosen[0] == _OTHER_ANSWER:
            del chosen[0]
        if chosen and not asked.get("isSecret"):
            answer = ", ".join(one.removeprefix(_TYPED_ANSWER) for one in chosen)
            found.append((text(asked.get("question")), answer))
    return found


def message_entries(id: str, role: str, part: Record) -> Iterator[Entry]:
    """One message can mix kinds, so each part is classified by how it starts."""
    words = text(part["text"]) if "text" in part else text_in(part)
    may_be_typed = role == "user" and not (is_one_element(words) or _LONE_TAG.fullmatch(words))
    tag = None if may_be_typed else (_TAG if role == "user" else _ANY_TAG).match(words)
    name = tag[1].replace("_", " ").capitalize() if tag else ""
    stub = table(part.get(MARK))  # It no longer starts as what it stands for did.
    if stub.get("kind") in get_args(EntryKind):
        label, skill_name = text(stub.get("label")), text(stub.get("skill"))
        yield Entry(id=id, kind=stub["kind"], text=words, label=label, invoked_skill=skill_name)
    elif "image_url" in part:
        yield image_entry(id, part["image_url"])
    elif role == "assistant":
        yield Entry(id=id, kind="reply", text=words)
    elif words.startswith("<skills_instructions>") and not may_be_typed:
        # Without its tags it would no longer be a listing.
        yield from (replace(entry, is_fixed=True) for entry in skill_entries(id, words))
    elif _AGENTS_HEADING.match(words):
        yield Entry(id=id, kind="instructions", text=words, label="AGENTS.md")
    elif words.startswith(_SUMMARY_START):
        yield Entry(id=id, kind="summary", text=words)
    elif name == "Skill":
        skill = _SKILL_NAME.search(words)
        yield Entry(
            id=id,
            kind="instructions",
            text=words,
            label=name,
            invoked_skill=skill[1] if skill else "unnamed",
        )
    elif role != "user" or name in ("Environment context", "User instructions"):
        kind: EntryKind = "tools" if name in _ABOUT_TOOLS else "instructions"
        yield Entry(id=id, kind=kind, text=words, label=name)
    elif tag:
        is_abort = tag[1] == "turn_aborted"
        yield Entry(id=id, kind="notice", text=words, label=name, is_interruption=is_abort)
    else:
        # An editor puts sections of its own first.
        typed = words.partition(_TYPED_IN_AN_EDITOR)[2] if words.lstrip().startswith("#") else ""
        yield Entry(id=id, kind="request", text=words, typed=typed.strip())


def unwrapped(entry: Entry) -> str:
    words = entry.text
    if entry.kind == "summary":
        return words.partition("\n")[2] if words.startswith(_SUMMARY_START) else words
    if entry.kind == "result":
        if words.startswith('{"output"'):
            return text(table(json_in(words)).get("output"))
        status, mark, output = words.partition("\nOutput:\n")
        # Where a command has not ended, its status says so and gives the id that polls it.
        running = [line for line in status.split("\n") if line.startswith("Process running")]
        return "\n".join([output, *running]) if mark else words
    is_news = words.startswith(("<subagent_notification>", "<user_shell_command>", "Message Type"))
    return without_markup(words) if is_news else ""


class SubagentNames:
    """Names subagents by their tasks, where the log has only their ids."""

    def __init__(self) -> None:
        self._tasks: dict[str, str] = {}

    def label(self, entry: Entry) -> None:
        """Entries must come in the order of the log."""
        tool = entry.tool
        if tool and tool.action == "agent":
            task = one_line(argument(tool.arguments, ("task_name", "message")), _WIDTH)
            entry.label = f"{tool.name} {task}" if task else ""
            started = _AGENT_ID.search(entry.text[:_ID_WITHIN])
            if entry.kind == "result" and started:
                self._tasks[started[0]] = task
        elif not self._tasks:
            return
        elif tool and _AGENT_ID.match(tool.label.removeprefix(tool.name).lstrip()):
            if task := self._task_in(entry.text) or self._task_in(tool.text):
                entry.label = f"{tool.name} {task}"
        elif entry.text.startswith("<subagent_notification>"):
            task = self._task_in(entry.text)
            entry.label = f"Subagent report: {task}" if task else entry.label

    def _task_in(self, words: str) -> str:
        ids = _AGENT_ID.findall(words[:_ID_WITHIN])
        return next((self._tasks[id] for id in ids if id in self._tasks), "")
