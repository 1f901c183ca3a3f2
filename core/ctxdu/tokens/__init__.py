"""Tokenizers, by name. None of them uses the network."""

from functools import cache, lru_cache

from ctxdu.model.context import Count, Tokenizer
from ctxdu.model.errors import CtxduError, suggestion
from ctxdu.tokens import claude, openai

DEFAULT_TOKENIZER = "o200k_base"
ANY_MODEL_TOKENIZER = "conservative"
_LONGEST_CACHED_TEXT = 20_000


def count_chars(text: str) -> int:
    return len(text) // 4


def _count_for_any_model(text: str) -> int:
    return max(count(text) for count in _COUNTERS.values() if count is not _count_for_any_model)


_COUNTERS: dict[str, Count] = {
    "o200k_base": lambda text: openai.count(text, "o200k_base"),
    "cl100k_base": lambda text: openai.count(text, "cl100k_base"),
    "claude": lambda text: claude.count(text, legacy=False),
    "claude-legacy": lambda text: claude.count(text, legacy=True),
    "chars": count_chars,
    ANY_MODEL_TOKENIZER: _count_for_any_model,
}
TOKENIZER_NAMES = tuple(_COUNTERS)


@cache
def tokenizer_named(name: str) -> Tokenizer:
    if name not in _COUNTERS:
        raise CtxduError(f"unknown tokenizer {name!r}; {suggestion(name, TOKENIZER_NAMES)}")

    def count_anew(text: str, _with_ctok: bool) -> int:
        """The second argument keeps Claude's two estimates apart in the caches."""
        return _COUNTERS[name](text)

    # Whole bundles are counted too, and rarely twice, so few of the long texts are kept.
    short, long = lru_cache(200_000)(count_anew), lru_cache(256)(count_anew)
    uses_ctok = name.startswith("claude") or name == ANY_MODEL_TOKENIZER

    def count(text: str) -> int:
        cached = short if len(text) <= _LONGEST_CACHED_TEXT else long
        return cached(text, uses_ctok and claude.has_ctok()) if text else 0

    return Tokenizer(name, count, exact=name.endswith("_base"))
