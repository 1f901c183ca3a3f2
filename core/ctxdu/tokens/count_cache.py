"""Token counts kept between runs, by content hash. It holds no text."""

from hashlib import blake2b
from pathlib import Path

from ctxdu.io.cache import Cache
from ctxdu.io.files import MEGABYTE
from ctxdu.model.context import Tokenizer
from ctxdu.tokens import claude

MAX_CACHE_BYTES = 32 * MEGABYTE
_MOST_COUNTS_FOR_A_SOURCE = 100_000


class CountCache:
    def __init__(self, source: Path) -> None:
        self._cache = Cache("counts-1", dict[str, int])
        self._source = str(source.absolute())
        self._counts = self._cache.get(self._source) or {}
        self._is_new = not self._counts
        self._has_changed = False

    def count(self, tokenizer: Tokenizer, text: str) -> int:
        content = f"{tokenizer.name} {claude.has_ctok()} {text}".encode(errors="surrogatepass")
        key = blake2b(content, digest_size=10).hexdigest()
        if key not in self._counts:
            self._counts[key] = tokenizer.count(text)
            self._has_changed = True
        return self._counts[key]

    def save(self) -> None:
        if not self._has_changed:
            return
        self._cache.put(self._source, dict(list(self._counts.items())[-_MOST_COUNTS_FOR_A_SOURCE:]))
        if self._is_new:
            self._cache.keep_newest(MAX_CACHE_BYTES)
        self._is_new = self._has_changed = False
