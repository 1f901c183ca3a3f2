"""The one table of models: how each counts tokens, and how large its window usually is."""

import re
from dataclasses import replace
from typing import NamedTuple

from ctxdu.model import Tokenizer
from ctxdu.tokens import DEFAULT_TOKENIZER, tokenizer_named

LONG_WINDOW = 1_000_000
"""What a window is taken to be once a prompt has outgrown the usual one."""


class ModelFamily(NamedTuple):
    pattern: str
    """Searched for in the model's name, in lower case and with hyphens between its parts."""
    tokenizer: str | None = None
    window: int | None = None
    """As agent clients use it, which may be less than the provider allows."""
    short_window: int | None = None
    """The smaller one that some plans and settings give it instead."""


# For each column, the first row that matches and fills it wins. The windows are published ones.
_FAMILIES = (
    ModelFamily(r"\[1m\]", window=LONG_WINDOW, short_window=200_000),
    ModelFamily(
        r"fable|(opus|sonnet)-([5-9]\b|4-[7-9]\b)",
        tokenizer="claude",
        window=LONG_WINDOW,
        short_window=200_000,
    ),
    # Claude's vocabulary changed after 4.6.
    ModelFamily(
        r"claude-(instant|[123]\b)|(opus|sonnet|haiku)-4(-[0-6])?\b(?!-\d\b)",
        tokenizer="claude-legacy",
        window=200_000,
    ),
    ModelFamily(r"claude|opus|sonnet|haiku", tokenizer="claude", window=200_000),
    ModelFamily(r"gemini", window=1_048_576),
    ModelFamily(r"gpt-5", tokenizer="o200k_base", window=272_000),
    ModelFamily(r"gpt-4-1\b", tokenizer="o200k_base", window=1_047_576),
    ModelFamily(r"gpt-3|gpt-4\b(?!-5\b)|text-embedding", tokenizer="cl100k_base"),
    ModelFamily(r"gpt|codex|\bo[1-9]\b", tokenizer="o200k_base"),
    ModelFamily(r"kimi", window=262_144),
)


def _families_of(model: str) -> list[ModelFamily]:
    spelled = re.sub(r"[.\s_]", "-", model.lower())
    return [family for family in _FAMILIES if re.search(family.pattern, spelled)]


def tokenizer_for_model(model: str) -> Tokenizer:
    """The model's tokenizer, or the default one as an estimate where ctxdu has none for it."""
    for family in _families_of(model):
        if family.tokenizer:
            return tokenizer_named(family.tokenizer)
    return replace(tokenizer_named(DEFAULT_TOKENIZER), exact=False)


def window_for_model(model: str) -> int | None:
    return next((family.window for family in _families_of(model) if family.window), None)


def short_window_for_model(model: str) -> int | None:
    sizes = (family.short_window for family in _families_of(model))
    return next(filter(None, sizes), None)
