"""Plain text, folders and the system's own ways, for commands that need no `Context`."""

import os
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
    """Writes a file, but never over one that exists, nor through a link that leads nowhere yet."""
    if os.path.lexists(path):
        raise InputError(path, "it exists already; choose another name")
    write_atomically(path, text)
