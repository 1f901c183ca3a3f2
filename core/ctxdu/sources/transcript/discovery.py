"""Finds the transcripts of a folder under each client's home, without reading them whole."""

import contextlib
import hashlib
import io
import json
import os
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ctxdu.clients.events import Thread, UnsupportedError, entries_in
from ctxdu.io import files, folders
from ctxdu.io.log_lines import opened_log, record_in
from ctxdu.io.parsing import parse_json
from ctxdu.io.values import table
from ctxdu.model.errors import CtxduError
from ctxdu.model.facts import Link
from ctxdu.model.text import one_line
from ctxdu.sources.transcript.follower import Follower
from ctxdu.sources.transcript.formats import Format
from ctxdu.sources.transcript.window import window_of

_HEAD_BYTES, _TAIL_BYTES, _LONGEST_TAIL = 128_000, 64_000, 4_000_000
_CWD = re.compile(rb'"cwd":\s*("(?:[^"\\]|\\.)*")')
_CODEX_SUBAGENT = re.compile(rb'"source":\s*\{\s*"sub_?agent"')


@dataclass(frozen=True)
class Found:
    link: Link
    client: str
    modified: float
    is_subagent: bool = False


@dataclass(frozen=True)
class Glance:
    title: str
    fullness: float | None


def transcripts_of(folder: Path, client: str | None = None) -> list[Found]:
    """The newest first. A client whose files cannot be read has none."""
    found: list[Found] = []
    for name, finder in _FINDERS.items():
        with contextlib.suppress(CtxduError), files.recording():
            found += finder(folder.resolve()) if client in (None, name) else ()
    return sorted(found, key=lambda one: -one.modified)


def _found(path: Path, client: str, is_subagent: bool = False) -> Iterator[Found]:
    if (stamp := files.stamp(path)) and stamp[1]:
        yield Found(Link(str(path)), client, stamp[2] / 1e9, is_subagent)


def _head(path: Path, size: int) -> bytes:
    with contextlib.suppress(CtxduError), opened_log(path, size) as stream:
        return stream.read(size)
    return b""


def _is_from(head: bytes, folder: Path) -> bool | None:
    """None if the start of the log does not say."""
    match = _CWD.search(head)
    with contextlib.suppress(ValueError):
        return match and os.path.realpath(json.loads(match[1])) == str(folder)
    return None


def _claude_code(folder: Path) -> Iterator[Found]:
    def spelled(path: object) -> str:
        return re.sub("[^A-Za-z0-9]", "-", str(path))[:200]

    for project in folders.claude_projects(folder):
        for path in files.children(project):
            if path.suffix != ".jsonl" or path.name.startswith("agent-"):
                continue
            # my-app and my_app share a folder here; only the records tell them apart.
            head = _head(path, 16_000)
            cwd = (match := _CWD.search(head)) and match[1][1:-1].decode("utf-8", "replace")
            if spelled(cwd) != spelled(folder) or _is_from(head, folder):
                yield from _found(path, "claude-code")


def _codex(folder: Path) -> Iterator[Found]:
    for name in ("sessions", "archived_sessions"):
        for path in files.walk(folders.codex_home() / name, []):
            if path.name.endswith((".jsonl", ".jsonl.zst")):
                head = _head(path, 4096)
                head = head if _CWD.search(head) else _head(path, _HEAD_BYTES)
                if _is_from(head, folder):
                    yield from _found(path, "codex", bool(_CODEX_SUBAGENT.search(head)))


def _gemini(folder: Path) -> Iterator[Found]:
    home = folders.gemini_home()
    names = {hashlib.sha256(os.fsencode(folder)).hexdigest()}
    with contextlib.suppress(CtxduError):
        index = table(parse_json(files.read_text(home / "projects.json"), ""))
        names.add(str(table(index.get("projects", index)).get(str(folder))))
    for name in sorted(names):
        for path in files.children(home / "tmp" / name / "chats"):
            if path.suffix in (".json", ".jsonl"):
                yield from _found(path, "gemini")


def _opencode(folder: Path) -> Iterator[Found]:
    path = folders.opencode_data() / (os.environ.get("OPENCODE_DB") or "opencode.db")
    if files.is_file(path):
        from ctxdu.clients.opencode import store as opencode_store

        for row in opencode_store.sessions(path):
            if os.path.realpath(row.get("directory") or "/") == str(folder):
                link = Link(str(path), row["id"], row.get("title") or "")
                yield Found(
                    link,
                    "opencode",
                    (row.get("time_updated") or 0) / 1000,
                    bool(row.get("parent_id")),
                )


_FINDERS: dict[str, Callable[[Path], Iterator[Found]]] = {
    "claude-code": _claude_code,
    "codex": _codex,
    "opencode": _opencode,
    "gemini": _gemini,
}


def glance(found: Found) -> Glance:
    """A title and how full the window is, from the two ends of the file."""
    try:
        with files.recording():
            start, end = _ends(found)
            last = end.last_call
            size = window_of(end, [last], last.model, None).size if last else 0
    except (CtxduError, UnsupportedError) as error:
        return Glance(f"({getattr(error, 'cause', error)})", None)
    asked = (
        e.typed or e.text for e in entries_in([*start.events, *end.events]) if e.kind == "request"
    )
    title = found.link.title or end.title or start.title or next(asked, Path(found.link.path).name)
    return Glance(one_line(title, 120), last.prompt / size if last else None)


def _ends(found: Found) -> tuple[Thread, Thread]:
    path = Path(found.link.path)
    if found.client == "opencode":
        from ctxdu.clients.opencode import store as opencode_store

        reader = Format("opencode", "store").reader(path)
        reader.feed(opencode_store.export(path, {"id": found.link.session}, last=6)[0])
        return reader.thread(), reader.thread()
    if path.suffix == ".json" or found.link.session:
        format = Format(found.client, "lines" if found.link.session else "document")
        whole = Follower(path, format, found.link.session).thread(history=False)
        return whole, whole

    def thread_in(data: bytes) -> Thread:
        reader = Format(found.client, "lines").reader(path)
        for record in filter(None, map(record_in, data.split(b"\n"))):
            reader.feed(record)
        return reader.thread()

    with opened_log(path) as stream:
        start, size, length = (
            thread_in(stream.read(_HEAD_BYTES)),
            stream.seek(0, io.SEEK_END),
            _TAIL_BYTES,
        )
        while size > _HEAD_BYTES and length < _LONGEST_TAIL:
            stream.seek(max(0, size - length))
            if (end := thread_in(stream.read())).last_call:
                return start, end
            length *= 4
    return start, start
