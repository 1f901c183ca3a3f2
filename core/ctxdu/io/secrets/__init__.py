"""Masks secrets: those of a well-known shape, and those that a name or a URL gives away.

Text may be JSON, even JSON within JSON, so no rule takes a quote or half of an escape.

The rules are ctxdu's own because scanners only flag lines for a person to review. ctxdu must
replace the exact value, leave code intact, and start quickly enough for a status line.
"""

import re

from ctxdu.io.secrets.named import named_secrets
from ctxdu.io.secrets.positions import positioned_secrets
from ctxdu.io.secrets.shapes import private_keys, shaped_secrets, url_passwords
from ctxdu.io.secrets.syntax import MASK, Span

__all__ = ["MASK", "masked", "masked_excerpt", "secrets_in"]

_RULES = (private_keys, shaped_secrets, url_passwords, named_secrets, positioned_secrets)
_NUMBER_IN_JSON = (
    r'(?P<name>assword(?P<quote>(?:\\|\\{3}|\\{7})?"): ?)(?P<number>\d{4,}+)(?=[,}\s]|\\+[rn])'
)


def masked(text: str) -> str:
    pieces = []
    position = 0
    for start, end in _spans(text):
        if start >= position:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    # A number's mask is put in quotes, so that the JSON stays valid.
    quoted_mask = rf"\g<name>\g<quote>{MASK}\g<quote>"
    return re.sub(_NUMBER_IN_JSON, quoted_mask, "".join([*pieces, text[position:]]))


def secrets_in(text: str) -> set[str]:
    numbers = {match["number"] for match in re.finditer(_NUMBER_IN_JSON, text)}
    return numbers | {text[start:end] for start, end in _spans(text)}


def _spans(text: str) -> list[Span]:
    return sorted(span for rule in _RULES for span in rule(text))


def masked_excerpt(excerpt: str, whole: str) -> str:
    """A cut may have parted a secret from what gives it away, so the whole text is asked too."""
    hidden = set(re.findall(r"\w+", whole)) - set(re.findall(r"\w+", masked(whole)))
    return re.sub(r"\w+", lambda word: MASK if word[0] in hidden else word[0], masked(excerpt))
