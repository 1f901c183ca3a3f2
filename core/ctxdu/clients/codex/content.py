"""The parts of Codex's messages as entries."""

import re
from collections.abc import Iterator

from ctxdu.clients.events import Entry, EntryKind, Record, image_entry
from ctxdu.clients.markup import without_markup
from ctxdu.clients.skill_listing import skill_entries
from ctxdu.clients.tools import ToolUse
from ctxdu.clients.unknown import text_in
from ctxdu.io.values import table, tables, text, texts
from ctxdu.shorten.data import json_in

_TAG = re.compile(
    r"\s*</?(environment_context|user_instructions|turn_aborted|user_action|user_shell_command"
    r"|subagent_notification|skill|image|hook_prompt|goal_context|recommended_plugins|\w+_context)\b"
)
_ANY_TAG = re.compile(r"\s*<([\w -]+)>")
_TYPED_IN_AN_EDITOR = "## My request for Codex:"
_SUMMARY_START = "Another language model started to solve this problem"
_OTHER_ANSWER = "None of the above"
_TYPED_ANSWER = "user_note: "
_SKILL_NAME = re.compile(r"<name>([^<]+)</name>")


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
    tag = (_TAG if role == "user" else _ANY_TAG).match(words)
    name = tag[1].replace("_", " ").capitalize() if tag else ""
    if "image_url" in part:
        yield image_entry(id, part["image_url"])
    elif role == "assistant":
        yield Entry(id=id, kind="reply", text=words)
    elif words.startswith("<skills_instructions>"):
        yield from skill_entries(id, words)
    elif words.startswith("# AGENTS.md instructions"):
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
        kind: EntryKind = (
            "tools" if name in ("Apps instructions", "Plugins instructions") else "instructions"
        )
        yield Entry(id=id, kind=kind, text=words, label=name)
    elif tag:
        is_abort = tag[1] == "turn_aborted"
        yield Entry(id=id, kind="notice", text=words, label=name, is_interruption=is_abort)
    else:
        yield Entry(
            id=id, kind="request", text=words, typed=words.partition(_TYPED_IN_AN_EDITOR)[2].strip()
        )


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
