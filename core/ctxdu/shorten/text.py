"""Shortens any text at the coarsest boundary that does not waste the room."""

import re
from bisect import bisect_left
from collections.abc import Callable

from ctxdu.model import Count
from ctxdu.model.text import ELLIPSIS

GAP = "[…]"
SENTENCE_END = re.compile(
    r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!^\d)[.!?][\"')\]*_]*(?=\s)|[。！？]", re.M
)
# Each kind of boundary, with the part of the room that a cut there must still fill.
_BOUNDARIES = (
    (re.compile(r"(?=\n[ \t]*\n)"), 0.9),
    (re.compile(r"(?=\n)"), 0.8),
    (SENTENCE_END, 0.7),
    (re.compile(r"(?=\s)"), 0.5),
)
_FENCE = re.compile(r"^([ \t]*)(`{3,}(?!.*`)|~{3,})(.*)$", re.M)
_FENCE_LINE = re.compile(_FENCE.pattern.replace("^", r"\n", 1), re.M)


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
        return count(marked(text[:length], marker)) <= room

    if room <= 0 or not fits(0):
        return ""
    length = largest(len(text) - 1, fits, guess=room * 4)
    for boundary, fill in _BOUNDARIES:
        ends = [match.end() for match in boundary.finditer(text, int(length * fill), length + 1)]
        if (end := max((end for end in ends if end <= length), default=0)) and fits(end):
            return marked(text[:end], marker)
    return marked(text[:length], marker)


def shorten_middle(text: str, room: int, count: Count) -> str:
    """The start and the end of `text`: logs and long requests often finish on their point."""
    if count(text) <= room:
        return text
    length = largest(len(text) // 2, lambda n: count(_tail(text, n)) <= room // 3, guess=room)
    start = len(text) - length
    for boundary, _ in _BOUNDARIES[1:]:
        if match := boundary.search(text, start, start + length // 2):
            start = match.end()
            break
    if ending := _tail(text, len(text) - start):
        beginning = shorten_text(text[:start] + GAP, room - count(ending) - 1, count, GAP)
        if beginning and count(both := f"{beginning}\n{ending}") <= room:
            return both
    return shorten_text(text, room, count)


def marked(kept: str, marker: str = ELLIPSIS) -> str:
    """The start of a text, with its fence closed and a marker after it."""
    kept = kept.rstrip()
    if fence := open_fence(kept):
        return f"{kept}\n{fence}\n{marker}"
    # A marker on the line of a closing fence would undo it.
    if _FENCE.match(kept.rpartition("\n")[2]):
        return f"{kept}\n{marker}"
    is_apart = marker == GAP or (marker == ELLIPSIS and kept.endswith((".", "!", "?")))
    return f"{kept} {marker}" if kept and is_apart else kept + marker


def _tail(text: str, length: int) -> str:
    start = len(text) - length
    kept = text[start:].lstrip()
    fence = open_fence(text[:start]) if kept else None
    tail = f"{fence}\n{kept}" if fence else kept
    return "" if open_fence(tail) and not open_fence(text) else tail


def open_fence(text: str) -> str | None:
    """The line that would close the code fence left open at the end of `text`, if one is."""
    indent = opening = ""
    has_fence = "```" in text or "~~~" in text
    for spaces, fence, info in _FENCE_LINE.findall(f"\n{text}") if has_fence else ():
        if not opening:
            indent, opening = spaces, fence
        elif fence.startswith(opening) and not info.strip():
            opening = ""
    return indent + opening if opening else None


def fenced(text: str, language: str = "") -> str:
    """`text` in a fence that nothing inside it can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("```+", text))])
    return f"{fence}{language}\n{text.rstrip()}\n{fence}"


def first_sentence(text: str) -> str:
    line = text.strip().split("\n\n")[0]
    end = SENTENCE_END.search(line)
    return line[: end.end()] if end else line
