"""JSON Lines logs: reading one however it was saved, and adding to one beside other writers."""

import codecs
import contextlib
import io
import json
import os
import stat
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from ctxdu.io import files, platforms
from ctxdu.io.encoding import decode_narrow
from ctxdu.io.files import MEGABYTE
from ctxdu.model.errors import InputError

MAX_LINE_BYTES = 64 * MEGABYTE
MAX_UNPACKED_BYTES = 512 * MEGABYTE
_ZSTANDARD = b"\x28\xb5\x2f\xfd"
_LONE_CR = b"}\r{"
_HEAD_BYTES = 32_768  # Chosen: past the end of a first record that holds instructions.
_DECODER = json.JSONDecoder(strict=False)


@contextlib.contextmanager
def opened_log(path: Path, most: int | None = None) -> Iterator[BinaryIO]:
    """A seekable stream in a one-byte encoding. `most` asks for just that much of the start."""
    with files.opened(path) as stream:
        head = stream.read(_HEAD_BYTES)
        stream.seek(0)
        is_packed = head.startswith(_ZSTANDARD)
        if not (is_packed or _wide_encoding(head) or _LONE_CR in head):
            yield stream
            return
        wanted = (most or MAX_UNPACKED_BYTES) + 1
        data = _unpacked(stream, path, wanted) if is_packed else stream.read(wanted)
    # Checked before it is converted, which may halve its size and hide that it was cut.
    if most is None and len(data) > MAX_UNPACKED_BYTES:
        limit = f"the limit of {MAX_UNPACKED_BYTES // MEGABYTE} MB"
        if is_packed:
            raise InputError(path, f"unpacks to more than {limit}")
        raise InputError(path, f"larger than {limit}; save it as UTF-8 with LF line ends")
    if encoding := _wide_encoding(data):
        data = data.decode(encoding, "replace").encode()
    if _LONE_CR in data[:_HEAD_BYTES]:
        data = data.replace(b"\r", b"\n")
    yield io.BytesIO(data)


def _wide_encoding(head: bytes) -> str | None:
    """UTF-16 or UTF-32. The zeros that a crash leaves at the start of a log are neither."""
    encoding = json.detect_encoding(head if any(head[:4]) else b"")
    return None if encoding.startswith("utf-8") else encoding


def _unpacked(stream: BinaryIO, path: Path, most: int) -> bytes:
    import zstandard

    output = io.BytesIO()
    reader = zstandard.ZstdDecompressor().stream_reader(stream, read_across_frames=True)
    try:
        while output.tell() < most and (chunk := reader.read(min(most, MEGABYTE))):
            output.write(chunk)
    except zstandard.ZstdError as error:
        raise InputError(path, "the compressed data is damaged") from error
    return output.getvalue()


def lines_of(stream: BinaryIO, name: object) -> Iterator[bytes]:
    while line := stream.readline(MAX_LINE_BYTES + 1):
        if len(line) > MAX_LINE_BYTES:
            raise InputError(
                name, f"a line is longer than the limit of {MAX_LINE_BYTES // MEGABYTE} MB"
            )
        yield line


def first_line(head: bytes) -> bytes:
    """The first that is not blank."""
    return head.removeprefix(codecs.BOM_UTF8).lstrip().partition(b"\n")[0]


def record_in(line: bytes) -> dict[str, Any] | None:
    """None for a damaged line."""
    try:
        record = _parsed(line)
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


def _parsed(line: bytes) -> object:
    # It is twice as quick, but the status line reads too little to repay its import.
    if "msgspec" in sys.modules:
        import msgspec

        try:
            return msgspec.json.decode(line)
        except (ValueError, msgspec.DecodeError):
            pass  # Only the standard parser accepts lone surrogates and control characters.
    return _DECODER.decode(decode_narrow(line).lstrip("\ufeff\0"))


def lines_with(stream: BinaryIO, needle: bytes) -> Iterator[tuple[int, bytes]]:
    """Each line that holds `needle`, with its offset, from the end of the file backwards."""
    end = stream.seek(0, io.SEEK_END)
    while end > 0:
        stream.seek(start := max(0, end - MEGABYTE))
        chunk = stream.read(end - start + len(needle) - 1)
        found = len(chunk)
        while (found := chunk.rfind(needle, 0, found)) >= 0:
            offset = _line_start(stream, start + found)
            stream.seek(offset)
            yield offset, stream.readline(MAX_LINE_BYTES)
            found = max(0, offset - start)
        end = start


def _line_start(stream: BinaryIO, position: int) -> int:
    while position > 0:
        stream.seek(start := max(0, position - 8192))
        if (newline := stream.read(position - start).rfind(b"\n")) >= 0:
            return start + newline + 1
        position = start
    return 0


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
