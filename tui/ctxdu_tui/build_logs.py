"""Keeps a name from giving orders to a CI service, which reads its commands from the log."""

import re

# GitHub Actions obeys "::" after any indent, and "##[" anywhere. Azure obeys "##vso[" anywhere.
_COMMAND = re.compile(r"^[^\S\n]*:(?=:)|##(?=\[|vso\[)", re.MULTILINE | re.IGNORECASE)


def inert(text: str) -> str:
    """One character of each command becomes an escape, which JSON and TOML read as the same."""
    return _COMMAND.sub(lambda match: f"{match[0][:-1]}\\u{ord(match[0][-1]):04x}", text)
