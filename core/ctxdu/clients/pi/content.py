"""pi's messages as entries and calls."""

import re
from collections.abc import Iterator

from ctxdu.clients.events import Call, Entry, EntryKind, Record, time_in
from ctxdu.clients.tools import ToolUse
from ctxdu.clients.unknown import text_in, unknown_entries
from ctxdu.io.values import number, table, tables, text
from ctxdu.tokens.images import pixel_size

# `/skill:name words` is sent as the skill's body, and then the words.
_SKILL = re.compile(r'<skill name="([^"]+)"[^>]*>.*?</skill>', re.S)
_SUMMARY_WRAPPER = 25  # Chosen: about the size of the sentence and tags that pi puts around one.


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
            yield from unknown_entries(id, text(block.get("type")), block)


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
