"""Masks keys, tokens and private keys of well-known shapes."""

import re

MASK = "<redacted>"

# Each is the prefixes that give a secret away, and the shape of the rest.
_SHAPES = (
    ("sk-", r"(?=[\w-]{0,80}[\dA-Z])[\w-]{20,}"),
    ("sk_live_ sk_test_ rk_live_ rk_test_", r"\w{16,}"),
    ("ghp_ gho_ ghu_ ghs_ ghr_", r"\w{30,}"),
    ("github_pat_ glpat- ya29. GOCSPX-", r"[\w-]{20,}"),
    ("AKIA ASIA", r"[A-Z0-9]{16}\b"),
    ("AIza", r"[\w-]{35,}"),
    ("xoxa- xoxb- xoxe- xoxp- xoxr- xoxs- xapp-", r"[\w-]{10,}"),
    ("hf_ npm_ gsk_ whsec_ shpat_ dop_v1_", r"[A-Za-z0-9]{30,}"),
    ("pypi-Ag xai-", r"(?=[\w-]{0,80}\d)[\w-]{40,}"),
    ("SG.", r"[\w-]{20,}\.[\w-]{20,}"),
    ("eyJ", r"[\w-]{8,2000}\.[\w-]{8,}\.[\w-]{8,}"),
)
# A label may have been cut in the middle of a key, so its start and an ellipsis match too.
_CUT_SHORT = r"(?=[\w-]{0,80}[\dA-Z])[\w.-]{8,200}(?=…)"
# The body of a key, in a file, in JSON, or with line numbers before it.
_KEY_LINES = (
    r"(?:(?:\s|\\[nrt])+(?:\d+(?:→|\t|\\t))?(?:[A-Za-z0-9+/=]{16,}|[\w+/]*=+|[\w-]+: [\w,-]+))*+"
)
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----"
    rf"(?:[^\"]{{1,12000}}?-----END [A-Z ]+-----|{_KEY_LINES})"
)
_NAMES = ("Bearer ", "Authorization: Basic ", "hooks.slack.com/services/")
_VALUE = r"(?=[\w.+/-]{0,80}\d)[\w.+/=-]{20,}"
_AWS_NAMES = ("aws_secret_access_key", "AWS_SECRET_ACCESS_KEY")
# Each pattern runs only on text that holds its telltale, which is far quicker to look for.
_PATTERNS = (
    ("PRIVATE KEY", _PRIVATE_KEY),
    *(
        (one, f"{re.escape(one)}(?:{rest}|{_CUT_SHORT})")
        for prefixes, rest in _SHAPES
        for one in prefixes.split()
    ),
    *((name, f"(?P<name>{re.escape(name)}){_VALUE}") for name in _NAMES),
    *((name, rf"(?P<name>{name}\\?[\"']? ?[=:] ?\\?[\"']?){_VALUE}") for name in _AWS_NAMES),
    ("://", r"(?P<user>://[\w.%-]{0,64}:)(?![$<{]|pass)[^\s/@\"'\\]{6,200}(?=@)"),
)


def masked(text: str) -> str:
    for telltale, pattern in _PATTERNS:
        if telltale in text:
            text = re.sub(pattern, _mask, text, flags=re.A)
    return text


def _mask(match: re.Match[str]) -> str:
    if match.lastgroup:
        return match[match.lastgroup] + MASK
    before = match.string[max(0, match.start() - 2) : match.start()]
    is_inside_a_word = before[-1:].isalnum() and before not in ("\\n", "\\t")
    return match[0] if is_inside_a_word and not match[0].startswith("-") else MASK
