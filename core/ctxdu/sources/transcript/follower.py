"""Keeps up with a log, reading only what is new."""

import contextlib
import io
from dataclasses import replace
from pathlib import Path
from typing import BinaryIO

from ctxdu.clients import client_named
from ctxdu.clients.events import Thread, UnsupportedError
from ctxdu.io import files
from ctxdu.io.encoding import decode
from ctxdu.io.log_lines import lines_of, opened_log, record_in
from ctxdu.io.parsing import parse_json
from ctxdu.model.errors import InputError
from ctxdu.sources.transcript.formats import Format

_FINGERPRINT_BYTES = 512
_WINDOWS_TO_READ = 2  # The one before holds preserved records, and growth to calibrate on.
_SMALLEST_LOG_TO_SKIP_IN = 4_000_000  # Chosen: a smaller one is quick to read whole.


class Follower:
    def __init__(
        self, path: Path, format: Format, session: str | None, data: bytes | None = None
    ) -> None:
        self.path = path
        self.format = format
        self.session = session
        self._client = client_named(format.client)
        self._data = data
        self._restart()

    def _restart(self) -> None:
        self._reader = self._client.reader(self.path, self.session)
        self._offset = self._damaged = 0
        self._fingerprint: object = None
        self._skipped: Thread | None = None
        self._was_rough = False

    def thread(self, *, history: bool, roughly: bool = False) -> Thread:
        """Without `history`, only the last windows of a long log are read, if its client can.

        `roughly` reads just the last, and leaves the earlier compactions uncounted.
        """
        try:
            if self.format.container == "store":
                return self._client.read_store(self.path, self.session)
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
            if not history and self.session is None:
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
        thread = replace(self._reader.thread(), damaged=self._damaged + unfinished)
        if skipped := self._skipped:
            thread.opening, thread.begins_midway = skipped.opening, skipped.begins_midway
            thread.compactions = [*skipped.compactions, *thread.compactions]
            thread.title = thread.title or skipped.title
            thread.snapshot = skipped.snapshot | thread.snapshot
        return thread

    def _fingerprint_of(self, stream: BinaryIO) -> object:
        """What was read must still be there: otherwise the file was truncated or replaced."""
        marks: list[object] = [(files.stamp(self.path) or (0,))[0]]
        for start in (0, self._offset // 2, max(0, self._offset - _FINGERPRINT_BYTES)):
            stream.seek(start)
            marks.append(stream.read(min(_FINGERPRINT_BYTES, self._offset - start)))
        return marks

    def _skip_history(self, stream: BinaryIO, roughly: bool) -> None:
        size = stream.seek(0, io.SEEK_END)
        if size < _SMALLEST_LOG_TO_SKIP_IN and not roughly:
            return
        windows = 1 if roughly else _WINDOWS_TO_READ
        skipped = self._client.skip_history(
            stream, self.path, windows=windows, count_compactions=not roughly
        )
        if skipped:
            self._skipped = skipped.before
            self._reader = skipped.reader
            self._offset = skipped.offset
