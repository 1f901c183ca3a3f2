"""Shortens one long line, such as a paragraph, by the worth of its sentences."""

from collections.abc import Collection, Iterator
from itertools import pairwise

from ctxdu.model import Count
from ctxdu.model.text import HUGE
from ctxdu.shorten.line_worth import LineWorth, rate
from ctxdu.shorten.sifting import picked_rows, quota_for
from ctxdu.shorten.text import GAP, SENTENCE_END, largest, shorten_middle, shorten_text

LONG_LINE = 400  # Characters. A longer line is shortened before it may crowd out others.


def shorten_line(line: str, room: int, count: Count) -> str:
    """A paragraph keeps the sentences that are worth most; other lines keep their ends."""
    if count(line) <= room:
        return line
    if "\n" in line:
        return shorten_text(line, room, count)
    sentences = sentences_of(line)
    if len(line) > HUGE:
        sentences = list(_with_gaps(sentences, set(picked_rows(sentences, quota_for(room)))))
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


def _with_gaps(sentences: list[str], kept: Collection[int]) -> Iterator[str]:
    last = ""
    for index, sentence in enumerate(sentences):
        if index in kept:
            last = sentence.removeprefix(f"{GAP} ") if last.endswith(f"{GAP} ") else sentence
            yield last
        elif not last.endswith(f"{GAP} "):
            last = f"{GAP} "
            yield last
