"""Finds transcripts under each client's home, and glances at one without reading it whole."""

import contextlib
import io
from dataclasses import dataclass
from pathlib import Path

from ctxdu.clients import all_clients, client_named
from ctxdu.clients.events import Thread, UnsupportedError, entries_in
from ctxdu.clients.found import Found
from ctxdu.clients.protocol import Client
from ctxdu.io import files
from ctxdu.io.log_lines import opened_log, record_in
from ctxdu.model.errors import CtxduError
from ctxdu.model.text import one_line
from ctxdu.sources.transcript.follower import Follower
from ctxdu.sources.transcript.formats import Format
from ctxdu.sources.transcript.window import window_of

__all__ = ["Found", "Glance", "follower_of", "glance", "transcripts_of"]

# Chosen to keep a glance quick. The tail grows until it holds a call.
_HEAD_BYTES = 128_000
_TAIL_BYTES = (64_000, 256_000, 1_024_000)
_LONGEST_TITLE = 120


@dataclass(frozen=True)
class Glance:
    title: str
    fullness: float | None


def transcripts_of(folder: Path | None, client: str | None = None) -> list[Found]:
    """Those of a working folder, or with None of every one; the newest first.

    A client whose files cannot be read has none.
    """
    found: list[Found] = []
    for candidate in all_clients():
        if client in (None, candidate.name):
            with contextlib.suppress(CtxduError), files.recording():
                found += candidate.transcripts(folder.resolve() if folder else None)
    return sorted(found, key=lambda one: -one.modified)


def follower_of(found: Found) -> Follower:
    container = client_named(found.client).container_at(found.link)
    format = Format(client=found.client, container=container)
    return Follower(Path(found.link.path), format, found.link.session)


def glance(found: Found) -> Glance:
    """A title and how full the window is, from the two ends of the file."""
    try:
        with files.recording():
            start, end = _ends(found)
            fullness = _fullness(end)
    except (CtxduError, UnsupportedError) as error:
        return Glance(title=f"({getattr(error, 'cause', error)})", fullness=None)
    entries = entries_in([*start.events, *end.events])
    requests = (entry.typed or entry.text for entry in entries if entry.kind == "request")
    given_title = found.link.title or end.title or start.title
    title = given_title or next(requests, Path(found.link.path).name)
    return Glance(title=one_line(title, _LONGEST_TITLE), fullness=fullness)


def _fullness(thread: Thread) -> float | None:
    if (call := thread.last_call) is None:
        return None
    return call.prompt / window_of(thread, [call], call.model).tokens


def _ends(found: Found) -> tuple[Thread, Thread]:
    client = client_named(found.client)
    path = Path(found.link.path)
    container = client.container_at(found.link)
    if container == "lines" and not found.link.session:
        return _ends_of_lines(client, path)
    if container == "store":
        thread = client.read_store(path, found.link.session, glancing=True)
    else:
        thread = follower_of(found).thread(history=False)
    return thread, thread


def _ends_of_lines(client: Client, path: Path) -> tuple[Thread, Thread]:
    def thread_in(data: bytes) -> Thread:
        reader = client.reader(path, None)
        for record in filter(None, map(record_in, data.split(b"\n"))):
            reader.feed(record)
        return reader.thread()

    with opened_log(path) as stream:
        start = thread_in(stream.read(_HEAD_BYTES))
        size = stream.seek(0, io.SEEK_END)
        if size <= _HEAD_BYTES:
            return start, start
        for length in _TAIL_BYTES:
            stream.seek(max(0, size - length))
            end = thread_in(stream.read())
            if end.last_call:
                return start, end
    return start, start
