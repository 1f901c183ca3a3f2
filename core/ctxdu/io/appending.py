"""Adding lines to a file that other threads and processes add to as well."""

import contextlib
import io
import os
import stat
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

from ctxdu.io import files, platforms
from ctxdu.model.errors import InputError


@contextlib.contextmanager
def appending(path: Path) -> Iterator[BinaryIO]:
    """The file, which no other writer touches meanwhile. It can be read, and writes go to its end.

    It is made private before anything is added.
    A pipe or device cannot be read back, so it seems empty each time.
    """
    try:
        if path.exists() and not path.is_file():
            buffer = io.BytesIO()
            yield buffer
            platforms.send_to_pipe(path, buffer.getvalue())
            return
        path.parent.mkdir(parents=True, exist_ok=True)
        with open(path, "a+b", opener=_open_privately) as stream, platforms.locked(stream):
            if path.stat().st_mode & (stat.S_IRWXG | stat.S_IRWXO):
                path.chmod(files.PRIVATE)
            yield stream
            stream.flush()
    except OSError as error:
        raise InputError(path, f"cannot write: {files.describe(error)}") from error


def _open_privately(path: str, flags: int) -> int:
    return os.open(path, flags, files.PRIVATE)


def add_line(stream: BinaryIO, line: bytes) -> None:
    """Begins a new line first, if a writer died in the middle of one."""
    if size := stream.seek(0, io.SEEK_END):
        stream.seek(size - 1)
        if stream.read(1) != b"\n":
            line = b"\n" + line
    stream.write(line + b"\n")
