"""A leaner copy of a Claude Code log.

Every message keeps its record and its uuid, even one that is left with no block. So the tree of
records, its rewound branches and what a compaction preserved need no mending.
"""

import shlex
import uuid
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import filterfalse
from pathlib import Path

from ctxdu.clients.claude_code.content import TRIMMED_ATTACHMENT, blocks_in
from ctxdu.clients.claude_code.log import is_unknown
from ctxdu.clients.claude_code.settings import claude_projects
from ctxdu.clients.claude_code.usage import TRIMMED_FROM, call_in, is_same_response, shrink_usage
from ctxdu.clients.copying import (
    LogCopy,
    Replacement,
    Resizing,
    Trimming,
    in_folder,
    records_of,
)
from ctxdu.clients.events import Call, Record, UnsupportedError
from ctxdu.io.values import table, tables, text, texts

# Whole requests hold the text that is cut. The others belong to the original alone.
_LEFT_OUT = ("api-request-blob", "cost-state", "bridge-session")
_NAMES_ITS_SHAPE = ("type", "sessionId", "id", "timestamp", "version", "shapeHash")


def lean_copy(trimming: Trimming) -> LogCopy:
    if not trimming.thread.branch_is_current:
        raise UnsupportedError("this is a subagent's log, which Claude Code cannot resume")
    original = Path(trimming.original.path).absolute()
    session = str(uuid.uuid4())
    path, resume = _home_of(session, trimming)
    records = _as_session(records_of(original), session, original)
    records = _resized(_cut(records, trimming), trimming)
    return LogCopy(path=path, records=list(records), resume=resume)


def _home_of(session: str, trimming: Trimming) -> tuple[Path, str]:
    """Where the copy goes, and the command that resumes it."""
    folder = Path(trimming.thread.folder)
    is_here = folder.is_absolute() and folder.is_dir()
    command = in_folder(str(folder), "claude") if is_here else "claude"
    path = trimming.destination
    if path is None:
        if projects := claude_projects(folder if is_here else Path.cwd()):
            return projects[0] / f"{session}.jsonl", f"{command} --resume {session}"
        path = Path(trimming.original.path).with_name(f"{session}.jsonl")
    if path.suffix != ".jsonl":
        raise UnsupportedError(f"Claude Code resumes only a file named *.jsonl, not {path.name}")
    return path, f"{command} --resume {shlex.quote(str(path.absolute()))}"


def _as_session(records: Iterable[Record], session: str, original: Path) -> Iterator[Record]:
    for record in records:
        if record.get("type") in _LEFT_OUT:
            continue
        if "message" in record and is_unknown(record):
            raise UnsupportedError("the log holds a message in a form that ctxdu does not know")
        if record.get("type") == "api-request":
            record = {key: record[key] for key in _NAMES_ITS_SHAPE if key in record}
        record.update({key: session for key in ("sessionId", "session_id") if key in record})
        if "uuid" in record:
            record[TRIMMED_FROM] = [*texts(record.get(TRIMMED_FROM)), str(original)]
        yield record


def _cut(records: Iterable[Record], trimming: Trimming) -> Iterator[Record]:
    by_record: dict[str, dict[int, Replacement]] = defaultdict(dict)
    for replacement in trimming.replacements:
        entry = replacement.entry
        if entry.place and not entry.is_fixed:
            by_record[entry.place[0]][entry.place[1]] = replacement
        elif entry.kind != "thinking":  # Thinking that is not logged is not sent again.
            raise UnsupportedError(f"{entry.label or entry.id} cannot be cut from this log")
    cut_calls = {one.entry.call_id for one in trimming.replacements} - {""}
    for record in records:
        if by_block := by_record.get(text(record.get("uuid"))):
            _replace_in(record, by_block)
        _drop_second_copies(record, cut_calls)
        yield record


def _replace_in(record: Record, by_block: dict[int, Replacement]) -> None:
    if record.get("type") == "attachment":
        _replace_attachment(record, by_block[0])
        return
    blocks = blocks_in(record)
    if max(by_block) >= len(blocks):
        raise UnsupportedError(f"the log holds different messages with the id {record['uuid']}")
    edited = (_replaced(one, by_block[n]) if n in by_block else one for n, one in enumerate(blocks))
    kept = [block for block in edited if block]
    holder = table(record.get("message")) or record
    holder["content"] = kept[0]["text"] if isinstance(holder["content"], str) else kept
    # The client may send these in place of a call's arguments.
    record.pop("wireToolInputs", None)


def _replaced(block: Record, replacement: Replacement) -> Record | None:
    kind = replacement.entry.kind
    if kind == "thinking" and not replacement.text:
        return None
    if kind == "call" and replacement.arguments is not None:
        return block | {"input": dict(replacement.arguments)}
    if kind in ("thinking", "call") or not replacement.text.strip():
        raise UnsupportedError(f"{kind} {replacement.entry.id} would not be valid once cut")
    if kind == "result":
        return block | {"content": replacement.text}
    return {"type": "text", "text": replacement.text}


def _replace_attachment(record: Record, replacement: Replacement) -> None:
    """Each type is worded by the client. A message of its own is sent as it stands."""
    entry = replacement.entry
    for key in [key for key in record if key == "attachment" or key.startswith("rendered")]:
        del record[key]
    record["type"] = "user"
    record["message"] = {"role": "user", "content": replacement.text}
    record["isMeta"] = entry.kind != "request"
    record[TRIMMED_ATTACHMENT] = {"kind": entry.kind, "label": entry.label}


def _drop_second_copies(record: Record, cut_calls: set[str]) -> None:
    """The client keeps a tool's input and output again, for its screen and its own pruning."""
    if "toolUseResult" in record:
        answered = {text(block.get("tool_use_id")) for block in blocks_in(record)}
        if answered & cut_calls:
            agent = table(record.pop("toolUseResult")).get("agentId")
            record.update({"toolUseResult": {"agentId": agent}} if agent else {})
    elif text(record.get("parentToolUseID")) in cut_calls:
        progress = table(record.get("data"))
        progress.update({key: "" for key in ("output", "fullOutput") if key in progress})
    elif record.get("type") == "content-replacement":
        listed = tables(record.get("replacements"))
        record["replacements"] = [r for r in listed if text(r.get("toolUseId")) not in cut_calls]


def _resized(records: Iterable[Record], trimming: Trimming) -> Iterator[Record]:
    by_id: dict[str, list[Resizing]] = defaultdict(list)
    for resizing in trimming.resizings:
        by_id[resizing.call.id].append(resizing)
    removed = trimming.by_entry.keys()
    last_read = trimming.thread.last_call
    is_past_last_read = False
    for record in records:
        is_own = not record.get("isSidechain")
        if is_own and record.get("type") == "assistant" and (call := call_in(record)):
            known = next((one for one in by_id[call.id] if _is_same(one.call, call)), None)
            if known:
                thinking = {entry for entry in known.call.response if entry.kind == "thinking"}
                shrink_usage(record, known.from_prompt, known.from_output, thinking <= removed)
            if last_read and _is_same(last_read, call):
                is_past_last_read = True
            elif is_past_last_read and removed and not known:
                # It was logged since the preview, and its thinking is bound to the uncut history.
                shrink_usage(record, trimming.saving, 0, True)
                record["message"]["content"] = list(filterfalse(_is_thinking, blocks_in(record)))
        yield record


def _is_thinking(block: Record) -> bool:
    return text(block.get("type")).endswith("thinking")


def _is_same(read: Call, logged: Call) -> bool:
    return read.id == logged.id and is_same_response(read, logged)
