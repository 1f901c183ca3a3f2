"""Writes a lean copy of pi's transcript. The tree stays as it is: only messages change."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from ctxdu.clients.content import INHERITED, MARK
from ctxdu.clients.copying import (
    LogCopy,
    Replacement,
    Trimming,
    cannot_cut,
    cuts_in,
    figures_of,
    in_folder,
    read_through,
    records_of,
    time_ordered_id,
    time_stamp,
    usage_cuts,
)
from ctxdu.clients.events import Entry, Record, Thread, UnsupportedError, entries_in
from ctxdu.clients.models import tokenizer_for_model
from ctxdu.clients.pi.discovery import folder_for
from ctxdu.clients.pi.log import PiReader, RecordPlace, call_in
from ctxdu.io.values import number, table, tables, text
from ctxdu.model.amounts import apportion
from ctxdu.pruning.thinking import binds_thinking

_NEWEST_VERSION = 3
_BLOCK_TYPES = {"reply": "text", "thinking": "thinking", "call": "toolCall"}
_PROMPT_PARTS = ("input", "cacheRead", "cacheWrite")


def lean_copy(trimming: Trimming) -> LogCopy:
    source = Path(trimming.original.path)
    records = list(records_of(source))
    header = records[0] if records else {}
    if header.get("type") != "session":
        raise UnsupportedError("it does not begin with a header, so pi cannot resume it")
    if (version := number(header.get("version"))) > _NEWEST_VERSION:
        raise UnsupportedError(
            f"it is in version {version} of pi's form, which ctxdu does not know"
        )
    places: dict[Entry, RecordPlace] = {}
    reread = read_through(PiReader(places), records)
    cuts = cuts_in(reread, records, trimming)

    thinking = [cut.entry for cut in cuts if cut.entry.kind == "thinking"]
    for cut in cuts:
        if cut.entry.kind != "thinking":
            _replace(cut, places[cut.entry])
    model = reread.last_call.model if reread.last_call else ""
    if cuts and tokenizer_for_model(model).name.startswith("claude") and binds_thinking(model):
        thinking += _thinking_since(trimming.thread, reread)
    _remove_thinking([places[entry] for entry in thinking], places)
    _resize(records, trimming)

    id, stamp = time_ordered_id(), time_stamp()
    header.update({"id": id, "timestamp": stamp, MARK: {"original": str(source.resolve())}})
    name = f"{stamp.replace(':', '-').replace('.', '-')}_{id}.jsonl"
    path = trimming.destination or folder_for(reread.folder) / name
    resume = in_folder(reread.folder, f"pi --session {shlex.quote(str(path.absolute()))}")
    return LogCopy(path=path, records=records, resume=resume)


def _replace(cut: Replacement, place: RecordPlace) -> None:
    entry, holder = cut.entry, place.holder
    content = holder.get("content")
    if entry.kind == "call" and cut.arguments is not None:
        _block(entry.kind, place)["arguments"] = dict(cut.arguments)
    elif entry.kind == "reply" and isinstance(content, list):
        _block(entry.kind, place)["text"] = cut.text
    elif entry.kind in ("call", "system") or holder.get("role") == "assistant":
        raise cannot_cut(entry, "pi has no place for the shorter form")
    elif holder.get("role") == "bashExecution":
        holder["output"] = cut.text.removeprefix(f"{text(holder.get('command'))}\n")
    elif "summary" in holder:
        holder["summary"] = cut.text
    elif entry.kind in ("instructions", "request") and entry.text:
        _replace_in_request(cut, holder)
    elif "content" in holder:
        holder["content"] = [{"type": "text", "text": cut.text}]
        table(table(holder.get("details")).get("truncation")).pop("content", None)
    else:
        raise cannot_cut(entry, "ctxdu does not know the form of its message")


def _block(kind: str, place: RecordPlace) -> Record:
    blocks = tables(place.holder["content"])
    return [block for block in blocks if block.get("type") == _BLOCK_TYPES[kind]][place.position]


def _replace_in_request(cut: Replacement, message: Record) -> None:
    """A skill's body shares its message with the user's words, and its tags tell them apart."""
    entry, content = cut.entry, message["content"]
    blocks = tables(content)
    whole = text(content) or "\n".join(text(one["text"]) for one in blocks if "text" in one)
    images = []
    if entry.kind == "request":
        before, found, _ = whole.rpartition(entry.text)
        words = before + cut.text
    else:
        _, found, after = whole.partition(entry.text)
        body = cut.text.removeprefix(opening := entry.text.partition(">")[0] + ">")
        words = f"{opening}{body.replace('</skill>', '')}</skill>{after}"
        images = [block for block in blocks if block.get("type") == "image"]
    if not found:
        raise cannot_cut(entry, "ctxdu does not know the form of its message")
    message["content"] = [{"type": "text", "text": words}, *images]


def _thinking_since(previewed: Thread, reread: Thread) -> list[Entry]:
    """What was logged after the preview is signed for the history as it was."""
    known = {entry.id for entry in entries_in(previewed.events)}
    return [e for e in entries_in(reread.events) if e.kind == "thinking" and e.id not in known]


def _remove_thinking(removed: Sequence[RecordPlace], places: Mapping[Entry, RecordPlace]) -> None:
    """OpenAI refuses an item that has its id but lacks the reasoning that led to it."""
    gone = {id(_block("thinking", place)) for place in removed}
    untied = set()
    for place in removed:
        blocks = [block for block in place.holder["content"] if id(block) not in gone]
        place.holder["content"] = blocks
        for block in tables(blocks):
            block.pop("textSignature", None)
            if "|" in (call := text(block.get("id"))):
                untied.add(call)
                block["id"] = call.partition("|")[0]
    for holder, _ in places.values():
        if (call := text(holder.get("toolCallId"))) in untied:
            holder["toolCallId"] = call.partition("|")[0]


def _resize(records: Sequence[Record], trimming: Trimming) -> None:
    cuts = usage_cuts(trimming, figures_of)
    for record in records:
        if (call := call_in(record, "")) is None:
            continue
        record[INHERITED] = True
        message = table(record.get("message"))
        if message.get("role") == "assistant":
            usage = message["usage"]
            cut = cuts[figures_of(call)]
            prompt = max(1, call.prompt - cut.prompt)
            output = max(0, (call.output or 0) - cut.output)
            parts = apportion(prompt, [number(usage.get(key)) for key in _PROMPT_PARTS])
            usage.update(zip(_PROMPT_PARTS, parts, strict=True))
            usage.update(output=output, totalTokens=prompt + output)
            if "cacheWrite1h" in usage:
                usage["cacheWrite1h"] = min(number(usage["cacheWrite1h"]), usage["cacheWrite"])
