"""Token counts kept between runs, by content hash. It holds no text and can be lost at any time."""

import contextlib
import json
from hashlib import blake2b
from pathlib import Path

from ctxdu.io import files
from ctxdu.io.folders import cache_folder
from ctxdu.io.limits import MAX_CACHE_BYTES
from ctxdu.model import Tokenizer
from ctxdu.model.errors import CtxduError
from ctxdu.tokens import claude

_MOST_COUNTS_IN_A_FILE = 100_000


def _digest(text: str) -> str:
    return blake2b(text.encode("utf-8", "surrogatepass"), digest_size=10).hexdigest()


class CountCache:
    """The counts for one source, in a file of their own behind a checksum."""

    def __init__(self, source: Path) -> None:
        self._path = cache_folder() / "counts-1" / _digest(str(source.absolute()))
        self._counts: dict[str, int] = {}
        self._unsaved = 0
        with contextlib.suppress(CtxduError), files.recording():
            checksum, _, body = files.read_text(self._path).partition("\n")
            if checksum == _digest(body):
                self._counts = json.loads(body)

    def count(self, tokenizer: Tokenizer, text: str) -> int:
        key = _digest(f"{tokenizer.name} {claude.has_ctok()} {text}")
        if key not in self._counts:
            self._counts[key] = tokenizer.count(text)
            self._unsaved += 1
        return self._counts[key]

    def save(self) -> None:
        if not self._unsaved:
            return
        self._unsaved = 0
        body = json.dumps(dict(list(self._counts.items())[-_MOST_COUNTS_IN_A_FILE:]))
        with contextlib.suppress(CtxduError, OSError):
            is_new = not self._path.exists()
            files.write_atomically(self._path, f"{_digest(body)}\n{body}")
            if is_new:
                _prune(self._path.parent)


def _prune(folder: Path) -> None:
    """Removes the least recently written files that do not fit under the cap."""
    total = 0
    statuses = ((path.stat(), path) for path in folder.iterdir())
    for status, path in sorted(statuses, key=lambda pair: -pair[0].st_mtime):
        total += status.st_size
        if total > MAX_CACHE_BYTES:
            path.unlink()
