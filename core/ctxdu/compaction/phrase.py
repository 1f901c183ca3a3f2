"""One entry of the Preserve list or the Discard list."""

import re
from dataclasses import dataclass

from ctxdu.model.text import well_formed

_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_STRAY_BACKSLASH = re.compile(r"""\\(?=")|(?<=[.!? ])\\(?=\s|$)""")
_QUOTES = str.maketrans({'"': "'", "`": "'", "\\": "/"})


@dataclass(frozen=True)
class Phrase:
    """Its kind makes a noun phrase of it, even if the text is an order."""

    text: str
    kind: str = ""
    """Empty for what the user or a preset asked for in their own words."""
    shorter: tuple[str, ...] = ()
    """Wordings to use when the text does not fit, the longest first."""
    fair_length: int | None = None
    """It takes more characters than this only once every other entry has had its turn."""
    class_name: str = ""
    """Stands for the entries of its class that do not fit. `{count}` is the size of the class."""
    is_vital: bool = False
    """It gets its room before any other entry."""
    is_spare: bool = False
    """It gets only the room that is left when the others are said in full."""
    is_said_once: bool = False
    """It is left out if another entry quotes it whole."""
    may_be_overridden: bool = False
    """By an earlier entry of its class, so it is said only if all those are."""
    item: str | None = None
    """The id of the item that it came from."""
    call: int | None = None
    """The call that it came from, counted from 1."""

    def __str__(self) -> str:
        return f"{self.kind} '{clean(self.text)}'" if self.kind else clean(self.text)


def clean(text: str) -> str:
    """Text that is safe on one line between double quotes."""
    plain = _ESCAPES.sub(" ", _STRAY_BACKSLASH.sub("", well_formed(text))).translate(_QUOTES)
    line = " ".join(plain.split()).rstrip(";, ")
    return line if line.endswith("...") else line.rstrip(".;, ")
