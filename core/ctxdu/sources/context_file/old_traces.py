"""Calls that an earlier `SkillContextManager` recorded, when `conservative` counted less.

Fitted again by today's count, they would lose text that was really sent.
"""

from typing import Any

from ctxdu.io.parsing import LocatedMap
from ctxdu.model import FULL, Tokenizer
from ctxdu.tokens import ANY_MODEL_TOKENIZER, count_chars, tokenizer_named

_FIRST_KEYS = ["version", "budget", "tokenizer", "verbosity"]


def is_version_1(data: dict[str, Any]) -> bool:
    """Such a trace is a context file, always in JSON and always with the same start."""
    is_json = not isinstance(data, LocatedMap)
    return is_json and list(data)[: len(_FIRST_KEYS)] == _FIRST_KEYS and data["verbosity"] == FULL


def tokenizer_of(call: dict[str, Any]) -> Tokenizer | None:
    """None if the call's tokenizer still counts as it did. Only earlier calls have a version."""
    if "version" in call and call.get("tokenizer") == ANY_MODEL_TOKENIZER:
        return Tokenizer(ANY_MODEL_TOKENIZER, _count_as_then, exact=False)
    return None


def _count_as_then(text: str) -> int:
    return max(count_chars(text), tokenizer_named("o200k_base").count(text))
