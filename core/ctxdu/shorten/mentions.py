"""How plainly a text names a function."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import pairwise

_NAME = r"[A-Za-z_$][\w$]*"
_DOTTED = re.compile(rf"{_NAME}(?:(?:\.|::|#){_NAME})*")
_PATH = re.compile(r"(?<![\w./-])[\w.-]*+/[\w./-]*\.\w+")
# In backticks, called, or next to a word such as "function".
_SET_OFF = re.compile(
    rf"`({_NAME})`|\b({_NAME})(?:\(| (?:function|method)\b)|\b(?:function|method|def) ({_NAME})"
)
_NO_ORDINARY_WORD = re.compile(r"_|[a-z][A-Z]")


class Mention(IntEnum):
    NONE = 0
    WORD = 1
    """Its name is among the words, which may be chance: "run", "get"."""
    CLASS = 2
    FUNCTION = 3


@dataclass(frozen=True)
class Mentions:
    words: frozenset[str] = frozenset()
    as_code: frozenset[str] = frozenset()
    """Names that are written as code. A class's method is `Class.method`."""

    def of(self, function: str, owners: Sequence[str]) -> Mention:
        """`owners` are the classes that the function is in."""
        if function in self.as_code or any(f"{one}.{function}" in self.as_code for one in owners):
            return Mention.FUNCTION
        # A capital letter sets a class's name off from prose.
        if any(one in (self.words if one[:1].isupper() else self.as_code) for one in owners):
            return Mention.CLASS
        return Mention.WORD if function in self.words else Mention.NONE


NO_MENTIONS = Mentions()


def mentions_in(text: str) -> Mentions:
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
    return Mentions(words=frozenset(words), as_code=frozenset(as_code))
