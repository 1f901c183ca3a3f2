"""Secrets whose shape gives them away: keys and tokens, passwords in URLs, and private keys."""

import re
from collections.abc import Iterator

from ctxdu.io.secrets.syntax import BREAK, ELLIPSIS, Span, is_placeholder, may_hold, starts_a_word

_NOT_ONLY_WORDS = r"(?=[\w-]{0,80}[\dA-Z])"
_SLASH = r"\\{0,8}/"
# Each is a telltale, which is far quicker to look for than a pattern, and the shape of the rest.
_SHAPES = (
    ("sk-", rf"{_NOT_ONLY_WORDS}[\w-]{{20,}}"),
    ("sk_live_ sk_test_ rk_live_ rk_test_", r"\w{16,}"),
    ("ghp_ gho_ ghu_ ghs_ ghr_", r"\w{30,}"),
    ("github_pat_ glpat- ya29. GOCSPX- dckr_pat_ sb_secret_", r"[\w-]{20,}"),
    ("AKIA ASIA", r"[A-Z0-9]{16}\b"),
    ("AIza", r"[\w-]{35,}"),
    ("xox", r"[abeprs]-[\w-]{10,}"),
    ("xapp-", r"[\w-]{10,}"),
    ("hf_ npm_ gsk_ whsec_ shpat_ dop_v1_ lin_api_ pplx-", r"[A-Za-z0-9]{30,}"),
    ("pypi-Ag xai-", r"(?=[\w-]{0,80}\d)[\w-]{40,}"),
    ("AGE-SECRET-KEY-1", r"[A-Z0-9]{50,}"),
    ("SG.", r"[\w-]{20,}+\.[\w-]{20,}"),
    ("eyJ", r"[\w-]{8,2000}+\.[\w-]{8,8000}+\.[\w-]{8,}"),
)
# A label may have been cut in the middle of a key, so its start and an ellipsis match too.
_CUT_SHORT = rf"{_NOT_ONLY_WORDS}[\w.-]{{4,600}}+(?={ELLIPSIS})"
_WEBHOOK = rf"(?P<secret>(?=[\w\\/-]{{0,80}}\d)(?:[\w-]|{_SLASH}){{20,}})"
_ANYWHERE = (
    ("hooks.slack.com", rf"hooks\.slack\.com{_SLASH}services{_SLASH}{_WEBHOOK}"),
    ("discord.com", rf"discord\.com{_SLASH}api{_SLASH}webhooks{_SLASH}{_WEBHOOK}"),
    (
        "curl ",
        r"curl [^\n]{0,200}?(?<= )(?:-u|--user) ?(?:\\*+[\"'])?[\w.@-]{1,64}:"
        r"(?![$<{]|pass(?:word)?\b)(?P<secret>[^\s\"'`\\…]{3,200})",
    ),
)
_AT_A_WORD = tuple(
    (prefix, f"{re.escape(prefix)}(?:{rest}|{_CUT_SHORT})")
    for prefixes, rest in _SHAPES
    for prefix in prefixes.split()
)

_CHARACTER = r"(?:[^\s/\"'`\\…]|\\{1,8}u00[2-9a-fA-F][0-9a-fA-F])"
_PORT = r"\d{1,5}(?:[,;?#|)]|" + ELLIPSIS + ")"
# The password runs to the last @ before the path, or to where a label was cut.
_PASSWORD = (
    rf":\\{{0,8}}/\\{{0,8}}/[\w.%+@${{}}-]{{0,80}}+:(?!{_PORT})"
    rf"(?:({_CHARACTER}{{1,600}}+)(?={ELLIPSIS})|({_CHARACTER}{{1,600}})(?=@))"
)
_NAMES_FOR_A_PASSWORD = ("password", "pass", "passwd", "pwd", "pw", "token")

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


def shaped_secrets(text: str) -> Iterator[Span]:
    for telltale, pattern in _ANYWHERE:
        if may_hold(text, telltale) and telltale in text:
            yield from (match.span("secret") for match in re.finditer(pattern, text, re.A))
    for prefix, pattern in _AT_A_WORD:
        start = text.find(prefix) if may_hold(text, prefix) else -1
        while start >= 0:
            end = start + len(prefix)
            if starts_a_word(text, start) and (key := re.compile(pattern, re.A).match(text, start)):
                yield key.span()
                end = key.end()
            start = text.find(prefix, end)


def url_passwords(text: str) -> Iterator[Span]:
    if "://" not in text and "\\/" not in text:
        return
    for match in re.finditer(_PASSWORD, text):
        group = 1 if match[1] else 2
        password = match[group]
        if not is_placeholder(password) and password.lower() not in _NAMES_FOR_A_PASSWORD:
            yield match.span(group)


def private_keys(text: str) -> Iterator[Span]:
    """Only a key is masked, never prose that mentions its BEGIN and END lines."""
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
