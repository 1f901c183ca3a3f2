"""Masks keys, tokens and private keys of well-known shapes."""

import re
from functools import cache

MASK = "<redacted>"

# Each is a telltale prefix and the shape of the rest.
_SHAPES = (
    ("sk-", r"(?=[\w-]{0,80}[\dA-Z])[\w-]{20,}"),
    ("[sr]k_(?:live|test)_", r"\w{16,}"),
    ("gh[pousr]_", r"\w{30,}"),
    ("github_pat_", r"\w{22,}"),
    ("glpat-", r"[\w-]{20,}"),
    ("(?:AKIA|ASIA)", r"[A-Z0-9]{16}\b"),
    ("AIza", r"[\w-]{35,}"),
    ("(?:ya29\\.|GOCSPX-)", r"[\w-]{20,}"),
    ("(?:xox[abeprs]|xapp)-", r"[\w-]{10,}"),
    ("(?:hf|npm|gsk|whsec|shpat|dop_v1)_", r"[A-Za-z0-9]{30,}"),
    ("(?:pypi-Ag|xai-)", r"(?=[\w-]{0,80}\d)[\w-]{40,}"),
    ("SG\\.", r"[\w-]{20,}\.[\w-]{20,}"),
    ("eyJ", r"[\w-]{8,2000}\.[\w-]{8,}\.[\w-]{8,}"),
)
# The body of a key, in a file, in JSON, or with line numbers before it.
_KEY_LINES = (
    r"(?:(?:\s|\\[nrt])+(?:\d+(?:→|\t|\\t))?(?:[A-Za-z0-9+/=]{16,}|[\w+/]*=+|[\w-]+: [\w,-]+))*+"
)
_PRIVATE_KEY = (
    r"-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----"
    rf"(?:[^\"]{{1,12000}}?-----END [A-Z ]+-----|{_KEY_LINES})"
)
_AFTER_A_NAME = (
    r"(?P<name>Bearer |Authorization: Basic |hooks\.slack\.com/services/|"
    r"(?:aws_secret_access_key|AWS_SECRET_ACCESS_KEY)\\?[\"']? ?[=:] ?\\?[\"']?)"
    r"(?=[\w.+/-]*\d)[\w.+/=-]{20,}"
)
_IN_A_URL = r"(?P<user>://[\w.%-]{0,64}:)(?![$<{]|pass)[^\s/@\"'\\]{6,200}(?=@)"


@cache
def _patterns() -> tuple[re.Pattern[str], ...]:
    # Each starts on its literal, which the engine finds far faster than a choice among them.
    # A label may have been cut in the middle of a key, so its start and an ellipsis match too.
    shapes = (
        rf"{prefix}(?:{rest}|(?=[\w-]{{0,80}}[\dA-Z])[\w.-]{{8,200}}(?=…))"
        for prefix, rest in _SHAPES
    )
    return tuple(re.compile(p, re.A) for p in (_PRIVATE_KEY, *shapes, _AFTER_A_NAME, _IN_A_URL))


def masked(text: str) -> str:
    for pattern in _patterns():
        text = pattern.sub(_mask, text)
    return text


def _mask(match: re.Match[str]) -> str:
    if match.lastgroup:
        return match[match.lastgroup] + MASK
    before = match.string[max(0, match.start() - 2) : match.start()]
    is_inside_a_word = before[-1:].isalnum() and before not in ("\\n", "\\t")
    return match[0] if is_inside_a_word and not match[0].startswith("-") else MASK
