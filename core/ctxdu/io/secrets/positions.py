"""Values that their position gives away: beside a name, in a command or in a cookie.

Each row is a telltale, which is quick to look for, and the pattern that follows it.
"""

import re
from collections.abc import Iterator
from functools import cache

from ctxdu.io.secrets.judging import Setting, is_password_here, is_secret, looks_random
from ctxdu.io.secrets.syntax import (
    BREAK,
    ELLIPSIS,
    ESCAPED_CHARACTER,
    QUOTE,
    Span,
    is_placeholder,
    lower_case,
    may_hold,
    starts_a_word,
)

_IN_QUOTES = rf"(?![\s,:\]}}])(?:[^\"'\\\n…]|{ESCAPED_CHARACTER}){{1,4000}}+"
_BARE = rf"(?![|>-])(?:[^\s\"'`\\…␍␛\x1b;,<]|{ESCAPED_CHARACTER}){{1,4000}}+"
_QUOTED = rf"(?P<quote>{QUOTE})(?P<value>{_IN_QUOTES})(?=(?P=quote)|{ELLIPSIS})"
_VALUE = (
    rf"(?P<quote>{QUOTE})?+(?P<value>(?(quote){_IN_QUOTES}|{_BARE}))"
    rf"(?(quote)(?=(?P=quote)|{ELLIPSIS}))"
)
_NAME = r"(?=[\w.:-]{0,50}?(?:pass|pwd|secret|token|key|credential|auth))(?P<name>[\w.:-]{1,60}+)"
_OPEN = r"(?:<|\\{1,8}u003c)"
_CLOSE = r"(?:>|\\{1,8}u003e)"
_CONTENT = (
    rf"{BREAK}(?:{_OPEN}!\[cdata\[)?"
    rf"(?P<value>(?:(?!{_OPEN}|\]\])(?:[^\"\\\n…]|{ESCAPED_CHARACTER})){{1,4000}}+)"
    rf"(?:\]\]{_CLOSE})?{BREAK}"
)
_IS = rf"{QUOTE}? {{0,20}}[:=] {{0,20}}"
_ATTRIBUTES = rf"(?: [\w:]{{1,30}}={QUOTE}[^\"'\\\n]{{0,200}}+{QUOTE}){{0,4}}"
_ON_THIS_LINE = r"(?:(?!\\[nr])[^\n|;]){0,200}?"
# The rest of a program's name and its other options, which may go on after a backslash.
_OPTIONS = r"[a-z.]{0,12}(?= )(?:\\++[n\n](?= )|(?!\\[nr]| && )[^\n|;]){0,200}? "

# Matched in lower case. The name decides whether the value is a secret.
_PAIRS = (
    # Kubernetes, and other lists of names and values in YAML, JSON or XML's attributes.
    ("name key", rf"{_IS}{QUOTE}?{_NAME}{QUOTE}?,?{BREAK}{QUOTE}?[a-z]{{0,9}}value{_IS}{_VALUE}"),
    ("name key", rf"={QUOTE}{_NAME}{QUOTE}{_CLOSE}{_CONTENT}(?:{_OPEN}\\*/|{ELLIPSIS})"),
    (
        "name key",
        rf"{_CLOSE}{_NAME}{_OPEN}\\*/[a-z]{{3,4}}{_CLOSE}{BREAK}"
        rf"{_OPEN}(?:value|string){_CLOSE}{_CONTENT}",
    ),
    ("< u003c", rf"{_NAME}{_ATTRIBUTES}{_CLOSE}{_CONTENT}(?:{_OPEN}\\*/(?P=name)|{ELLIPSIS})"),
    ("set define", rf"(?:env|default|property)?\({QUOTE}{_NAME}{QUOTE}, ?{_QUOTED}"),
    ("config secrets", rf"(?:ure)? (?:set |--global ){_NAME} {{1,20}}{_VALUE}"),
)
# The same, but matched as written, since in lower case these are common in prose.
_VARIABLES = (
    ("ENV set", rf"(?:env|x)?(?: -[gxU]{{1,3}})? (?P<name>[A-Z\d_]{{3,60}}+) {{1,20}}{_VALUE}"),
)

# Matched as written. Whatever stands here is a password.
_COMMANDS = (
    ("mysql mariadb", rf"{_OPTIONS}-p(?!\d+:){_VALUE}"),
    ("sshpass", rf"(?: -[a-z])? {{1,20}}-p {{0,20}}{_VALUE}"),
    ("docker podman buildah skopeo oras registry az oc cf", rf" login{_OPTIONS}-p[ =]?{_VALUE}"),
    ("mongo", rf"{_OPTIONS}-p (?!\d+:){_VALUE}"),
    ("redis-cli", rf"{_OPTIONS}(?:-a|--pass) {_VALUE}"),
    ("sqlcmd unzip zip", rf"{_OPTIONS}-P ?{_VALUE}"),
    ("ldap", rf"{_OPTIONS}-w {_VALUE}"),
    ("htpasswd", rf" -[a-zA-Z]{{0,4}}b[a-zA-Z]{{0,4}} [\w./~-]{{1,200}} [\w.@-]{{1,64}} {_VALUE}"),
    ("-storepass -keypass", rf" {_VALUE}"),
    ("-pass", rf"(?:in|out)? pass:{_VALUE}"),
    ("machine", rf" [\w.-]{{1,100}}{BREAK}login [\w.@-]{{1,100}}{BREAK}password {_VALUE}"),
    ("PASSWORD", rf" {_QUOTED}"),
)
# The same, in lower case.
_STATEMENTS = (
    ("user role login", rf" {_ON_THIS_LINE}(?:with|login|encrypted) password {_QUOTED}"),
    ("create alter", rf" (?:user|role) [\w-]{{1,64}} password {_QUOTED}"),
    ("identified", rf"(?: with \w{{1,40}})? by {_QUOTED}"),
)
# In lower case. Words may stand here too, so the value must look made up.
_LOOSE = (
    ("password passphrase token secret key", rf" is:? `?{_VALUE}"),
    ("password secret token _key", rf":(?: [|>]-?)?(?=\\*[\r\nrn]){BREAK}{_VALUE}(?<!:)"),
    ("requirepass masterauth", rf" {_VALUE}"),
)
_COOKIE = rf"(?P<name>[\w.-]{{1,80}}+)=(?P<value>(?:[^\s\"'`\\…␍␛\x1b;,]|{ESCAPED_CHARACTER})*+)"
_JAR = rf"{QUOTE}?(?P<value>[\w.-]{{1,80}}+=(?:[^\s\"'`\\]|(?<=;) |{ESCAPED_CHARACTER})++)"
_COOKIES = (("cookie", rf"(?:{QUOTE}\]?)?(?: ?[:=,])? ?{_JAR}"), ("curl", rf"{_OPTIONS}-b {_JAR}"))
_SESSION_COOKIE = r"(?i)sess|sid\b|auth|token|jwt|login|remember|[cx]srf"
_SHORTEST_MADE_UP = 6  # Chosen: shorter words with a digit are names, such as utf8.
_SHORTEST_BY_LOOKS = 16  # Chosen: shorter ones are more often an id or a version.

Rows = tuple[tuple[str, str], ...]


def positioned_secrets(text: str) -> Iterator[Span]:
    lower = lower_case(text)
    for match in (*_matches(_PAIRS, lower), *_matches(_VARIABLES, text)):
        name = text[match.start("name") : match.end("name")].rpartition(":")[2]
        if is_secret(Setting.of_pair(name, _value(match, text), is_cut=_is_cut(match))):
            yield match.span("value")
    for match in (*_matches(_COMMANDS, text), *_matches(_STATEMENTS, lower)):
        if starts_a_word(text, match.start()) and is_password_here(_value(match, text)):
            yield match.span("value")
    for match in _matches(_LOOSE, lower):
        value = _value(match, text).rstrip(".)")
        if _is_made_up(value, is_password=match[0].startswith(("pass", "require", "master"))):
            yield match.start("value"), match.start("value") + len(value)
    for match in _matches(_COOKIES, lower):
        cookies = re.compile(_COOKIE).finditer(text, *match.span("value"))
        yield from (cookie.span("value") for cookie in cookies if _is_credential(cookie))


def _matches(rows: Rows, text: str) -> Iterator[re.Match[str]]:
    for telltales, pattern in rows:
        for telltale in telltales.split():
            if may_hold(text, telltale) and telltale in text:
                yield from _compiled(telltale, pattern).finditer(text)


@cache
def _compiled(telltale: str, pattern: str) -> re.Pattern[str]:
    return re.compile(re.escape(telltale) + pattern, re.A)


def _value(match: re.Match[str], text: str) -> str:
    return text[match.start("value") : match.end("value")]


def _is_cut(match: re.Match[str]) -> bool:
    return bool(re.compile(ELLIPSIS).match(match.string, match.end("value")))


def _is_made_up(value: str, *, is_password: bool) -> bool:
    if not is_password_here(value) or re.search(r"[ (\[=:]", value.rstrip("=")):
        return False
    if is_password:
        is_mixed = bool(re.search(r"[A-Za-z]\W?\d|\d[A-Za-z]", value))
        return is_mixed and len(value) >= _SHORTEST_MADE_UP
    return len(value) >= _SHORTEST_BY_LOOKS and looks_random(value)


def _is_credential(cookie: re.Match[str]) -> bool:
    value = cookie["value"]
    if re.search(_SESSION_COOKIE, cookie["name"]):
        return is_password_here(value)
    return len(value) >= _SHORTEST_BY_LOOKS and looks_random(value) and not is_placeholder(value)
