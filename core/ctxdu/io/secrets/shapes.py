"""Keys and tokens whose shape gives them away."""

import re
from collections.abc import Iterator

from ctxdu.io.secrets.syntax import ELLIPSIS, Span, starts_a_word
from ctxdu.io.secrets.telltales import may_hold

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
