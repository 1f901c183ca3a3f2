"""Reading and writing plain text, for commands that need no `Context`."""

from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from ctxdu.io import files
from ctxdu.io.encoding import decode
from ctxdu.io.files import describe, read_text, recording, write_atomically
from ctxdu.model.errors import InputError

__all__ = [
    "decode",
    "describe",
    "is_one_of",
    "read_stream",
    "read_text",
    "recording",
    "save_as_new",
    "write_atomically",
]


def read_stream(stream: BinaryIO, name: str) -> str:
    return decode(files.read_stream(stream, name), name)


def save_as_new(path: Path, text: str) -> None:
    """Writes a file, but never over one that exists."""
    if files.stamp(path) is not None:
        raise InputError(path, "it exists already; choose another name")
    write_atomically(path, text)


def is_one_of(path: Path, others: Iterable[Path]) -> bool:
    """Whether `path` is one of these files, under any name."""
    return any(files.is_file(other) and other.resolve() == path.resolve() for other in others)
