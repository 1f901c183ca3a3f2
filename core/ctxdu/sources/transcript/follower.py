"""Keeps up with a log, reading only what is new."""

import contextlib
import io
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from ctxdu.clients.claude_code import reader as claude_code
from ctxdu.clients.events import Compaction, Thread, UnsupportedError
from ctxdu.io import files
from ctxdu.io.encoding import decode
from ctxdu.io.log_lines import lines_of, lines_with, opened_log, record_in
from ctxdu.io.parsing import parse_json
from ctxdu.model.errors import InputError
from ctxdu.model.facts import Link
from ctxdu.sources.transcript.formats import Format

DAMAGED = "damaged"
_FINGERPRINT_BYTES = 512
_WINDOWS_TO_READ = 2  # The one before holds preserved records, and growth to calibrate on.
_SMALLEST_LOG_TO_SKIP_IN = 4_000_000


class Follower:
    def __init__(
        self, path: Path, format: Format, session: str | None, data: bytes | None = None
    ) -> None:
        self.path, self.format, self.session = path, format, session
        self._data = data
        self._restart()

    def _restart(self) -> None:
        self._reader = self.format.reader(self.path, self.session)
        self._offset = self._damaged = 0
        self._fingerprint: object = None
        self._skipped: Thread | None = None
        self._was_rough = False

    def thread(self, *, history: bool, roughly: bool = False) -> Thread:
        """Without `history`, a long Claude Code log is read only from its last windows.

        `roughly` reads just the last, and leaves the earlier compactions uncounted.
        """
        try:
            if self.format.container == "store":
                return self._from_store()
            with self._opened() as stream:
                if self.format.container == "document":
                    return self._from_document(stream)
                thread = self._from_lines(stream, history, roughly)
                if thread.needs_history and self._skipped:
                    return self._from_lines(stream, True, roughly)
                return thread
        except UnsupportedError as error:
            self._restart()
            raise InputError(self.path, str(error)) from error

    def _opened(self) -> contextlib.AbstractContextManager[BinaryIO]:
        return opened_log(self.path) if self._data is None else io.BytesIO(self._data)

    def _from_store(self) -> Thread:
        from ctxdu.clients.opencode import store

        rows = store.sessions(self.path)
        session = store.chosen_session(self.path, rows, self.session)
        record, damaged = store.export(self.path, session)
        self._restart()
        self._reader.feed(record)
        children = [row for row in rows if row.get("parent_id") == session["id"]]
        links = {r["id"]: Link(str(self.path), r["id"], r.get("title") or "") for r in children}
        return replace(self._with_damage(damaged), subagents=links)

    def _from_document(self, stream: BinaryIO) -> Thread:
        text = decode(files.read_stream(stream, self.path), self.path)
        start = max(0, text.find("{"))
        record = parse_json(text[start:], self.path, text.count("\n", 0, start) + 1)
        self._restart()
        self._reader.feed(record if isinstance(record, dict) else {})
        return self._reader.thread()

    def _from_lines(self, stream: BinaryIO, history: bool, roughly: bool) -> Thread:
        lacks_history = self._skipped and (history or (self._was_rough and not roughly))
        if self._fingerprint_of(stream) != self._fingerprint or lacks_history:
            self._restart()
            self._was_rough = roughly
            if not history and self.format.client == "claude-code" and self.session is None:
                self._skip_history(stream, roughly)
        stream.seek(self._offset)
        unfinished = 0
        for line in lines_of(stream, self.path):
            record = record_in(line)
            if record is None and not line.endswith(b"\n"):
                unfinished = bool(line.strip())
                break
            self._offset += len(line)
            if record is not None:
                self._reader.feed(record)
            elif line.strip():
                self._damaged += 1
        self._fingerprint = self._fingerprint_of(stream)
        thread = self._with_damage(self._damaged + unfinished)
        if skipped := self._skipped:
            thread.opening, thread.begins_midway = skipped.opening, skipped.begins_midway
            thread.compactions = [*skipped.compactions, *thread.compactions]
            thread.title = thread.title or skipped.title
        return thread

    def _with_damage(self, damaged: int) -> Thread:
        thread = self._reader.thread()
        unknown = thread.unknown.copy()
        unknown[DAMAGED] += damaged
        return replace(thread, unknown=+unknown)

    def _fingerprint_of(self, stream: BinaryIO) -> object:
        """What was read must still be there: otherwise the file was truncated or replaced."""
        marks: list[object] = [(files.stamp(self.path) or (0,))[0]]
        for start in (0, self._offset // 2, max(0, self._offset - _FINGERPRINT_BYTES)):
            stream.seek(start)
            marks.append(stream.read(min(_FINGERPRINT_BYTES, self._offset - start)))
        return marks

    def _skip_history(self, stream: BinaryIO, roughly: bool) -> None:
        windows = 1 if roughly else _WINDOWS_TO_READ
        if stream.seek(0, io.SEEK_END) < _SMALLEST_LOG_TO_SKIP_IN and not roughly:
            return
        boundaries = list(islice(_boundaries(stream), windows if roughly else None))
        if len(boundaries) < windows:
            return
        head = self.format.reader(self.path)
        stream.seek(0)
        for record in filter(None, map(record_in, lines_of(stream, self.path))):
            head.feed(record)
            if record.get("type") == "assistant" and head.thread().opening:
                break
        earlier = [compaction for _, compaction in reversed(boundaries[windows:])]
        self._skipped = replace(head.thread(), compactions=earlier)
        self._reader.feed({"type": "progress", "cwd": self._skipped.folder})
        self._offset = boundaries[windows - 1][0]


def _boundaries(stream: BinaryIO) -> Iterator[tuple[int, Compaction]]:
    """The main thread's compactions, the latest first."""
    last = -1
    for offset, line in lines_with(stream, claude_code.BOUNDARY):
        record = record_in(line) or {}
        compaction = claude_code.compaction_in(record)
        if compaction and offset != last and not record.get("isSidechain"):
            yield offset, compaction
        last = offset
