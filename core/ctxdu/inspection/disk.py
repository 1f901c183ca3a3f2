"""Plain text, folders and the system's own ways, for commands that need no `Context`."""

from collections.abc import Iterable
from pathlib import Path
from typing import BinaryIO

from ctxdu.io import files, platforms
from ctxdu.io.encoding import decode
from ctxdu.io.files import describe, read_text, recording, write_atomically
from ctxdu.io.folders import WORKING_FOLDER_IS_GONE, working_folder
from ctxdu.model.errors import InputError

__all__ = [
    "WORKING_FOLDER_IS_GONE",
    "decode",
    "describe",
    "is_one_of",
    "platforms",
    "read_stream",
    "read_text",
    "recording",
    "save_as_new",
    "working_folder",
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
