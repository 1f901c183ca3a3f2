"""Finds the files and identifiers in a text: what an agent would need to fetch it again."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import lru_cache

from ctxdu.model import Count

# Names are ASCII in nearly all code, and a longer run than this is data.
_WORD = re.compile(r"(?<![\w/~@-])[A-Za-z_/~.][\w./@-]{3,200}\w(?![\w/])", re.A)
_LOOKS_LIKE_CODE = re.compile(r"[_/]|[a-z][A-Z]|\w\w\.[A-Za-z]|^[A-Z]+-\d")
_FILE = re.compile(
    r"/[\w.-]+\.[a-z]{1,5}$"
    r"|\w\.(?:py|[jt]sx?|go|rs|java|kt|rb|exs?|c|h|cpp|cs|php|swift|sh|sql|mdx?|txt|html|s?css"
    r"|json|ya?ml|toml|xml|csv|log|conf|ini|pdf)$"
)
_DEFINITION = re.compile(
    r"\b(?:def|class|func|function|fn|type|const|interface|struct|enum|defmodule)"
    r" +(\w{4,80})[ (:<{]"
)
_RANDOM_LOOKING = re.compile(r"[A-Za-z0-9]{32}")
# Chosen: a file outranks a definition, and both outrank a name that is merely frequent.
_FILE_POINTS = 6
_DEFINITION_POINTS = 4
_MOST_POINTS_FOR_FREQUENCY = 4
# Chosen: only the two ends of a longer text are searched, since few names can be listed anyway.
_LONGEST_TEXT_SEARCHED = 100_000


@lru_cache(4096)
def names_in(text: str) -> tuple[str, ...]:
    """The most telling first. Among equals, in order of appearance."""
    if len(text) > _LONGEST_TEXT_SEARCHED:
        half = _LONGEST_TEXT_SEARCHED // 2
        text = f"{text[:half]} {text[-half:]}"
    text = text.replace("\\n", " ")  # In JSON, the n would join the next word.
    defined = set(_DEFINITION.findall(text))
    points = {}
    for word, mentions in Counter(_WORD.findall(text)).items():
        if word not in defined and not _is_name(word):
            continue
        points[word] = min(mentions, _MOST_POINTS_FOR_FREQUENCY)
        if is_file_name(word):
            points[word] += _FILE_POINTS
        if word in defined:
            points[word] += _DEFINITION_POINTS
    return tuple(sorted(points, key=points.__getitem__, reverse=True))


def _is_name(word: str) -> bool:
    return bool(_LOOKS_LIKE_CODE.search(word)) and not _RANDOM_LOOKING.search(word)


def is_file_name(name: str) -> bool:
    return _FILE.search(name) is not None


def names_within(names: Iterable[str], room: int, count: Count, known: str = "") -> list[str]:
    """The first names that fit in `room` as a list, leaving out any that `known` holds."""
    taken: list[str] = []
    for name in names:
        if name in known or any(name in other for other in taken):
            continue
        room -= count(name) + 1
        if room < 0:
            break
        taken.append(name)
    return taken
