"""What is kept only to save time: on disk between runs, or in memory for one.

On disk, each key has its own small file, which is replaced whole. So two copies of ctxdu need no
lock. A checksum shows any damage, and what is lost is worked out again. No entry counts as a
source's file, so a screen never watches one.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from functools import wraps
from hashlib import sha256
from pathlib import Path
from typing import Any, Generic, ParamSpec, TypeVar
from zlib import crc32

from ctxdu.io import files
from ctxdu.model.errors import InputError

Kept = TypeVar("Kept")

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Answers = dict[object, Any]

_answers: ContextVar[Answers | None] = ContextVar("answers", default=None)


def cache_folder() -> Path:
    import platformdirs

    return platformdirs.user_cache_path("ctxdu", appauthor=False)


class Cache(Generic[Kept]):
    """Values of one type, in a folder of this name. Those of another `edition` count as lost."""

    def __init__(self, name: str, kept: type[Kept], *, edition: str = "") -> None:
        self._folder = cache_folder() / name
        self._kept = kept
        self._edition = crc32(edition.encode(errors="surrogatepass"))

    def get(self, key: str) -> Kept | None:
        import msgspec

        body = self.get_json(key)
        try:
            return msgspec.json.decode(body, type=self._kept) if body else None
        except ValueError:
            return None

    def put(self, key: str, kept: Kept) -> None:
        import msgspec

        with suppress(OSError, InputError, UnicodeError):
            body = msgspec.json.encode(kept)
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            content = self._checksum(body) + b"\n" + body
            files.write_atomically(self._folder / _name_for(key), content.decode())

    def get_json(self, key: str) -> bytes | None:
        """Not decoded, for the status line: importing msgspec would make it 10 ms slower."""
        try:
            # Through pathlib and a buffer, opening would take longer than decoding.
            with open(f"{self._folder}/{_name_for(key)}", "rb", buffering=0) as stream:  # noqa: PTH123
                checksum, _, body = stream.readall().partition(b"\n")
        except OSError:
            return None
        return body if checksum == self._checksum(body) else None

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


@contextmanager
def reusing(answers: Answers) -> Iterator[None]:
    """Lets a run over hundreds of transcripts read each folder's settings once.

    Within it, `reusable` functions answer from `answers`. Elsewhere they always look afresh.
    """
    token = _answers.set(answers)
    try:
        yield
    finally:
        _answers.reset(token)


def reusable(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @wraps(function)
    def answer(*args: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        if (answers := _answers.get()) is None:
            return function(*args, **keywords)
        question = (function, args, tuple(keywords.items()))
        if question not in answers:
            answers[question] = function(*args, **keywords)
        result: Result = answers[question]
        return result

    return answer
