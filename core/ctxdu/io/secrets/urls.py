"""Passwords in URLs."""

import re
from collections.abc import Iterator

from ctxdu.io.secrets.syntax import ELLIPSIS, Span, is_placeholder

_CHARACTER = r"(?:[^\s/\"'`\\…]|\\{1,8}u00[2-9a-fA-F][0-9a-fA-F])"
_PORT = r"\d{1,5}(?:[,;?#|)]|" + ELLIPSIS + ")"
# The password runs to the last @ before the path, or to where a label was cut.
_PASSWORD = (
    rf":\\{{0,8}}/\\{{0,8}}/[\w.%+@${{}}-]{{0,80}}+:(?!{_PORT})"
    rf"(?:({_CHARACTER}{{1,600}}+)(?={ELLIPSIS})|({_CHARACTER}{{1,600}})(?=@))"
)
_NAMES_FOR_A_PASSWORD = ("password", "pass", "passwd", "pwd", "pw", "token")


def url_passwords(text: str) -> Iterator[Span]:
    if "://" not in text and "\\/" not in text:
        return
    for match in re.finditer(_PASSWORD, text):
        group = 1 if match[1] else 2
        password = match[group]
        if not is_placeholder(password) and password.lower() not in _NAMES_FOR_A_PASSWORD:
            yield match.span(group)
