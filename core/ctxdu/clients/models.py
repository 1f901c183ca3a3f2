"""What is known of a model: how it counts tokens, and how large each client takes its window to be.

`windows.json` holds the clients' own catalogues. `make models` writes it.
"""

import json
import re
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

from ctxdu.model.context import Tokenizer
from ctxdu.tokens import DEFAULT_TOKENIZER, tokenizer_named

CATALOGUES = Path(__file__).with_name("windows.json")

# Plans and settings give Claude's models one of these two.
STANDARD_WINDOW = 200_000
LONG_WINDOW = 1_000_000
_COMMON_WINDOWS = (STANDARD_WINDOW, 262_144, 400_000, LONG_WINDOW)

# Each is searched for in the model's name, with hyphens between its parts. The first match wins.
_TOKENIZERS = (
    # Claude's vocabulary changed after 4.6.
    (r"claude-(instant|[123]\b)|(opus|sonnet|haiku)-4(-[0-6])?\b(?!-\d\b)", "claude-legacy"),
    (r"claude|opus|sonnet|haiku|fable|mythos", "claude"),
    (r"gpt-3|gpt-4\b(?!-[15]\b)|text-embedding", "cl100k_base"),
    (r"gpt|codex|\bo[1-9]\b", "o200k_base"),
)
# As in `openai/gpt-…`, `us.anthropic.claude-…-v1:0`, `claude-…@20250929` and `claude-…[1m]`.
_WRAPPING = re.compile(r"^.*/|^(\w+\.)?anthropic\.|(-v\d+:\d+|@\w+|\[\w+\])$")
_RELEASE = re.compile(r"-(\d{8}|0)$")


class ModelLimits(NamedTuple):
    window: int
    longest_output: int | None = None
    excludes_output: bool = False
    """The window is for input alone."""


def plain_name(model: str) -> str:
    """The name in the catalogues: the same from every provider, and with no date."""
    return _RELEASE.sub("", _hyphenated(_WRAPPING.sub("", model.lower())))


def _hyphenated(model: str) -> str:
    return re.sub(r"[.\s_]", "-", model.lower())


@cache
def _tokenizer_name(model: str) -> str | None:
    spelled = _hyphenated(model)
    return next((name for pattern, name in _TOKENIZERS if re.search(pattern, spelled)), None)


def is_known_model(model: str) -> bool:
    """Whether its tokenizer, or the default one as an estimate, is good enough to fit by."""
    return bool(_tokenizer_name(model) or re.search(r"gemini|gemma|kimi", model.lower()))


def tokenizer_for_model(model: str) -> Tokenizer:
    """The model's tokenizer, or the default one as an estimate where ctxdu has none for it."""
    if name := _tokenizer_name(model):
        return tokenizer_named(name)
    return replace(tokenizer_named(DEFAULT_TOKENIZER), exact=False)


@cache
def _catalogues() -> dict[str, dict[str, list[Any]]]:
    return dict(json.loads(CATALOGUES.read_bytes()))


@cache
def _limits_of(model: str, client: str, provider: str) -> ModelLimits | None:
    """By the client's own catalogue, else by another's, else by the model's nearest relative."""
    name = plain_name(model)
    own = _catalogues().get(client, {})
    if row := own.get(f"{provider} {name}"):
        return ModelLimits(*row)
    rows: dict[str, list[Any]] = {}
    for catalogue in (own, *_catalogues().values()):
        rows = catalogue | rows
    listed = name if name in rows else _nearest(name, sorted(rows))
    return ModelLimits(*rows[listed]) if listed else None


def _nearest(name: str, listed: list[str]) -> str | None:
    """Of the names that share the most leading parts with it, the one before it, or else after."""
    parts = name.split("-")
    for length in range(len(parts), 1, -1):
        stem = "-".join(parts[:length]) + "-"
        if relatives := [other for other in listed if f"{other}-".startswith(stem)]:
            return max((other for other in relatives if other < name), default=relatives[0])
    return None


def window_for_model(model: str, client: str = "", provider: str = "") -> int | None:
    if "[1m]" in model.lower():
        return LONG_WINDOW
    limits = _limits_of(model, client, provider)
    return limits.window if limits else None


def possible_windows(model: str, client: str = "", provider: str = "") -> list[int]:
    """The sizes that it may have been given, the smallest first."""
    if (_tokenizer_name(model) or "").startswith("claude"):
        return [STANDARD_WINDOW, LONG_WINDOW]
    usual = window_for_model(model, client, provider) or STANDARD_WINDOW
    return [usual, *(size for size in _COMMON_WINDOWS if size > usual)]


def longest_output_of(model: str, client: str, provider: str = "") -> int | None:
    """Only OpenCode's catalogue gives this, and the next."""
    limits = _limits_of(model, client, provider)
    return limits.longest_output if limits else None


def window_excludes_output(model: str, client: str, provider: str = "") -> bool:
    limits = _limits_of(model, client, provider)
    return bool(limits and limits.excludes_output)
