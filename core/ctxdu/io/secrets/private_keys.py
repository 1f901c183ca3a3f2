"""Private keys. Only a key is masked, never prose that mentions its BEGIN and END lines."""

import re
from collections.abc import Iterator

from ctxdu.io.secrets.syntax import BREAK, ELLIPSIS, Span

_MARKER = r"-----(?P<side>BEGIN|END) [A-Z ]{0,20}PRIVATE KEY[A-Z ]{0,20}-----"
_BASE64 = r"(?:[A-Za-z0-9+/=]|\\{1,8}(?:/|u00(?:2[bB]|3[dD])))"
_NOT_A_WORD = rf"(?={_BASE64}{{0,60}}?(?:[A-Z]{{2}}|\d|=))"
_HEADER = r"(?:Proc-Type|DEK-Info|Version|Comment|Hash|Charset): [^\s\"\\]++"
_LINE = rf"{_HEADER}|{_NOT_A_WORD}(?:{_BASE64}{{16,}}+|{_BASE64}++(?:(?<==)|(?={ELLIPSIS})))"
_END = rf"{BREAK}-----END [A-Z ]{{1,50}}-----"
# A key as it stands in a file, in JSON or after line numbers, whole or cut short.
_BODY = (
    rf"(?:{BREAK}(?:{_LINE}))++(?:(?:{BREAK}{_BASE64}++)?{_END})?"
    rf"|{BREAK}{_NOT_A_WORD}{_BASE64}++{_END}"
)
# The letter of an escape is passed over, since it is no part of the run after it.
_RUN = rf"(?P<run>{_BASE64}++)|\\++(?:u[0-9a-fA-F]{{4}}|[a-z])?"
_LONGEST_KEY = 12_000
_FULL_LINE = 60  # Keys are wrapped at 64 characters or more.
_LONGEST_DECORATION = 100  # Chosen: room for a file's name before each line.


def private_keys(text: str) -> Iterator[Span]:
    if "PRIVATE KEY" not in text:
        return
    for marker in re.finditer(_MARKER, text):
        if marker["side"] == "BEGIN":
            if body := re.compile(_BODY).match(text, marker.end()):
                yield marker.start(), body.end()
            start, limit = marker.end(), marker.end() + _LONGEST_KEY
            following = text.find("-----", start, limit)
            yield from _key_lines(text, start, limit if following < 0 else following)
        else:
            limit = max(0, marker.start() - _LONGEST_KEY)
            start = max(limit, text.rfind("-----", limit, marker.start()))
            yield from _key_lines(text, start, marker.start())


def _key_lines(text: str, start: int, end: int) -> Iterator[Span]:
    """Line by line, for a key that is quoted, commented out, spread over strings or headless."""
    last_line_within = 0
    for match in re.compile(_RUN).finditer(text, start, end):
        run = match["run"] or ""
        if run in (run.lower(), run.upper()) or not re.search(r"\d|=|[A-Z]{2}", run):
            continue
        if len(run) >= _FULL_LINE:
            last_line_within = match.end() + _LONGEST_DECORATION
            yield match.span()
        elif match.start() < last_line_within:
            yield match.span()
