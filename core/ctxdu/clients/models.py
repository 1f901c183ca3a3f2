"""The one table of models: how each counts tokens, and how large its window usually is."""

import re
from dataclasses import replace
from functools import cache
from typing import NamedTuple

from ctxdu.model.context import Tokenizer
from ctxdu.tokens import DEFAULT_TOKENIZER, tokenizer_named

# Plans and settings give Claude's models one of these two.
STANDARD_WINDOW = 200_000
LONG_WINDOW = 1_000_000
_COMMON_WINDOWS = (STANDARD_WINDOW, 262_144, 400_000, LONG_WINDOW)


class ModelFamily(NamedTuple):
    pattern: str
    """Searched for in the model's name, in lower case and with hyphens between its parts."""
    tokenizer: str | None = None
    window: int | None = None
    """As agent clients use it, which may be less than the provider allows."""
    longest_output: int | None = None
    """Given only where it is under 32,000, since clients then leave less room for it."""
    excludes_output: bool = False
    """The window is for input alone."""


# For each column, the first row that matches and fills it wins. The windows are published ones.
_FAMILIES = (
    ModelFamily(r"\[1m\]", window=LONG_WINDOW),
    ModelFamily(
        r"fable|mythos|(opus|sonnet|haiku)-[5-9]\b|(opus|sonnet)-4-[7-9]\b",
        tokenizer="claude",
        window=LONG_WINDOW,
    ),
    # Claude's vocabulary changed after 4.6.
    ModelFamily(
        r"claude-(instant|[123]\b)|(opus|sonnet|haiku)-4(-[0-6])?\b(?!-\d\b)",
        tokenizer="claude-legacy",
        window=200_000,
    ),
    ModelFamily(r"claude|opus|sonnet|haiku", tokenizer="claude", window=200_000),
    ModelFamily(r"gemma", window=256_000),
    ModelFamily(r"gemini", window=1_048_576),
    ModelFamily(r"gpt-[6-9]\b", window=LONG_WINDOW),
    ModelFamily(r"codex-spark", window=128_000),
    ModelFamily(r"gpt-5", tokenizer="o200k_base", window=272_000, excludes_output=True),
    ModelFamily(r"gpt-4o", window=128_000, longest_output=16_384),
    ModelFamily(r"gpt-4-turbo", window=128_000, longest_output=4_096),
    ModelFamily(r"gpt-oss", window=131_072),
    ModelFamily(r"\bo[134]\b", window=200_000),
    ModelFamily(r"gpt-4-1\b", tokenizer="o200k_base", window=1_047_576),
    ModelFamily(r"gpt-3|gpt-4\b(?!-5\b)|text-embedding", tokenizer="cl100k_base"),
    ModelFamily(r"gpt|codex|\bo[1-9]\b", tokenizer="o200k_base"),
    ModelFamily(r"kimi", window=262_144),
)


@cache
def _families_of(model: str) -> list[ModelFamily]:
    spelled = re.sub(r"[.\s_]", "-", model.lower())
    return [family for family in _FAMILIES if re.search(family.pattern, spelled)]


def is_known_model(model: str) -> bool:
    return bool(_families_of(model))


def tokenizer_for_model(model: str) -> Tokenizer:
    """The model's tokenizer, or the default one as an estimate where ctxdu has none for it."""
    for family in _families_of(model):
        if family.tokenizer:
            return tokenizer_named(family.tokenizer)
    return replace(tokenizer_named(DEFAULT_TOKENIZER), exact=False)


def window_for_model(model: str) -> int | None:
    return next((family.window for family in _families_of(model) if family.window), None)


def possible_windows(model: str) -> list[int]:
    """The sizes that it may have been given, the smallest first."""
    families = _families_of(model)
    if any((family.tokenizer or "").startswith("claude") for family in families):
        return [STANDARD_WINDOW, LONG_WINDOW]
    usual = window_for_model(model) or STANDARD_WINDOW
    return [usual, *(size for size in _COMMON_WINDOWS if size > usual)]


def longest_output_of(model: str) -> int | None:
    lengths = (family.longest_output for family in _families_of(model))
    return next(filter(None, lengths), None)


def window_excludes_output(model: str) -> bool:
    return any(family.excludes_output for family in _families_of(model))
