"""Shortens one long line, such as a paragraph, by the worth of its sentences."""

import re
from collections.abc import Collection, Iterator
from functools import lru_cache
from itertools import pairwise

from ctxdu.model import Count
from ctxdu.model.text import HUGE
from ctxdu.shorten.line_worth import LineWorth, rate
from ctxdu.shorten.sifting import picked_rows, quota_for
from ctxdu.shorten.text import GAP, SENTENCE_END, largest, shorten_middle, shorten_text

LONG_LINE = 400  # Characters. A longer line is shortened before it may crowd out others.
_LONGEST_SENTENCE = 10_000  # Characters.
_PIECE = re.compile(rf".{{1,{LONG_LINE}}}(?: |$)|.{{{LONG_LINE}}}")


def shorten_line(line: str, room: int, count: Count) -> str:
    """A paragraph keeps the sentences that are worth most; other lines keep their ends."""
    if count(line) <= room:
        return line
    if "\n" in line:
        return shorten_text(line, room, count)
    sentences = _sifted(line, quota_for(room)) if len(line) > HUGE else sentences_of(line)
    worths = rate([sentence.strip() for sentence in sentences])
    if max(worths) < LineWorth.ODD and len(line) < LONG_LINE:
        return shorten_text(line, room, count)
    if max(worths) < LineWorth.ODD:
        return shorten_middle(line, room, count, separator=" ")
    order = sorted(range(len(sentences)), key=lambda index: -worths[index])

    def first(number: int) -> str:
        return "".join(_with_gaps(sentences, set(order[:number]))).rstrip()

    if number := largest(len(order), lambda n: count(first(n)) <= room):
        return first(number)
    return shorten_text(first(1), room, count)


def sentences_of(line: str) -> list[str]:
    """Slices that join up to `line` exactly."""
    ends = (
        match.end() + line.startswith(" ", match.end()) for match in SENTENCE_END.finditer(line)
    )
    return [line[a:b] for a, b in pairwise(sorted({0, len(line), *ends}))] or [line]


@lru_cache(4)  # Fitting shortens one line to many sizes.
def _sifted(line: str, quota: int) -> list[str]:
    pieces = [piece for sentence in sentences_of(line) for piece in _pieces_of(sentence)]
    return list(_with_gaps(pieces, set(picked_rows(pieces, quota))))


def _pieces_of(sentence: str) -> list[str]:
    """What runs on for pages is data and no sentence, so it may be cut between words."""
    return _PIECE.findall(sentence) if len(sentence) > _LONGEST_SENTENCE else [sentence]


def _with_gaps(sentences: list[str], kept: Collection[int]) -> Iterator[str]:
    last = ""
    for index, sentence in enumerate(sentences):
        if index in kept:
            last = sentence.removeprefix(f"{GAP} ") if last.endswith(f"{GAP} ") else sentence
            yield last
        elif not last.endswith(f"{GAP} "):
            last = f"{GAP} "
            yield last
