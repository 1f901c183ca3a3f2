"""Shortens what a tool returned, keeping what stands out in it."""

import re

from ctxdu.model import Count
from ctxdu.model.text import HUGE, sample_of
from ctxdu.shorten.data import json_in, shorten_json, standout_entries
from ctxdu.shorten.excerpt import excerpt_of
from ctxdu.shorten.line_worth import LineWorth
from ctxdu.shorten.oddity import LEAST_ALIKE

# A list item, a table row or a sentence.
_WRITTEN_BY_HAND = re.compile(r"\s*(?:[-*+|>]|\d+[.)]) |[A-Z].*\w\.$")


def shorten_output(text: str, room: int, count: Count) -> str:
    """`text` within `room`, or empty. Lines stay verbatim and in order, and JSON stays valid."""
    if count(text) <= room:
        return text
    if (data := json_in(text)) is not None:
        return shorten_json(data, room, count)
    return excerpt_of(text, room).within(room, count)


def without_routine(text: str) -> str:
    """`text` with a count in place of each run of passing, progress or repeated lines."""
    # Of a huge text only a part is rated, so the rest cannot be called routine.
    if len(text) > HUGE or text.count("\n") < 2 or json_in(text) is not None:
        return text
    shorter = excerpt_of(text).without_routine() + ("\n" if text.endswith("\n") else "")
    return shorter if len(shorter) < len(text) else text


def is_output(text: str) -> bool:
    """Whether a program wrote this, as with a log, rather than a person."""
    text = sample_of(text) if len(text) > HUGE else text
    if text.count("\n") < LEAST_ALIKE:
        return False
    excerpt = excerpt_of(text)
    rated = zip(excerpt.lines, excerpt.worths, strict=True)
    worths = [worth for line, worth in rated if not _WRITTEN_BY_HAND.match(line)]
    if LineWorth.REPORTED_FAILURE in worths and "```" not in text:
        return len(worths) * 2 > len(excerpt.lines)
    return sum(worth < LineWorth.PLAIN for worth in worths) * 2 > len(excerpt.lines)


def standout_lines(text: str) -> list[str]:
    """The errors and failures, with the lines that explain them."""
    if (data := json_in(text)) is not None:
        return standout_entries(data)
    excerpt = excerpt_of(text)
    return [
        line
        for line, worth in zip(excerpt.lines, excerpt.worths, strict=True)
        if worth >= LineWorth.ERROR or worth is LineWorth.ERROR_DETAIL
    ]
