"""The records of a JSON Lines log, however it was saved or compressed."""

import codecs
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
        if not (is_packed or wide_encoding(head) or _LONE_CR in head):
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
    if encoding := wide_encoding(data):
        data = data.decode(encoding, "replace").encode()
    if _LONE_CR in data[:_HEAD_BYTES]:
        data = data.replace(b"\r", b"\n")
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


def first_line(head: bytes) -> bytes:
    """The first that is not blank."""
    return head.removeprefix(codecs.BOM_UTF8).lstrip().partition(b"\n")[0]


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
