"""Adding lines to a file that other threads and processes add to as well."""

import contextlib
import io
import os
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from ctxdu.io import files
from ctxdu.model.errors import InputError

_LOCK_SECONDS = 5  # A writer holds the lock for milliseconds; one that holds it this long is stuck.
_SECONDS_BETWEEN_TRIES = 0.002


@contextlib.contextmanager
def appending(path: Path) -> Iterator[BinaryIO]:
    """The file, which no other writer touches meanwhile. It can be read, and writes go to its end.

    A pipe or device cannot be read back, so it seems empty each time.
    """
    try:
        if path.exists() and not path.is_file():
            buffer = io.BytesIO()
            yield buffer
            _send(path, buffer.getvalue())
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        with path.open("a+b") as stream, _locked(stream):
            yield stream
            stream.flush()
    except OSError as error:
        raise InputError(path, f"cannot write: {files.describe(error)}") from error


def add_line(stream: BinaryIO, line: bytes) -> None:
    """Begins a new line first, if a writer died in the middle of one."""
    if size := stream.seek(0, io.SEEK_END):
        stream.seek(size - 1)
        if stream.read(1) != b"\n":
            line = b"\n" + line
    stream.write(line + b"\n")


if sys.platform == "win32":

    def _locked(stream: BinaryIO) -> contextlib.AbstractContextManager[object]:
        from filelock import FileLock

        return FileLock(f"{stream.name}.lock", timeout=_LOCK_SECONDS)

    def _send(path: Path, data: bytes) -> None:
        path.write_bytes(data)

else:
    import fcntl

    @contextlib.contextmanager
    def _locked(stream: BinaryIO) -> Iterator[None]:
        """Locks the file itself, which leaves no lock file in the user's folder."""
        deadline = time.monotonic() + _LOCK_SECONDS
        while True:
            try:
                fcntl.flock(stream, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                if time.monotonic() > deadline:
                    raise TimeoutError("another program keeps it locked") from None
                time.sleep(_SECONDS_BETWEEN_TRIES)
        try:
            yield
        finally:
            fcntl.flock(stream, fcntl.LOCK_UN)

    def _send(path: Path, data: bytes) -> None:
        """Fails at once on a pipe that nobody reads, where a plain open would wait for ever."""
        descriptor = os.open(path, os.O_WRONLY | os.O_NONBLOCK)
        os.set_blocking(descriptor, True)
        with os.fdopen(descriptor, "wb") as stream:
            stream.write(data)
