"""The records of a JSON Lines log, however it was saved or compressed."""

import contextlib
import io
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from ctxdu.io import files
from ctxdu.io.encoding import decode_narrow, wide_encoding
from ctxdu.io.limits import MAX_LINE_BYTES, MAX_UNPACKED_BYTES, MEGABYTE
from ctxdu.model.errors import InputError

_ZSTANDARD = b"\x28\xb5\x2f\xfd"
_DECODER = json.JSONDecoder(strict=False)


@contextlib.contextmanager
def opened_log(path: Path, most: int = MAX_UNPACKED_BYTES) -> Iterator[BinaryIO]:
    """A seekable stream in a one-byte encoding. A smaller `most` asks for just the start."""
    with files.opened(path) as stream:
        head = stream.read(1024)
        stream.seek(0)
        if head.startswith(_ZSTANDARD):
            data = _unpacked(stream, path, most + 1)
        elif encoding := wide_encoding(head):
            data = stream.read(most + 1).decode(encoding, "replace").encode()
        elif b"}\r{" in head:
            data = stream.read(most + 1).replace(b"\r", b"\n")
        else:
            yield stream
            return
    if most == MAX_UNPACKED_BYTES < len(data):
        raise InputError(path, f"unpacks to more than the limit of {most // MEGABYTE} MB")
    yield io.BytesIO(data)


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


def record_in(line: bytes) -> dict[str, Any] | None:
    """None for a damaged line. The standard parser is the one that accepts lone surrogates."""
    try:
        record = _DECODER.decode(decode_narrow(line).lstrip("\ufeff\0"))
    except (ValueError, RecursionError):
        return None
    return record if isinstance(record, dict) else None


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
