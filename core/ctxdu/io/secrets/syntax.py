"""What every rule must know of the text around a secret, and how to search it quickly."""

import re
from functools import lru_cache

from ctxdu.model.text import HUGE, sample_of

MASK = "<redacted>"
Span = tuple[int, int]

# Each of these is matched both as it is and as JSON spells it.
ELLIPSIS = r"(?:…|\\{1,8}u2026)"
COLOUR = r"(?:(?:[\x1b␛]|\\{1,8}(?:u001[bB]|u241b|x1[bB]|033|e))\[[\d;]{0,20}[mK])"
ESCAPED_SLASH = r"\\{1,8}/"
# JSON writers may escape any character. Control characters and the ellipsis end a secret.
ESCAPED_CHARACTER = rf"(?:{ESCAPED_SLASH}|\\{{1,8}}u(?!00[01]|2026|24[01])[0-9a-fA-F]{{4}})"
QUOTE = r"(?:\\{0,7}[\"'])"
# What parts two words, even on two lines: with a line's number, or its sign in a diff.
BREAK = r"(?:\s|\\{1,8}[nrt]|\d{1,7}(?:→|\t|\\{1,8}(?:t|u2192))|[+-](?= )){0,200}+"

_ESCAPE_AT_END = (
    r"(?:\\(?:[nrtbf]|u[0-9a-fA-F]{4}|x[0-9a-fA-F]{2})|%[0-9A-F]{2}|\[[\d;?]*[A-Za-z])\Z"
)
_LONGEST_ESCAPE = 24
_PLACEHOLDER = (
    r"\A(?:\$[{(]|\$[A-Z_][A-Z_\d]*\Z|\$[a-z_]+\Z|\$env:|%\w+%\Z|%[s(]|#\{|\{|<|\[|\(|\W+\Z)"
    r"|\$\{|\{\w*\}|\{\{|<[\w -]+>|\.\.\.|\*\*\*"
    r"|(?i:(?<![a-z])(?:your|example|placeholder|redacted|dummy|fake|xxx|todo\b|insert|replace)"
    r"|change.?(?:me|this)|[_-]here\Z)"
)

_ZEROED = bytes.maketrans(b"123456789abcdef,", b"0" * 15 + b"\n")


def starts_a_word(text: str, position: int) -> bool:
    """The letter that ends a colour code or an escape is no part of the word after it."""
    before = text[max(0, position - _LONGEST_ESCAPE) : position]
    last = before[-1:]
    return not (last.isascii() and last.isalnum()) or bool(re.search(_ESCAPE_AT_END, before))


def lower_case(text: str) -> str:
    # This is the one letter whose lower case is longer, which would shift every position.
    return text.replace("İ", "I").lower()


def is_placeholder(value: str) -> bool:
    return bool(re.search(_PLACEHOLDER, value))


def may_hold(text: str, telltale: str) -> bool:
    """Spares a huge text a search. False only if it is not there, in any case of ASCII letters."""
    if len(text) <= HUGE:
        return True
    shapes = _shapes_of(text)
    return shapes is None or all(shape in shapes for shape in _shapes(telltale))


@lru_cache(2)  # A text, and the same in lower case.
def _shapes_of(text: str) -> bytes | None:
    """None if it repeats itself too little for them to be quicker to search."""
    sample = sample_of(text)
    if 2 * sum(map(len, _shapes(sample))) > len(sample):
        return None
    return b"\n".join(_shapes(text))


def _shapes(text: str) -> set[bytes]:
    """Its lines and fields, with numbers and ids zeroed. A log or a table has few that differ."""
    return set(text.encode("utf-8", "replace").lower().translate(_ZEROED).split(b"\n"))
