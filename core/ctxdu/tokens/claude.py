"""Estimates for Claude: ctok where it is installed (Python 3.12 and later), else scaled o200k."""

import math
from functools import cache
from importlib.util import find_spec

from ctxdu.tokens import openai

# Claude tokens per o200k token, measured against provider usage.
SCALE, LEGACY_SCALE = 1.55, 1.22


@cache
def has_ctok() -> bool:
    return find_spec("ctok") is not None


def count(text: str, *, legacy: bool) -> int:
    if not has_ctok():
        return scaled(text, legacy=legacy)
    from ctxdu.tokens import ctok_counts

    return max(1, ctok_counts.count(text, "3.0" if legacy else "4.8"))


def scaled(text: str, *, legacy: bool) -> int:
    return math.ceil(openai.count(text, "o200k_base") * (LEGACY_SCALE if legacy else SCALE))
