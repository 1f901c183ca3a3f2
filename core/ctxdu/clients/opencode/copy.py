"""A leaner copy of an OpenCode session, as a file for it to import. Its store is never written."""

import base64
import secrets
import shlex
import time
from collections.abc import Hashable
from pathlib import Path

from ctxdu.clients.content import MARK
from ctxdu.clients.copying import (
    Cuts,
    LogCopy,
    Replacement,
    Trimming,
    UsageCut,
    in_folder,
    usage_cuts,
)
from ctxdu.clients.events import Call, Entry, Record, UnsupportedError
from ctxdu.clients.opencode import discovery, log, store
from ctxdu.io import files
from ctxdu.io.parsing import parse_json
from ctxdu.io.state import state_folder
from ctxdu.io.values import number, table, tables, text
from ctxdu.model.facts import Link

# A new session has no parent, no share, nothing undone, and has cost nothing yet.
_INHERITED = (
    "slug", "projectID", "directory", "location", "title", "version", "agent", "model",
    "permission", "permissions",
)  # fmt: skip
_NO_TOKENS = {"input": 0, "output": 0, "reasoning": 0, "cache": {"read": 0, "write": 0}}
# The rest of a result's metadata is for display, and repeats what was cut.
_RESULT_FACTS = ("exit", "sessionID", "sessionId")


def lean_copy(trimming: Trimming) -> LogCopy:
    original = Path(trimming.original.path).absolute()
    # A store's newest session is about to be another, so the mark must say which was meant.
    in_store = trimming.thread.session if _is_a_store(original) else None
    exported = store.importable(original, in_store) if in_store else _export_at(original)
    header = table(exported.get("info"))
    messages = _not_undone(tables(exported.get("messages")), header)
    is_version_1 = any("parts" in message for message in messages)
    editor = _ExportEditor(trimming)
    for message in messages:
        (editor.edit_version_1 if is_version_1 else editor.edit_version_2)(message)

    if any(map(_refers_to_stored_media, messages)):
        raise UnsupportedError("an import would lose the media that it stores apart (media_blob)")

    now = int(time.time() * 1000)
    # OpenCode's own form, in which a newer session sorts first.
    session = f"ses_{~(now << 12) % 2**48:012x}{secrets.token_hex(7)}"
    _renew_ids(messages, session)
    mark = {MARK: {"path": str(original), "session": in_store}}
    info = {key: header[key] for key in _INHERITED if key in header} | {
        "metadata": table(header.get("metadata")) | mark,
        "time": {"created": now, "updated": now},
        "cost": 0,
        "tokens": _NO_TOKENS,
    }
    copy = {"info": {"id": session} | info, "messages": messages}

    path = (trimming.destination or state_folder() / "copies" / f"{session}.json").absolute()
    importing = "opencode import" if is_version_1 else "opencode session import"
    command = f"{importing} {shlex.quote(str(path))} && opencode --session {session}"
    resume = in_folder(trimming.thread.folder, command)
    imported = Link(str(original if in_store else discovery.store_path()), session)
    return LogCopy(path=path, records=[copy], resume=resume, imported=imported)


def _is_a_store(path: Path) -> bool:
    with files.opened(path) as stream:
        return stream.read(len(log.STORE_START)) == log.STORE_START


def _export_at(path: Path) -> Record:
    content = files.read_text(path)
    return table(parse_json(content[max(0, content.find("{")) :], path))


def _not_undone(messages: list[Record], header: Record) -> list[Record]:
    ids = [table(message.get("info", message)).get("id") for message in messages]
    undone = table(header.get("revert")).get("messageID")
    return messages[: ids.index(undone)] if undone and undone in ids else messages


def _refers_to_stored_media(message: Record) -> bool:
    """An import would not keep such a file alive."""
    states = (table(part.get("state")) for part in tables(message.get("content")))
    held = [one for state in states for one in tables(state.get("content"))]
    addresses = (text(file.get("uri")) for file in (*tables(message.get("files")), *held))
    return any(one and not one.startswith(("data:", "file:", "http")) for one in addresses)


def _renew_ids(messages: list[Record], session: str) -> None:
    """An import skips any id that the store has. A suffix keeps their order, and the item ids."""
    suffix = log.ID_SUFFIX + session[-10:]
    used: set[str] = set()

    def renew(holder: Record, *keys: str) -> None:
        for key in filter(holder.get, keys):
            holder[key] = log.first_id(holder[key]) + suffix

    for message in messages:
        for holder in (table(message.get("info", message)), *tables(message.get("parts"))):
            renew(holder, "id", "parentID", "messageID", "tail_start_id")
            renew(table(holder.get("metadata")), "keepID")
            if not holder.get("id") or holder["id"] in used:
                raise UnsupportedError("its ids are not unique, so an import would lose parts")
            used.add(holder["id"])
            if "parts" in message:
                holder["sessionID"] = session
        for part in tables(message.get("parts")):
            part["messageID"] = message["info"]["id"]
            for file in tables(table(part.get("state")).get("attachments")):
                renew(file, "id")
                file |= {"sessionID": session, "messageID": part["messageID"]}


def _key_of(entry: Entry) -> Hashable:
    """Some providers use a call's id again, so its time tells which message is meant."""
    family = entry.kind if entry.kind in ("call", "result", "thinking") else "text"
    return family, entry.id, entry.time


class _ExportEditor:
    def __init__(self, trimming: Trimming) -> None:
        self._cuts = Cuts(trimming, _key_of)
        self._usage_cuts = usage_cuts(trimming)
        self._time: float | None = None

    def _begin(self, info: Record, steps: list[Record]) -> None:
        self._cuts.begin_message()
        self._time = log.seconds_of(info)
        if call := log.call_of(info, {}):
            for holder in (info, *steps[-1:]):
                _resize(table(holder.get("tokens")), call, self._usage_cuts[call.id])

    def _cut(self, family: str, id: str) -> Replacement | None:
        return self._cuts.next_for(family, id, self._time)

    def _edit_text(self, id: str, holder: Record, key: str = "text") -> None:
        if cut := self._cut("text", id):
            holder[key] = cut.text

    def _edit_tool(self, id: str, part: Record) -> Replacement | None:
        """Gives the result's cut, whose form differs between the versions."""
        state = table(part.get("state"))
        of_call, of_result = self._cut("call", id), self._cut("result", id)
        is_providers = part.get("executed") or table(part.get("metadata")).get("providerExecuted")
        if is_providers and (of_call or of_result):
            raise UnsupportedError(f"the provider ran {id} itself, and needs it whole; pin it")
        if of_call and of_call.arguments is not None:
            state["input"] = dict(of_call.arguments)
        if of_result:
            metadata = table(state.get("metadata"))
            state["metadata"] = {key: metadata[key] for key in _RESULT_FACTS if key in metadata}
        return of_result

    def edit_version_1(self, message: Record) -> None:
        parts = tables(message.get("parts"))
        steps = [part for part in parts if part.get("type") == "step-finish"]
        self._begin(table(message.get("info")), steps)
        message["parts"] = list(filter(None, map(self._edited_part, parts)))

    def _edited_part(self, part: Record) -> Record | None:
        kind, id = part.get("type"), log.first_id(part.get("id"))
        if kind == "reasoning":
            return None if self._cut("thinking", id) else part
        if kind == "text":
            self._edit_text(id, part)
        elif kind == "tool":
            if cut := self._edit_tool(text(part.get("callID")) or id, part):
                state = part["state"]
                state["error" if state["status"] == "error" else "output"] = cut.text
                state.pop("attachments", None)
        elif cut := self._cut("text", id):
            return {"id": part.get("id"), "type": "text", "text": cut.text, "synthetic": True}
        return part

    def edit_version_2(self, message: Record) -> None:
        self._begin(message, [])
        kind, id = message.get("type"), log.first_id(message.get("id"))
        if kind == "assistant":
            content = tables(message.get("content"))
            message["content"] = [part for part in content if self._edit_content(id, part)]
            # An import leaves out a response that is still being written.
            times = table(message.get("time"))
            times.setdefault("completed", times.get("created"))
        elif kind == "user":
            self._edit_request(id, message)
        elif kind == "compaction":
            if message.get("summary"):
                self._edit_text(id, message, "summary")
                self._edit_text(id, message, "recent")
        elif kind in ("skill", "system", "synthetic"):
            self._edit_text(id, message)
        elif cut := self._cut("text", id):
            kept = {"id": message.get("id"), "time": message.get("time")}
            message.clear()
            message |= kept | {"type": "synthetic", "text": cut.text}

    def _edit_content(self, id: str, part: Record) -> bool:
        """Whether it stays."""
        kind = part.get("type")
        if kind == "text":
            self._edit_text(id, part)
        elif kind == "tool" and (cut := self._edit_tool(text(part.get("id")) or id, part)):
            state = part["state"]
            if state["status"] == "error":
                state["error"] = table(state.get("error")) | {"message": cut.text}
                state.pop("content", None)
            else:
                state["content"] = [{"type": "text", "text": cut.text}]
        return not (kind == "reasoning" and self._cut("thinking", id))

    def _edit_request(self, id: str, message: Record) -> None:
        for holder in (*tables(message.get("skills")), message):
            if holder.get("text"):
                self._edit_text(id, holder)
        for file in tables(message.get("files")):
            if any(log.attachment_entries(id, file)) and (cut := self._cut("text", id)):
                data = base64.b64encode(cut.text.encode(errors="replace")).decode()
                file |= {"mime": "text/plain", "data": data, "source": {"type": "inline"}}


def _resize(tokens: Record, call: Call, cut: UsageCut) -> None:
    cache = table(tokens.get("cache"))
    left = cut.prompt
    for holder, key in ((cache, "read"), (cache, "write"), (tokens, "input")):
        left -= _take(holder, key, left)
    # Some versions count reasoning within `output`, and some beside it.
    is_within = number(tokens.get("output")) == call.output
    _take(tokens, "output", cut.output - (0 if is_within else cut.reasoning))
    _take(tokens, "reasoning", cut.reasoning)
    _take(tokens, "total", cut.prompt + cut.output)


def _take(counts: Record, key: str, most: int) -> int:
    taken = min(most, number(counts.get(key)))
    if taken:
        counts[key] = number(counts[key]) - taken
    return taken
