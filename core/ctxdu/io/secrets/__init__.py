"""Masks secrets: those of a well-known shape, and those that a name or a URL gives away.

Text may be JSON, even JSON within JSON, so no rule takes a quote or half of an escape.
"""

from ctxdu.io.secrets.named import named_secrets
from ctxdu.io.secrets.shapes import shaped_secrets
from ctxdu.io.secrets.syntax import MASK
from ctxdu.io.secrets.urls import url_passwords

__all__ = ["MASK", "masked"]


def masked(text: str) -> str:
    spans = [*shaped_secrets(text), *url_passwords(text), *named_secrets(text)]
    pieces = []
    position = 0
    for start, end in sorted(spans):
        if start >= position:
            pieces += [text[position:start], MASK]
        position = max(position, end)
    return "".join([*pieces, text[position:]])
