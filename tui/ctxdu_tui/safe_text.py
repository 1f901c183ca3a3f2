"""The only way from a user's text to a terminal. It shows no secret, and cannot act as a command.

Text comes here before it is split, wrapped or clipped, since half a secret is hard to know.
"""

import re

from ctxdu.outputs.masking import outgoing

_UNSAFE = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]",
)
_CONTROL_PICTURES = 0x2400
# GitHub Actions obeys "::" after any indent, and "##[" anywhere. Azure obeys "##vso[" anywhere.
_CI_COMMAND = re.compile(r"^[^\S\n]*:(?=:)|##(?=\[|vso\[)", re.MULTILINE | re.IGNORECASE)


def safe(text: str) -> str:
    """Secrets are masked, and control characters become symbols. Tabs and newlines stay."""
    return _UNSAFE.sub(_symbol, outgoing(text))


def safe_line(text: str) -> str:
    return safe(text).replace("\n", " ").replace("\t", " ")


def inert(text: str) -> str:
    """Keeps a name from giving orders to a CI service, which reads its commands from the log.

    One character of each command becomes an escape, which JSON and TOML read as the same.
    """
    return _CI_COMMAND.sub(lambda match: f"{match[0][:-1]}\\u{ord(match[0][-1]):04x}", text)


def _symbol(match: re.Match[str]) -> str:
    code = ord(match[0])
    return chr(_CONTROL_PICTURES + code) if code < 0x20 else "\ufffd"
