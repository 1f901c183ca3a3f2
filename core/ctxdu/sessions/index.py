"""What was read of each transcript, kept in the cache folder. Losing any of it costs only time.

Each transcript has its own small file, which is replaced whole. So two copies of ctxdu need no
lock, and a checksum shows any damage.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Generic, TypeVar
from zlib import crc32

import msgspec

from ctxdu.io import files
from ctxdu.io.folders import cache_folder
from ctxdu.model.errors import InputError
from ctxdu.model.facts import Link
from ctxdu.spend.price_list import library_stamp

Kept = TypeVar("Kept")


class Index(Generic[Kept]):
    def __init__(self, name: str, kept: type[Kept]) -> None:
        self._folder = cache_folder() / name
        self._decode = msgspec.json.Decoder(kept).decode

    def get(self, link: Link) -> Kept | None:
        try:
            with files.opened(self._folder / _name_for(link)) as stream:
                checksum, _, body = stream.read().partition(b"\n")
            return self._decode(body) if checksum == _checksum(body) else None
        except (InputError, msgspec.DecodeError):
            return None

    def put(self, link: Link, kept: Kept) -> None:
        with suppress(OSError, InputError, UnicodeError):
            body = msgspec.json.encode(kept)
            if not files.is_folder(self._folder):
                self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            content = _checksum(body) + b"\n" + body
            files.write_atomically(self._folder / _name_for(link), content.decode())

    def keep_only(self, links: Iterable[Link]) -> None:
        """So that no title outlives its transcript."""
        wanted = set(map(_name_for, links))
        with suppress(OSError):
            for name in set(os.listdir(self._folder)) - wanted:  # noqa: PTH208 - names are enough
                if name.endswith(".index"):
                    (self._folder / name).unlink(missing_ok=True)


def _name_for(link: Link) -> str:
    place = f"{link.path}#{link.session or ''}".encode(errors="surrogatepass")
    return f"{sha256(place).hexdigest()[:24]}.index"


def _checksum(body: bytes) -> bytes:
    return b"%08x" % crc32(body, _edition())


@cache
def _edition() -> int:
    """Changes with the prices and with the installed code, which makes every entry fail its sum."""
    package = Path(__file__).parents[1]
    stats = [
        os.stat(f"{folder}/{name}")  # noqa: PTH116 - five times as quick
        for part in ("clients", "sessions", "sources/transcript", "spend")
        for folder, _, names in os.walk(package / part)
        for name in names
        if name.endswith(".py")
    ]
    # Some installers give every file the same time.
    stamps = [(stat.st_mtime_ns, stat.st_size) for stat in stats]
    return crc32(repr((sorted(stamps), library_stamp())).encode())
