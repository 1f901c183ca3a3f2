"""The files and identifiers that a text names: what an agent would need to fetch it again."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise

# Scripts without spaces are left out: in them, a name runs on into the sentence around it.
_PART = r"[\w\u00c0-\u052f./@~-]"
# A whole run, never a piece of one. It may be a URL, or hold a folder such as `[id]` or `(app)`.
_WORD = re.compile(
    rf"(?:https?://[\w.:-]*+)?{_PART}++(?:(?<=/)[\[(]{_PART}++[\])](?=/){_PART}++)*+", re.A
)
# Colours, JSON's newlines, closing tags and XML namespaces only look like parts of names.
_MARKUP = re.compile(r"\x1b\[[\d;]*m|\\n|</[\w.:-]+>|xmlns[:\w]{0,40}=\S+")
_SHORTEST, _LONGEST = 5, 200  # Characters. A longer run is data.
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

_NAME = r"[A-Za-z_$][\w$]*"
_DOTTED = re.compile(rf"{_NAME}(?:(?:\.|::|#){_NAME})*")
_PATH = re.compile(r"(?<![\w./-])[\w.-]*+/[\w./-]*\.\w+")
# In backticks, called, or next to a word such as "function".
_SET_OFF = re.compile(
    rf"`({_NAME})`|\b({_NAME})(?:\(| (?:function|method)\b)|\b(?:function|method|def) ({_NAME})"
)
_NO_ORDINARY_WORD = re.compile(r"_|[a-z][A-Z]")


@lru_cache(4096)
def names_in(text: str) -> tuple[str, ...]:
    """The most telling first. Among equals, in order of appearance."""
    if len(text) > _LONGEST_TEXT_SEARCHED:
        half = _LONGEST_TEXT_SEARCHED // 2
        text = f"{text[:half]} {text[-half:]}"
    text = _MARKUP.sub(" ", text)
    defined = set(_DEFINITION.findall(text))
    words = Counter(word.lstrip("-").rstrip("./@~-") for word in _WORD.findall(text))
    points = {}
    for word, times in words.items():
        if not _SHORTEST <= len(word) <= _LONGEST or not (word in defined or _is_name(word)):
            continue
        points[word] = min(times, _MOST_POINTS_FOR_FREQUENCY)
        if is_file_name(word):
            points[word] += _FILE_POINTS
        if word in defined:
            points[word] += _DEFINITION_POINTS
    return tuple(sorted(points, key=points.__getitem__, reverse=True))


def _is_name(word: str) -> bool:
    if word.startswith("//") or _RANDOM_LOOKING.search(word):
        return False
    if word[0].isalpha() or word[0] == "_":
        return _LOOKS_LIKE_CODE.search(word) is not None
    # Only a path starts in another way. Anything else is a number, or the tail of an expression.
    return is_file_name(word) or (not word[0].isdigit() and "/" in word[1:])


def is_file_name(name: str) -> bool:
    return _FILE.search(name) is not None


class Naming(IntEnum):
    """How plainly a text names a function."""

    NONE = 0
    WORD = 1
    """Its name is among the words, which may be chance: "run", "get"."""
    CLASS = 2
    FUNCTION = 3


@dataclass(frozen=True)
class NamedCode:
    """The functions and classes that a text, such as a task, may be speaking of."""

    words: frozenset[str] = frozenset()
    as_code: frozenset[str] = frozenset()
    """Names that are written as code. A class's method is `Class.method`."""

    def of(self, function: str, owners: Sequence[str]) -> Naming:
        """`owners` are the classes that the function is in."""
        if function in self.as_code or any(f"{one}.{function}" in self.as_code for one in owners):
            return Naming.FUNCTION
        # A capital letter sets a class's name off from prose.
        if any(one in (self.words if one[:1].isupper() else self.as_code) for one in owners):
            return Naming.CLASS
        return Naming.WORD if function in self.words else Naming.NONE


NOTHING_NAMED = NamedCode()


def code_named_in(text: str) -> NamedCode:
    text = _PATH.sub(" ", text)
    words = set()
    as_code = set()
    for dotted in _DOTTED.finditer(text):
        names = re.findall(_NAME, dotted[0])
        for owner, member in pairwise(names):
            # After an object or a module, the name could be any class's.
            as_code.add(f"{owner}.{member}" if owner[0].isupper() else member)
        if len(names) == 1:
            words.add(names[0])
    as_code.update(word for word in words if _NO_ORDINARY_WORD.search(word))
    as_code.update(words.intersection(map("".join, _SET_OFF.findall(text))))
    return NamedCode(words=frozenset(words), as_code=frozenset(as_code))
