"""Shortens what a tool returned, keeping what stands out in it."""

import re

from ctxdu.io.parsing import json_in
from ctxdu.model.context import Count
from ctxdu.model.text import HUGE, sample_of
from ctxdu.pruning.data import shorten_json, standout_entries
from ctxdu.pruning.excerpts import excerpt_of, shorten_lines
from ctxdu.pruning.importance import Importance
from ctxdu.text.outliers import LEAST_ALIKE

# A list item, a table row or a sentence.
_WRITTEN_BY_HAND = re.compile(r"\s*(?:[-*+|>]|\d+[.)]) |[A-Z].*\w\.$")


def shorten_output(text: str, room: int, count: Count) -> str:
    """`text` within `room`, or empty. Lines stay verbatim and in order, and JSON stays valid."""
    if count(text) <= room:
        return text
    if (data := json_in(text)) is not None:
        return shorten_json(data, room, count)
    return shorten_lines(text, room, count)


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
    rated = zip(excerpt.lines, excerpt.ratings, strict=True)
    ratings = [rating for line, rating in rated if not _WRITTEN_BY_HAND.match(line)]
    if Importance.REPORTED_FAILURE in ratings and "```" not in text:
        return len(ratings) * 2 > len(excerpt.lines)
    return sum(rating < Importance.PLAIN for rating in ratings) * 2 > len(excerpt.lines)


def standout_lines(text: str) -> list[str]:
    """The errors and failures, with the lines that explain them."""
    if (data := json_in(text)) is not None:
        return standout_entries(data)
    excerpt = excerpt_of(text)
    return [
        line
        for line, rating in zip(excerpt.lines, excerpt.ratings, strict=True)
        if rating >= Importance.ERROR or rating is Importance.ERROR_DETAIL
    ]
