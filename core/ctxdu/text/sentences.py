"""Where sentences end, and what in them bears on the text around."""

import re
from itertools import pairwise

# It starts with the mark itself, which makes a search many times quicker.
SENTENCE_END = re.compile(
    r"[.!?。！？]"
    r"(?:(?<=[。！？])|(?<!\be\.g.)(?<!\bi\.e.)(?<!\bvs.)(?<!^\d.)[\"')\]*_]*(?=\s))",
    re.M,
)
NEGATION = re.compile(
    r"\b(?:not|no|never|none|nothing|cannot|without|unless|except|avoid|forbidden|prohibited)\b"
    r"|n['\u2019]t\b",
    re.I,
)
# The end of a line ends a sentence too, unless the next goes on in lower case.
_BREAK = re.compile(rf"{SENTENCE_END.pattern}|(?=\n(?![ \t]*[a-z]))", re.M)
_BREAK_AND_SPACE = re.compile(rf"(?:{_BREAK.pattern})\s*", re.M)
_REACH = 300  # Characters. What is further off is about something else.


def sentences_of(text: str) -> list[str]:
    """Slices that join up to `text` exactly. Each has the white space that follows it."""
    ends = (match.end() for match in _BREAK_AND_SPACE.finditer(text))
    return [text[start:end] for start, end in pairwise(sorted({0, len(text), *ends}))]


def sentence_around(text: str, position: int) -> tuple[int, int]:
    """Where the sentence that a cut at `position` would split starts and stops."""
    start = max(0, position - _REACH)
    stop = min(len(text), position + _REACH)
    for match in _BREAK.finditer(text, start, stop):
        if match.end() <= position:
            start = match.end()
        if match.end() >= position:
            return start, match.end()
    return start, stop


def first_sentence(text: str) -> str:
    """Up to the first full stop of the first paragraph, however its lines are wrapped."""
    paragraph = text.strip().split("\n\n")[0]
    end = SENTENCE_END.search(paragraph)
    return paragraph[: end.end()] if end else paragraph


def has_negation(text: str) -> bool:
    return NEGATION.search(text) is not None


def ends_in_colon(text: str) -> bool:
    """Such text introduces what follows. Chinese and Japanese write a full-width colon."""
    return text.rstrip().rstrip("*_").endswith((":", "\uff1a"))
