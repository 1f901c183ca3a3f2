"""What is kept on disk only to save time. Any of it can be lost or damaged, and is then redone.

Each key has its own small file, which is replaced whole. So two copies of ctxdu need no lock, and
a checksum shows any damage. No entry counts as a source's file, so a screen never watches one.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from hashlib import sha256
from typing import Generic, TypeVar
from zlib import crc32

import msgspec

from ctxdu.io import files
from ctxdu.io.folders import cache_folder
from ctxdu.model.errors import InputError

Kept = TypeVar("Kept")


class Cache(Generic[Kept]):
    """Values of one type, in a folder of this name. Those of another `edition` count as lost."""

    def __init__(self, name: str, kept: type[Kept], *, edition: str = "") -> None:
        self._folder = cache_folder() / name
        self._decode = msgspec.json.Decoder(kept).decode
        self._edition = crc32(edition.encode(errors="surrogatepass"))

    def get(self, key: str) -> Kept | None:
        try:
            checksum, _, body = (self._folder / _name_for(key)).read_bytes().partition(b"\n")
            return self._decode(body) if checksum == self._checksum(body) else None
        except (OSError, msgspec.DecodeError):
            return None

    def put(self, key: str, kept: Kept) -> None:
        with suppress(OSError, InputError, UnicodeError):
            body = msgspec.json.encode(kept)
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            content = self._checksum(body) + b"\n" + body
            files.write_atomically(self._folder / _name_for(key), content.decode())

    def keep_only(self, keys: Iterable[str]) -> None:
        wanted = set(map(_name_for, keys))
        with suppress(OSError):
            for name in self._names() - wanted:
                (self._folder / name).unlink(missing_ok=True)

    def keep_newest(self, most_bytes: int) -> None:
        with suppress(OSError):
            statuses = {name: (self._folder / name).stat() for name in self._names()}
            total = 0
            for name in sorted(statuses, key=lambda name: -statuses[name].st_mtime):
                total += statuses[name].st_size
                if total > most_bytes:
                    (self._folder / name).unlink(missing_ok=True)

    def _names(self) -> set[str]:
        """A hidden file is a draft, which another copy of ctxdu may still be writing."""
        names = os.listdir(self._folder)  # noqa: PTH208 - names are enough
        return {name for name in names if not name.startswith(".")}

    def _checksum(self, body: bytes) -> bytes:
        return b"%08x" % crc32(body, self._edition)


def _name_for(key: str) -> str:
    return sha256(key.encode(errors="surrogatepass")).hexdigest()[:24]
