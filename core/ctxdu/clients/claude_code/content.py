"""Claude Code's messages and attachments as entries."""

import re
from collections.abc import Callable, Iterator
from typing import Any, get_args

from ctxdu.clients.claude_code.unlogged import KEEPS_PLANS_IN_FILES, version_in
from ctxdu.clients.content import (
    quoted_answers,
    skill_entries,
    text_in,
    unknown_entries,
    without_markup,
)
from ctxdu.clients.events import Entry, EntryKind, Record, time_in
from ctxdu.clients.tools import ToolUse
from ctxdu.io.values import spelled, table, tables, text, texts
from ctxdu.model.text import one_line
from ctxdu.tokens.media import pixel_size

TRIMMED_ATTACHMENT = "ctxduAttachment"
"""On the message that stands for an attachment in a lean copy, its kind and label."""

# Chosen, not fitted: first guesses at what is sent but not logged, and the most that each may
# claim. The next call's usage corrects them.
_SCHEMA_TOKENS = 600
_LARGEST_SCHEMA = 5000
_LARGEST_DOCUMENT = 200_000
_WRAPPER_TOKENS = 25
_IN_FRONT = re.compile(
    r"(?:\s*<(system-reminder|ide_\w+|(?:local-command|bash|user-prompt)-(?!input)[\w-]+)>"
    r"(?>.*?</\1>))++",
    re.S,
)
_OWN_MESSAGE = re.compile(
    r"\s*(?:<task-notification>\s*<|<teammate-message \w+=|\[Request interrupted[^]\n]*\]\s*$"
    r"|Caveat: The messages below were generated)",
    re.S,
)
_COMMAND = re.compile(
    r"<command-name>([^<]*+)</command-name>(?:(?>.*?<command-args>)(.*)</command-args>)?", re.S
)
_CORRECTION = re.compile(r"(?:the user said|reason for the rejection):(.+?)(?:\n\nNote: |$)", re.S)
_REFUSAL = re.compile(r"The user doesn't want to|\[Request interrupted")
_INTERFACE_COMMAND = re.compile(
    r"/(?:add-dir|agents|btw|bug|clear|color|compact|config|context|copy|cost|diff|doctor|effort"
    r"|exit|export|fast|feedback|help|hooks|ide|keybindings|login|logout|mcp|memory|model"
    r"|output-style|permissions|plugins?|quit|release-notes|reload-plugins|remote-control|rename"
    r"|resume|rewind|sandbox|skills|stats|status|tasks|terminal-setup|theme|todos|upgrade|usage"
    r"|vim|voice)(?:\s|$)"
)
SKILL_BODY = re.compile(r"Base directory for this skill: (?:.*[/\\])?([^/\\\n]+)[/\\]?\n")

_WIDTH = 80
_HEAD = 2000  # Characters. What names a notice comes before its body.
_AGENT_SUMMARY = re.compile(r'Agent "(.+)"')
_COMMAND_SUMMARY = re.compile(r'Background command "(.+)"')
_TEAMMATE = re.compile(r'<teammate-message[^>]*?\bteammate_id="([^"]+)"')
_BEFORE_A_SUMMARY = re.compile(r"^(?:Summary:|<summary>)$", re.M)
_AFTER_A_SUMMARY = re.compile(
    r"^(?:</summary>|If you need specific details from|Recent messages are preserved"
    r"|(?:Please c|C)ontinue the conversation from where)",
    re.M,
)
_AFTER_A_RESULT = re.compile(r"\n(?:<system-reminder>|agentId: |<usage>)|</tool_use_error>")


def blocks_in(record: Record) -> list[Record]:
    content = table(record.get("message")).get("content", record.get("content"))
    return [{"type": "text", "text": content}] if isinstance(content, str) else tables(content)


def message_entries(record: Record, id: str, folder: str) -> Iterator[Entry]:
    time = time_in(record.get("timestamp"))
    for index, block in enumerate(blocks_in(record)):
        entry = _block_entry(block, record, id, folder)
        entry.time, entry.place = time, (id, index)
        # The provider ran such a tool itself, and takes its blocks back only as it gave them.
        entry.is_fixed = text(block.get("type")).endswith(("_tool_use", "_tool_result"))
        yield entry


def _block_entry(block: Record, record: Record, id: str, folder: str) -> Entry:
    kind = text(block.get("type"))
    if kind == "text" and record["type"] == "assistant":
        reason = table(record.get("message")).get("stop_reason")
        reply = Entry(id=id, kind="reply", text=text(block.get("text")))
        reply.is_commentary, reply.may_go_on = reason == "tool_use", reason is None
        return reply
    if kind == "text":
        return _user_text(record, id, text(block.get("text")))
    if kind.endswith("thinking"):
        return Entry(id=id, kind="thinking", text=text(block.get("thinking")))
    if kind.endswith("tool_use"):
        tool = ToolUse(name=text(block.get("name")), arguments=block.get("input"), folder=folder)
        call_id = text(block.get("id"))
        entry = Entry(id=call_id or id, kind="call", text=tool.text, tool=tool, call_id=call_id)
        entry.is_text_sent = not _is_copied_from_plan_file(tool, record)
        return entry
    if kind.endswith("tool_result"):
        call_id = text(block.get("tool_use_id"))
        entry = _with_content(Entry(id=call_id or id, kind="result", text=""), block.get("content"))
        entry.call_id, entry.failed = call_id, bool(block.get("is_error"))
        entry.agent = text(table(record.get("toolUseResult")).get("agentId"))
        entry.is_interruption = entry.failed and bool(_REFUSAL.match(entry.text))
        entry.answers = _answers(record, entry.text)
        if entry.failed and (said := _CORRECTION.search(entry.text)):
            entry.typed = said[1].strip()
        return entry
    return _with_content(Entry(id=id, kind="notice", text="", label=kind.capitalize()), [block])


def _is_copied_from_plan_file(tool: ToolUse, record: Record) -> bool:
    """The model calls this tool with no arguments, and the client logs the plan as one."""
    if tool.name != "ExitPlanMode":
        return False
    version = version_in(text(record.get("version")))
    return version is not None and version >= KEEPS_PLANS_IN_FILES


def _answers(record: Record, result: str) -> list[tuple[str, str]]:
    if given := table(table(record.get("toolUseResult")).get("answers")):
        return [(question, spelled(answer)) for question, answer in given.items()]
    return quoted_answers(result)


def _user_text(record: Record, id: str, words: str) -> Entry:
    if (was := table(record.get(TRIMMED_ATTACHMENT))).get("kind") in get_args(EntryKind):
        return Entry(id=id, kind=was["kind"], text=words, label=text(was.get("label")))
    if record.get("isCompactSummary"):
        return Entry(id=id, kind="summary", text=words)
    if record.get("isMeta") and (skill := SKILL_BODY.match(words)):
        return Entry(
            id=id,
            kind="instructions",
            text=words,
            label=f"Skill {skill[1]}",
            invoked_skill=skill[1],
        )
    if record.get("isMeta") or record["type"] == "system" or is_injected(words):
        is_refusal = bool(_REFUSAL.match(words))
        return named(Entry(id=id, kind="notice", text=words, is_interruption=is_refusal))
    typed = _after_injected_text(words)
    if (typed or words).lstrip().startswith("<command-") and (command := _COMMAND.search(words)):
        typed = f"{command[1]} {command[2] or ''}".strip()
        is_local = bool(_INTERFACE_COMMAND.match(typed))
        return Entry(id=id, kind="request", text=words, typed=typed, is_for_interface=is_local)
    if words.startswith("<bash-input>") and "</bash-input>" in words:
        return Entry(
            id=id, kind="notice", text=words, label=f"You ran: {words[12:92].partition('</')[0]}"
        )
    is_local = bool(_INTERFACE_COMMAND.match(words))
    return Entry(id=id, kind="request", text=words, typed=typed, is_for_interface=is_local)


def is_injected(words: str) -> bool:
    """Whether all of it is the client's. A user's message may begin as the client's own do."""
    in_front = _IN_FRONT.match(words)
    rest = words[in_front.end() :] if in_front else words
    return bool((in_front and not rest.strip()) or _OWN_MESSAGE.match(rest))


def _after_injected_text(words: str) -> str:
    """What the user typed, where the client put text of its own in front of it."""
    in_front = _IN_FRONT.match(words)
    return words[in_front.end() :].strip() if in_front else ""


def _with_content(entry: Entry, content: Any) -> Entry:
    parts = [content] if isinstance(content, str) else []
    for block in tables(content):
        if block.get("type") == "image":
            entry.images = [*entry.images, pixel_size(table(block.get("source")).get("data"))]
        elif block.get("type") == "tool_reference":
            parts.append(text(block.get("tool_name")))
            entry.unlogged += _SCHEMA_TOKENS
            entry.stretch += _LARGEST_SCHEMA
        elif block.get("type") == "document":
            entry.unlogged += _SCHEMA_TOKENS
            entry.stretch += _LARGEST_DOCUMENT
        else:
            parts.append(text(block["text"]) if "text" in block else text_in(block))
    entry.text = "\n".join(parts)
    return entry


def _file_content(attachment: Record) -> str:
    lines = text(table(table(attachment.get("content")).get("file")).get("content")).split("\n")
    # It is sent as a Read result would be, with line numbers.
    return "\n".join(f"{number}\t{line}" for number, line in enumerate(lines, start=1))


def _lines(key: str) -> Callable[[Record], str]:
    return lambda attachment: "\n".join(texts(attachment.get(key))) or text(attachment.get(key))


def _data(key: str) -> Callable[[Record], str]:
    return lambda attachment: spelled(attachment.get(key) or "")


def _memory(attachment: Record) -> str:
    return text(table(attachment.get("content")).get("content"))


def _hook_output(attachment: Record) -> str:
    reaches_model = attachment.get("hookEvent") in ("SessionStart", "UserPromptSubmit")
    return text(attachment.get("content")) if reaches_model else ""


# By type: its kind, label and text, and the tokens that the client adds but does not log.
_ATTACHMENTS: dict[str, tuple[EntryKind, str, Callable[[Record], str], int]] = {
    "nested_memory": ("memory", "", _memory, _WRAPPER_TOKENS),
    "deferred_tools_delta": ("tools", "Names of deferred tools", _lines("addedLines"), 60),
    "agent_listing_delta": ("tools", "Agent listing", _lines("addedLines"), 60),
    "mcp_instructions_delta": ("tools", "MCP instructions", _lines("addedBlocks"), 40),
    "file": ("notice", "Attached", _file_content, 70),
    "directory": ("notice", "Listing of", _lines("content"), 70),
    "edited_text_file": ("notice", "Outside edit to", _lines("snippet"), 90),
    "compact_file_reference": ("notice", "Reference to", _lines("filename"), 50),
    "opened_file_in_ide": ("notice", "Opened in the editor:", _lines("filename"), 35),
    "selected_lines_in_ide": ("notice", "Selection in", _lines("content"), 50),
    "diagnostics": ("notice", "Diagnostics", _data("files"), _WRAPPER_TOKENS),
    "hook_additional_context": ("notice", "Hook context", _lines("content"), _WRAPPER_TOKENS),
    "hook_success": ("notice", "Hook output", _hook_output, 0),
    "total_tokens_reminder": ("notice", "Token reminder", _lines("text"), 10),
    "date_change": ("notice", "Date change", _lines("newDate"), 35),
    "auto_mode": ("instructions", "Auto mode", _lines("content"), 150),
    "invoked_skills": ("instructions", "Invoked skills", _data("skills"), 40),
    "task_reminder": ("plan", "Task reminder", _data("content"), 140),
    "todo_reminder": ("plan", "Todo reminder", _data("content"), 140),
    "plan_mode": ("plan", "Plan mode instructions", _lines("planFilePath"), 400),
    "plan_mode_exit": ("plan", "End of plan mode", _lines("planFilePath"), 60),
    "plan_file_reference": ("plan", "Plan file", _lines("planContent"), 50),
    "environment": ("instructions", "Environment", _data("snapshot"), 0),
}
# The model never sees these. A snapshot repeats the fixed part, which usage has sized already.
_NOT_SENT = ("command_permissions", "hook_system_message", "hook_cancelled", "prompt_snapshot")
# The client looks for these in the log, and sends them again if they are not there.
_LISTINGS = ("skill_listing", "instructions", "environment", "model", "date", "session_context")


def attachment_entries(record: Record, id: str) -> list[Entry] | None:
    """None for a type that is not known and has no text."""
    entries = _attached(record, id)
    is_listing = table(record.get("attachment")).get("type") in _LISTINGS
    for entry in entries or ():
        entry.time = time_in(record.get("timestamp"))
        entry.is_fixed = is_listing or entry.kind == "tools"
        entry.place = None if entry.is_fixed else (id, 0)
    return entries


def _attached(record: Record, id: str) -> list[Entry] | None:
    attachment = table(record.get("attachment"))
    kind = text(attachment.get("type"))
    rendered = "\n".join(
        _with_content(Entry(id=id, kind="notice", text=""), part.get("content")).text
        for part in tables(record.get("rendered"))
    )
    if kind in _NOT_SENT:
        return []
    if kind == "skill_listing":
        listing = text(attachment.get("content")) or rendered
        return list(skill_entries(id, listing, texts(attachment.get("names"))))
    if kind == "instructions":
        return [_instruction_file(id, file) for file in tables(attachment.get("files"))]
    if kind == "queued_command":
        entry = _with_content(
            Entry(id=id, kind="request", text="", unlogged=50), attachment.get("prompt")
        )
        if attachment.get("commandMode", "prompt") != "prompt" or is_injected(entry.text):
            entry.kind = "notice"
            return [named(entry)]
        return [entry]
    if kind == "session_context" and not rendered and not attachment.get("context"):
        return []
    if kind not in _ATTACHMENTS:
        if rendered:
            return [Entry(id=id, kind="notice", text=rendered, label=kind.replace("_", " "))]
        return unknown_entries(id, kind, attachment) or None
    entry_kind, label, read, wrapper = _ATTACHMENTS[kind]
    names = (attachment.get(key) for key in ("displayPath", "filename", "path", "hookName"))
    subject = text(next(filter(None, names), "")) or ", ".join(
        texts(attachment.get("addedNames"))[:3]
    )
    label = label if kind == "deferred_tools_delta" else f"{label} {subject}".strip()
    words, wrapper = (rendered, 0) if rendered else (read(attachment), wrapper)
    entry = Entry(
        id=id, kind=entry_kind, text=words, label=label, unlogged=wrapper, stretch=wrapper * 4
    )
    if kind == "agent_listing_delta":
        entry.shows = "agents"
    return [entry] if words or wrapper else []


def _instruction_file(id: str, file: Record) -> Entry:
    kind: EntryKind = "memory" if "mem" in text(file.get("type")).lower() else "instructions"
    return Entry(
        id=id,
        kind=kind,
        text=text(file.get("content")),
        label=text(file.get("path")),
        unlogged=_WRAPPER_TOKENS,
        shows="startup_file",
    )


def named(entry: Entry) -> Entry:
    """The same notice, with a label if it is of a known kind."""
    head = entry.text[:_HEAD].lstrip()
    if "<task-notification>" in head:
        entry.label = _task_label(_tag("summary", head))
        entry.agent = _tag("task-id", head)
    elif teammate := _TEAMMATE.match(head):
        entry.label = f"Message from {teammate[1]}"
    elif head.startswith(("<bash-std", "<local-command-std")):
        entry.label = f"Output of your command: {one_line(without_markup(head), _WIDTH)}"
    elif head.startswith(("<local-command-caveat>", "Caveat: The messages below")):
        entry.label = "Note that you ran a command"
    return entry


def _task_label(summary: str) -> str:
    if agent := _AGENT_SUMMARY.match(summary):
        return f"Subagent report: {one_line(agent[1], _WIDTH)}"
    if command := _COMMAND_SUMMARY.match(summary):
        return f"Background command: {one_line(command[1], _WIDTH)}"
    return f"Background task: {one_line(summary, _WIDTH)}" if summary else "Background task"


def _tag(name: str, words: str) -> str:
    found = re.search(f"<{name}>(.*?)</{name}>", words, re.S)
    return found[1].strip() if found else ""


def unwrapped(entry: Entry) -> str:
    words = entry.text
    if entry.kind == "summary":
        # The client wraps it in orders, which were for the agent of that moment.
        return _AFTER_A_SUMMARY.split(_BEFORE_A_SUMMARY.split(words, maxsplit=1)[-1])[0].strip()
    if entry.kind == "result":
        return _AFTER_A_RESULT.split(words, maxsplit=1)[0].removeprefix("<tool_use_error>")
    if "<task-notification>" in words[:_HEAD]:
        return f"{_tag('summary', words)}\n{_tag('result', words)}".strip()
    is_news = words.lstrip().startswith(("<teammate-message", "<bash-"))
    return without_markup(words) if is_news else ""
