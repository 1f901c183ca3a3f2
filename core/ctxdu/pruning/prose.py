"""Shortens any text at the coarsest boundary that does not waste the room."""

import re
from bisect import bisect_left
from collections.abc import Callable

from ctxdu.model.context import Count
from ctxdu.model.text import ELLIPSIS
from ctxdu.text.markdown import FENCE, open_fence
from ctxdu.text.sentences import NEGATION, SENTENCE_END, sentence_around

GAP = "[…]"
# Each kind of boundary, with the part of the room that a cut there must still fill.
_BOUNDARIES = (
    (re.compile(r"(?=\n[ \t]*\n)"), 0.9),
    (re.compile(r"(?=\n)"), 0.8),
    (SENTENCE_END, 0.7),
    (re.compile(r"(?=\s)"), 0.5),
)


def largest(most: int, fits: Callable[[int], bool], guess: int = 1) -> int:
    """The largest number up to `most` that fits, or 0. Never tries one far above the answer."""
    low = 0
    high = min(most, max(1, guess))
    while fits(high):
        if high == most:
            return most
        low, high = high, min(most, high * 2)
    if not high:
        return 0
    first_too_large = bisect_left(range(high), True, lo=low + 1, key=lambda n: not fits(n))
    return first_too_large - 1


def shorten_text(text: str, room: int, count: Count, marker: str = ELLIPSIS) -> str:
    """The start of `text` and a marker, within `room`. Empty if not even the marker fits."""
    if count(text) <= room:
        return text

    def fits(length: int) -> bool:
        return count(_marked(text[:length], marker)) <= room

    if room <= 0 or not fits(0):
        return ""
    length = largest(len(text) - 1, fits, guess=room * 4)
    for boundary, fill in _BOUNDARIES:
        ends = [match.end() for match in boundary.finditer(text, int(length * fill), length + 1)]
        if (end := max((end for end in ends if end <= length), default=0)) and fits(end):
            length = end
            break
    start, stop = sentence_around(text, length)
    negation = NEGATION.search(text, max(start, text.rfind(" ", 0, length)), stop)
    if negation is None or length >= stop:
        return _marked(text[:length], marker)
    # Without its negation, the start of the sentence could say the opposite.
    ending = " ".join(text[text.rfind(" ", 0, negation.start()) + 1 : stop].split()[:4])

    def bridged(end: int) -> str:
        return _marked(f"{text[:end]} {ELLIPSIS} {ending}", marker)

    spaces = [at for at in range(start + 1, min(length, negation.start() - 1)) if text[at] == " "]
    for end in reversed(spaces):
        if not start and not open_fence(text[:end]) and count(bridged(end)) <= room:
            return bridged(end)
    return _marked(text[: start if fits(start) else 0], marker)


def shorten_middle(text: str, room: int, count: Count, separator: str = "\n") -> str:
    """The start and the end of `text`: logs and long requests often finish on their point."""
    if count(text) <= room:
        return text
    length = largest(len(text) // 2, lambda n: count(_tail(text, n)) <= room // 3, guess=room)
    start = len(text) - length
    for boundary, _ in _BOUNDARIES[1:]:
        if match := boundary.search(text, start, start + length // 2):
            start = match.end()
            break
    sentence_start, sentence_stop = sentence_around(text, start)
    negation = NEGATION.search(text, sentence_start, sentence_stop)
    if negation and negation.start() <= start + 1:
        start = sentence_stop
    if ending := _tail(text, len(text) - start):
        beginning = shorten_text(text[:start] + GAP, room - count(ending) - 1, count, GAP)
        if beginning and count(both := f"{beginning}{separator}{ending}") <= room:
            return both
    return shorten_text(text, room, count)


def _marked(kept: str, marker: str) -> str:
    """The start of a text, with its fence closed and a marker after it."""
    kept = kept.rstrip()
    if fence := open_fence(kept):
        return f"{kept}\n{fence}\n{marker}"
    # A marker on the line of a closing fence would undo it.
    if FENCE.match(kept.rpartition("\n")[2]):
        return f"{kept}\n{marker}"
    is_apart = marker == GAP or (marker == ELLIPSIS and kept.endswith((".", "!", "?")))
    return f"{kept} {marker}" if kept and is_apart else kept + marker


def _tail(text: str, length: int) -> str:
    start = len(text) - length
    kept = text[start:].lstrip()
    fence = open_fence(text[:start]) if kept else None
    tail = f"{fence}\n{kept}" if fence else kept
    return "" if open_fence(tail) and not open_fence(text) else tail
