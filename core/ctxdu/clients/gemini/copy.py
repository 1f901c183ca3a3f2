"""A leaner copy of a Gemini CLI chat. A message is logged many times, and each is cut alike."""

import shlex
import uuid
from collections.abc import Hashable
from pathlib import Path

from ctxdu.clients.content import MARK
from ctxdu.clients.copying import (
    Cuts,
    LogCopy,
    Trimming,
    in_folder,
    records_of,
    time_stamp,
    usage_cuts,
)
from ctxdu.clients.events import Entry, Record, UnsupportedError, entries_in
from ctxdu.clients.gemini import discovery, log
from ctxdu.io.encoding import decode
from ctxdu.io.log_lines import opened_log
from ctxdu.io.parsing import parse_json
from ctxdu.io.state import state_folder
from ctxdu.io.values import number, table, tables, text


def lean_copy(trimming: Trimming) -> LogCopy:
    original = Path(trimming.original.path).absolute()
    records, is_document = _records_in(original)
    header = next((record for record in records if "projectHash" in record), {})
    if "sessionId" not in header:
        raise UnsupportedError("its header is damaged, so Gemini CLI would not resume a copy")
    if header.get("kind") == "subagent":
        raise UnsupportedError("Gemini CLI does not resume a subagent; trim its parent")
    if any(one.entry.kind == "instructions" for one in trimming.replacements):
        raise UnsupportedError("Gemini CLI writes the session context anew; do not drop it")

    session, stamp = str(uuid.uuid4()), time_stamp()
    renewed = {"sessionId": session, "startTime": stamp, "lastUpdated": stamp}
    editor = _ChatEditor(trimming, original)
    for record in records:
        metadata = table(record.get("$set", record))
        metadata |= {key: value for key, value in renewed.items() if key in metadata}
        for message in _messages_in(record):
            editor.edit(message)

    minute = stamp.rpartition(":")[0].replace(":", "-")
    name = f"session-{minute}-{session[:8]}.{'json' if is_document else 'jsonl'}"
    folder = discovery.working_folder_of(original)
    if folder and not trimming.destination:
        path, words = original.with_name(name), ["gemini", "--resume", session]
    else:
        path = (trimming.destination or state_folder() / "copies" / name).absolute()
        words = ["gemini", "--session-file", str(path)]
    resume = in_folder(folder, shlex.join(words))
    return LogCopy(path=path, records=records, resume=resume, is_document=is_document)


def _records_in(path: Path) -> tuple[list[Record], bool]:
    """Also whether it is one document. A damaged line is left out, as Gemini CLI skips it."""
    with opened_log(path) as stream:
        is_document = log.starts_a_document(stream.read(4096))
        stream.seek(0)
        if is_document:
            return [table(parse_json(decode(stream.read(), path), path))], True
    return list(records_of(path)), False


def _messages_in(record: Record) -> list[Record]:
    """Whole ones, and the parts of them that a patch holds."""
    patch = table(record.get("$patch"))
    history = tables(table(record.get("$set", record)).get("messages"))
    return [one for one in (record, patch, *tables(patch.get("updates")), *history) if "id" in one]


def _key_of(entry: Entry) -> Hashable:
    if entry.kind in ("call", "result", "reply", "thinking"):
        return entry.kind, entry.id
    return "part", entry.id, entry.text


def _kinds_to_mark(trimming: Trimming) -> dict[str, dict[str, str]]:
    """By message and by how each text starts. Once cut, it might pass for the user's own words."""
    cuts = {one.entry: one.text for one in trimming.replacements}
    touched = {entry.id for entry in cuts}
    kinds: dict[str, dict[str, str]] = {}
    for entry in entries_in(trimming.thread.events):
        if entry.id in touched and entry.kind in ("notice", "summary"):
            start = cuts.get(entry, entry.text)[: log.QUOTED_IN_MARK]
            kinds.setdefault(entry.id, {})[start] = entry.kind
    return kinds


class _ChatEditor:
    def __init__(self, trimming: Trimming, original: Path) -> None:
        self._original = str(original)
        self._cuts = Cuts(trimming, _key_of)
        self._usage_cuts = usage_cuts(trimming)
        self._types: dict[str, str] = {}
        self._kinds = _kinds_to_mark(trimming)

    def edit(self, message: Record) -> None:
        id = text(message["id"])
        self._cuts.begin_message()
        if "type" in message:
            self._types[id] = text(message["type"])
            # It is on every message, since Gemini CLI drops it from the header when it imports.
            mark = message[MARK] = table(message.get(MARK)) | {"original": self._original}
            if id in self._kinds:
                mark["kinds"] = self._kinds[id]
        if self._types.get(id) == "gemini":
            self._edit_response(id, message)
            self._resize(id, table(message.get("tokens")))
        elif self._types.get(id) == "user" and self._edit_input(id, message, "content"):
            message.pop("displayContent", None)

    def _edit_response(self, id: str, message: Record) -> None:
        parts = log.parts_of(message.get("content") or [])
        if self._cuts.next_for("thinking", id):
            message.pop("thoughts", None)
            if any(part.get("thought") for part in parts):
                parts = message["content"] = [part for part in parts if not part.get("thought")]
        spoken = [part for part in parts if part.get("text") and not part.get("thought")]
        if spoken and (cut := self._cuts.next_for("reply", id)):
            spoken[0]["text"] = cut.text
            left_out = spoken[1:]
            kept = [part for part in parts if not any(part is one for one in left_out)]
            message["content"] = cut.text if isinstance(message["content"], str) else kept
        for use in tables(message.get("toolCalls")):
            self._edit_call(id, use)
            if self._edit_input(id, use, "result"):
                use.pop("resultDisplay", None)
        self._cuts.begin_message()  # The content may repeat the calls.
        for part in parts:
            self._edit_call(id, table(part.get("functionCall")))

    def _edit_call(self, id: str, use: Record) -> None:
        cut = self._cuts.next_for("call", text(use.get("id")) or id) if "args" in use else None
        if cut and cut.arguments is not None:
            use["args"] = dict(cut.arguments)
            use.pop("description", None)  # It is for display, and repeats a command.

    def _edit_input(self, id: str, holder: Record, key: str) -> bool:
        """Whether anything was cut."""
        parts = log.parts_of(holder.get(key) or [])
        edited = [self._edited_part(id, part) for part in parts]
        if edited != parts:
            holder[key] = edited
        return edited != parts

    def _edited_part(self, id: str, part: Record) -> Record:
        if result := table(part.get("functionResponse")):
            cut = self._cuts.next_for("result", text(result.get("id")) or id)
            if cut is None:
                return part
            failure = {"error": True} if "error" in table(result.get("response")) else {}
            named = {key: result[key] for key in ("id", "name") if key in result}
            return {"functionResponse": named | {"response": {"output": cut.text} | failure}}
        entry = next(log.user_entries(id, part, {}, set()), None)
        cut = self._cuts.next_for("part", id, entry.text) if entry else None
        return {"text": cut.text} if cut else part

    def _resize(self, id: str, tokens: Record) -> None:
        cut = self._usage_cuts[id]
        cuts = {
            "input": cut.prompt,
            "cached": cut.prompt,
            "thoughts": cut.reasoning,
            "output": cut.output - cut.reasoning,
            "total": cut.prompt + cut.output,
        }
        for key in cuts.keys() & tokens.keys():
            tokens[key] = max(0, number(tokens[key]) - cuts[key])
