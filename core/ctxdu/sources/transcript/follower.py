"""Finds logs, and keeps up with one by reading only what is new."""

import contextlib
import io
from dataclasses import replace
from enum import IntEnum
from pathlib import Path
from typing import BinaryIO
from zlib import crc32

from ctxdu.clients import all_clients, client_named
from ctxdu.clients.discovery import Found
from ctxdu.clients.events import Entry, Thread, UnsupportedError
from ctxdu.io import files
from ctxdu.io.encoding import decode
from ctxdu.io.files import MEGABYTE
from ctxdu.io.log_lines import lines_of, opened_log, record_in
from ctxdu.io.parsing import parse_json
from ctxdu.model.errors import CtxduError, InputError
from ctxdu.sources.transcript.formats import Format, format_of

_SAMPLE_BYTES = 512
_SMALLEST_LOG_TO_SKIP_IN = 4_000_000  # Chosen: a smaller one is quick to read whole.
_LARGEST_QUICK_LOG = 16_000_000  # Chosen: reading all of it adds about a third of a second.


class _Extent(IntEnum):
    """How much of a log is read, from least to most."""

    LAST_WINDOW = 1
    """For a first, quick look. Earlier compactions are not even counted."""
    LAST_TWO_WINDOWS = 2
    """The one before the last holds preserved records, and growth to calibrate on."""
    WHOLE = 3


class Follower:
    def __init__(
        self, path: Path, format: Format, session: str | None, data: bytes | None = None
    ) -> None:
        self.path = path
        self.format = format
        self.session = session
        self._client = client_named(format.client)
        self._data = data
        self._start_over()

    def thread(self, *, history: bool, last_window_only: bool = False) -> Thread:
        """The conversation as it is now.

        `history` asks for all of it. Otherwise a client that can skip in a long log reads only the
        last two windows, or with `last_window_only` the last.
        """
        if history or self.session is not None:
            extent = _Extent.WHOLE
        elif last_window_only:
            extent = _Extent.LAST_WINDOW
        else:
            extent = _Extent.LAST_TWO_WINDOWS
        try:
            return self._read(extent)
        except UnsupportedError as error:
            self._start_over()
            raise InputError(self.path, str(error)) from error

    def _start_over(self) -> None:
        self._reader = self._client.reader(self.path, self.session)
        self._offset = 0  # Where the next line begins.
        self._fingerprint: object = None
        self._damaged_lines = 0
        self._extent = _Extent.WHOLE
        self._skipped_part: Thread | None = None  # The little that is known of it.
        self._skipped_bytes = 0

    def _read(self, extent: _Extent) -> Thread:
        if self.format.container == "store":
            return self._client.read_store(self.path, self.session)
        with self._opened() as stream:
            if self.format.container == "document":
                return self._from_document(stream)
            thread = self._from_lines(stream, extent)
            if thread.needs_history and self._skipped_part:
                return self._from_lines(stream, _Extent.WHOLE)
            return thread

    @property
    def has_read_all(self) -> bool:
        return self._skipped_part is None

    def is_quick_to_read(self) -> bool:
        if self.format.container != "lines":
            return True
        with self._opened() as stream:
            return stream.seek(0, io.SEEK_END) <= _LARGEST_QUICK_LOG

    def skipped_requests(self) -> list[Entry]:
        """What the user wrote in the part that was not read."""
        with self._opened() as stream:
            return self._client.requests_before(stream, self.path, self._skipped_bytes)

    def _opened(self) -> contextlib.AbstractContextManager[BinaryIO]:
        return opened_log(self.path) if self._data is None else io.BytesIO(self._data)

    def _from_document(self, stream: BinaryIO) -> Thread:
        text = decode(files.read_stream(stream, self.path), self.path)
        start = max(0, text.find("{"))
        record = parse_json(text[start:], self.path, text.count("\n", 0, start) + 1)
        self._start_over()
        self._reader.feed(record if isinstance(record, dict) else {})
        return self._reader.thread()

    def _from_lines(self, stream: BinaryIO, extent: _Extent) -> Thread:
        was_rewritten = self._fingerprint_of(stream) != self._fingerprint
        if was_rewritten or extent > self._extent:
            self._start_over()
            self._skip_all_but(extent, stream)
        ends_in_half_a_line = self._feed_new_lines(stream)
        self._fingerprint = self._fingerprint_of(stream)

        thread = replace(self._reader.thread())  # A copy, since the reader keeps its own.
        thread.damaged += self._damaged_lines
        if ends_in_half_a_line:
            thread.damaged += 1
        if self._skipped_part:
            _add_skipped_part(thread, self._skipped_part)
        return thread

    def _feed_new_lines(self, stream: BinaryIO) -> bool:
        """Returns whether the last line is only half written. If so, it is read again next time."""
        stream.seek(self._offset)
        for line in lines_of(stream, self.path):
            record = record_in(line)
            if record is None and not line.endswith(b"\n"):
                return bool(line.strip())
            self._offset += len(line)
            if record is not None:
                self._reader.feed(record)
            elif line.strip():
                self._damaged_lines += 1
        return False

    def _fingerprint_of(self, stream: BinaryIO) -> object:
        """What was read must still be there: otherwise the file was truncated or replaced."""
        stamp = files.stamp(self.path)
        inode = stamp[0] if stamp else None
        return inode, fingerprint_of(stream, self._offset)

    def _skip_all_but(self, extent: _Extent, stream: BinaryIO) -> None:
        is_small = stream.seek(0, io.SEEK_END) < _SMALLEST_LOG_TO_SKIP_IN
        if extent is _Extent.LAST_WINDOW:
            skip = self._client.skip_history(stream, self.path, windows=1, count_compactions=False)
        elif extent is _Extent.LAST_TWO_WINDOWS and not is_small:
            skip = self._client.skip_history(stream, self.path, windows=2, count_compactions=True)
        else:
            return
        if skip:
            self._extent = extent
            self._skipped_part = skip.before
            self._reader = skip.reader
            self._offset = self._skipped_bytes = skip.offset


def fingerprint_of(stream: BinaryIO, size: int) -> int:
    """Of the start, middle and end of the first `size` bytes."""
    fingerprint = 0
    for start in (0, size // 2, max(0, size - _SAMPLE_BYTES)):
        stream.seek(start)
        fingerprint = crc32(stream.read(min(_SAMPLE_BYTES, size - start)), fingerprint)
    return fingerprint


def _add_skipped_part(thread: Thread, skipped: Thread) -> None:
    thread.opening = skipped.opening
    thread.begins_midway = skipped.begins_midway
    thread.compactions = [*skipped.compactions, *thread.compactions]
    thread.title = thread.title or skipped.title
    thread.route = thread.route or skipped.route
    thread.snapshot = skipped.snapshot | thread.snapshot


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


def whole_thread(path: Path, session: str | None = None) -> Thread:
    with opened_log(path, MEGABYTE) as stream:
        format = format_of(stream, path)
    if format is None:
        raise InputError(path, "it is not a transcript")
    return Follower(path, format, session).thread(history=True)
