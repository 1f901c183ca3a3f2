"""Values that only their name gives away: in settings, headers, commands and code."""

import re
from collections.abc import Iterator

from ctxdu.io.secrets.judging import Setting, is_secret, looks_random
from ctxdu.io.secrets.syntax import (
    COLOUR,
    ELLIPSIS,
    ESCAPED_CHARACTER,
    QUOTE,
    Span,
    is_placeholder,
    lower_case,
    starts_a_word,
)

# How the name of a secret ends: a telltale in lower case, and what may follow it.
_ENDINGS = (
    ("pass", "(?:word|wd|phrase)?"),
    ("pwd", ""),
    ("secret", "(?:_key_base)?"),
    ("token", ""),
    ("key", ""),
    ("credential", "s?"),
    ("auth", "(?:orization)?"),
)
_GAP = rf"(?:[ \t]|\\{{1,4}}t|{COLOUR.lower()}){{0,80}}+"
_TYPE = r"(?:: ?&?(?:str|string) ?(?==))?"
_SIGN = rf"{QUOTE}?\]?{_TYPE}{_GAP}(?P<sign>:=|=>|=(?!=)|:(?!:)|(?<=[a-z] )(?![=:-])){_GAP}"
_END_OF_LINE = r" {0,80}(?:[\r\n␍#]|\\{1,4}[rn]|\\{0,3}\"|\Z)"
# What stands in quotes cannot start as JSON goes on after a string: that quote was a closing one.
_VALUE = (
    rf"\"(?![\s,:\]}}])(?P<double>(?:(?!{ELLIPSIS})(?:[^\"\\\n]|\\[^n\n])){{1,4000}}+)"
    rf"(?=\"|{ELLIPSIS})"
    rf"|\\{{1,7}}\"(?![\s,:\]}}])(?P<escaped>(?:[^\"\\\n…]|{ESCAPED_CHARACTER}){{1,4000}}+)"
    rf"(?=\\+\"|{ELLIPSIS})"
    rf"|'(?![\s,:\]}}])(?P<single>(?:[^\"'\\\n…]|{ESCAPED_CHARACTER}){{1,4000}}+)(?='|{ELLIPSIS})"
    rf"|(?P<bare>(?:[^\s\"'`\\…␍␛\x1b&;]|[&;](?![\w ]{{1,30}}=|[\s&\"'\\]|\Z)|{ESCAPED_CHARACTER})"
    r"{1,4000}+)(?!\\[^nrtu\"\\])"
)
_NAME_BEFORE = r"(?:\\[nrt]|\\u[0-9a-f]{4}|\[[\d;]*[mK])?+([\w.-]*+)\Z"
_LINE_START = r"(?:\A|[\n→\"]|\\n|\\u2192|\d\t|\d\\{1,4}t|\d:)(?P<indent>[ \t+-]*)(?:export )?\Z"
# In a label, lines are joined, so a setting ends where the next one starts.
_END_IN_A_LINE = rf" (?:[\w.-]{{1,60}}[:=]|-)|(?: [\w.-]{{0,60}})?{ELLIPSIS}|{_END_OF_LINE}"
_OUTSIDE_CODE = r"[^\s,({](?<!const)(?<!let)(?<!va[lr])(?<!local) \Z"
_LONGEST_LEAD = 60
# Chosen: a harmless value may hold further names, but searching a long one again and again is slow.
_LONGEST_TO_SEARCH = 300
_CREDENTIALS = rf"(?:[\w.~+/=-]|{ESCAPED_CHARACTER})"
_SCHEME = r"(?:bearer|basic|token|bot|apikey)"
_AUTHORIZATION = rf"authorization{_SIGN}{QUOTE}?{_SCHEME} {_GAP}(?P<value>{_CREDENTIALS}++)"
_BEARER = rf"bearer {_GAP}(?P<value>{_CREDENTIALS}++)(?P<cut>{ELLIPSIS})?"
_SHORTEST_BEARER = 16  # Chosen: in prose, a shorter word may follow "bearer".


def named_secrets(text: str) -> Iterator[Span]:
    lower = lower_case(text)
    yield from _header_values(text, lower)
    for telltale, rest in _ENDINGS:
        if telltale not in lower:
            continue
        covered = 0
        for name in re.finditer(f"{telltale}(?P<rest>{rest})(?![a-z_]){_SIGN}", lower):
            if name.start() < covered or (found := _setting_after(name, text)) is None:
                continue
            setting, span = found
            if is_secret(setting):
                covered = span[1]
                yield span
            elif len(setting.value) > _LONGEST_TO_SEARCH:
                covered = span[1]


def _header_values(text: str, lower: str) -> Iterator[Span]:
    if "authorization" in lower:
        for match in re.finditer(_AUTHORIZATION, lower, re.A):
            value = text[match.start("value") : match.end("value")]
            is_words = re.fullmatch(r"[A-Z_]+|[A-Za-z][a-z_.-]*", value) and len(value) < 20
            if match["sign"] and not is_words and not is_placeholder(value):
                yield match.span("value")
    if "bearer " in lower:
        for match in re.finditer(_BEARER, lower, re.A):
            value = text[match.start("value") : match.end("value")]
            is_long = len(value) >= _SHORTEST_BEARER or match["cut"]
            is_token = is_long and looks_random(value) and not is_placeholder(value)
            if is_token and starts_a_word(text, match.start()):
                yield match.span("value")


def _setting_after(ending: re.Match[str], text: str) -> tuple[Setting, Span] | None:
    name_end = ending.end("rest")
    before = text[max(0, name_end - _LONGEST_LEAD) : name_end]
    if not ending["sign"] and "--" not in before:
        return None  # Only a flag is parted from its value by a mere space.
    value = re.compile(_VALUE).match(text, ending.end())
    name = re.search(_NAME_BEFORE, before, re.A)
    if not (value and value.lastgroup and name):
        return None
    start, end = value.span(value.lastgroup)
    is_quoted = value.lastgroup != "bare"
    if not is_quoted:
        if re.match(QUOTE, text[name_end : name_end + 8]):
            return None  # After a quoted name it is code or a number, and JSON must stay valid.
        end = start + len(value[0].rstrip(",)]}.:"))
    lead = before[: name.start(1)]
    line_start = re.search(_LINE_START, lead)
    setting = Setting(
        name=name[1],
        sign=ending["sign"],
        value=text[start:end],
        is_quoted=is_quoted,
        is_tight=not re.search(r"\s|\\t", text[name_end : ending.end()]),
        is_cut=bool(re.compile(ELLIPSIS).match(text, end)),
        is_in_a_list=lead.endswith(("?", "&", ";")),
        is_indented=bool(line_start and line_start["indent"]),
        is_whole_line=bool(line_start and re.compile(_END_OF_LINE).match(text, end)),
        stands_apart=bool(
            re.search(_OUTSIDE_CODE, lead) and re.compile(_END_IN_A_LINE).match(text, end)
        ),
    )
    return setting, (start, end)
