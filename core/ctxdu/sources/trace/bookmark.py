"""Reading a growing trace from where the last reading ended."""

import io
from collections.abc import Iterator
from typing import BinaryIO

from ctxdu.io.log_lines import lines_of, record_in

_REMEMBERED_BYTES = 256  # A line ends with its time, so this tells one trace from another.


class Bookmark:
    def __init__(self) -> None:
        self._offset = 0
        self._last_bytes = b""

    def holds_in(self, stream: BinaryIO) -> bool:
        """False if the file was emptied or replaced since it was read."""
        stream.seek(self._offset - len(self._last_bytes))
        return stream.read(len(self._last_bytes)) == self._last_bytes

    def new_lines(self, stream: BinaryIO, name: object) -> Iterator[bytes]:
        """A torn last line is left for next time, since its writer may still be at work."""
        stream.seek(self._offset)
        for line in lines_of(stream, name):
            if not line.endswith(b"\n") and record_in(line) is None:
                return
            self._offset += len(line)
            self._last_bytes = (self._last_bytes + line)[-_REMEMBERED_BYTES:]
            yield line

    def skip_to_end(self, stream: BinaryIO) -> None:
        self._offset = stream.seek(0, io.SEEK_END)
        stream.seek(max(0, self._offset - _REMEMBERED_BYTES))
        self._last_bytes = stream.read(_REMEMBERED_BYTES)
