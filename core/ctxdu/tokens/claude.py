"""Estimates for Claude: ctok where it is installed (Python 3.12 and later), else scaled o200k.

ctok reads only about 0.3 MB a second, so it is given little to read. Claude marks where each word
begins and ends, and no token spans such a mark. So a text costs what its words and the gaps between
them cost, and each of those needs counting only once.
"""

import math
import re
from collections import Counter
from functools import cache, lru_cache
from importlib.util import find_spec

from ctxdu.model.text import well_formed
from ctxdu.tokens import openai

# Claude tokens per o200k token, measured against provider usage.
SCALE, LEGACY_SCALE = 1.55, 1.22

# A word with an accent or an apostrophe stays inside a gap, where ctok sees all of it.
_LETTER = r"[^\W\d_]"
_JOINER = r"['\u2018\u2019\u0300-\u036f]"
_WORD = re.compile(rf"(?<!{_LETTER})(?<!{_JOINER})([A-Za-z]++)(?!{_LETTER}|{_JOINER})")
_ANY_WORD = "a"  # Stands for a gap's neighbours, and costs one token.

# All chosen so that no count takes much over a second. `make bench` times the huge ones.
_LONGEST_COUNTED_WHOLE = 1_000_000
_MOST_DISTINCT_CHARACTERS = 200_000
_SLICES = 150
_SLICE_LENGTH = 400
_LONGEST_REMEMBERED = 200
# Multiples of this never fall into step with a text that repeats itself.
_GOLDEN_RATIO = 0.6180339887


@cache
def has_ctok() -> bool:
    return find_spec("ctok") is not None


def count(text: str, *, legacy: bool) -> int:
    if not has_ctok():
        return scaled(text, legacy=legacy)
    return max(1, ctok_count(text, "3.0" if legacy else "4.8"))


def scaled(text: str, *, legacy: bool) -> int:
    return math.ceil(openai.count(text, "o200k_base") * (LEGACY_SCALE if legacy else SCALE))


def ctok_count(text: str, version: str) -> int:
    """A huge text is estimated from a sample, which is the same for the same text."""
    if len(text) <= _LONGEST_COUNTED_WHOLE:
        pieces, stand_ins = _pieces_of(text)
        if sum(map(len, pieces)) <= _MOST_DISTINCT_CHARACTERS:
            total = sum(_count_piece(piece, version) * times for piece, times in pieces.items())
            return total - stand_ins
    sample = _sample_of(text)
    return _count_bare(sample, version) * len(text) // len(sample)


def _pieces_of(text: str) -> tuple[Counter[str], int]:
    """Its words and gaps, and how many stand-in words were put around the gaps."""
    parts = _WORD.split(text)
    words = parts[1::2]
    if not words:
        return Counter([text]), 0
    pieces = Counter(words)
    pieces.update([parts[0] + _ANY_WORD, _ANY_WORD + parts[-1]])
    for gap, times in Counter(parts[2:-1:2]).items():
        pieces[_ANY_WORD + gap + _ANY_WORD] += times
    return pieces, 2 * len(words)


def _sample_of(text: str) -> str:
    """One slice from each of many equal stretches."""
    stride = len(text) // _SLICES
    leeway = max(0, stride - _SLICE_LENGTH)
    starts = (n * stride + int(n * _GOLDEN_RATIO % 1 * leeway) for n in range(_SLICES))
    return "".join(text[start : start + _SLICE_LENGTH] for start in starts)


def _count_piece(piece: str, version: str) -> int:
    if len(piece) <= _LONGEST_REMEMBERED:
        return _count_remembered(piece, version)
    return _count_bare(piece, version)


def _count_bare(text: str, version: str) -> int:
    return _count_message(text, version) - _frame(version)


_count_remembered = lru_cache(200_000)(_count_bare)


def _count_message(text: str, version: str) -> int:
    import ctok

    return int(ctok.token_count(well_formed(text), version))


@cache
def _frame(version: str) -> int:
    """What ctok adds for the message around the text."""
    return _count_message(_ANY_WORD, version) - 1
