"""Keeps what a server was given out of what is saved or shown."""

import json
import os
import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Any
from urllib.parse import quote

from ctxdu.inspection.probe.target import ProbeTarget
from ctxdu.io.secrets import MASK, masked

_SECRET_NAME = re.compile(r"key|token|secret|passw|pass$|credential|auth|(?:^|_)pat$", re.I)
_URL_PASSWORD = re.compile(r"://[^/:@\s]*:([^/@\s]+)@")
_PLAIN_WORD = re.compile(r"[a-z]+|--?[a-z-]+")
# Both are chosen: shorter values, such as "1" or "debug", occur in descriptions by chance.
_SHORTEST_NAMED_SECRET = 4
_SHORTEST_VALUE = 8


def own_secrets() -> dict[str, str]:
    """The user's variables that look secret, by their name or their value."""
    return {
        name: value
        for name, value in os.environ.items()
        if len(value) >= _SHORTEST_VALUE and (_SECRET_NAME.search(name) or masked(value) != value)
    }


def echoed_secrets(target: ProbeTarget, *, for_error: bool = False) -> list[str]:
    """All that must be masked if the server repeats it, the longest first.

    An error follows the command on the screen, so it may repeat the ordinary arguments.
    """
    secrets = set(own_secrets().values())
    for name, value in _given_values(target, for_error):
        shortest = _SHORTEST_NAMED_SECRET if _SECRET_NAME.search(name) else _SHORTEST_VALUE
        if len(value) >= shortest:
            secrets.add(value)
        passwords = _URL_PASSWORD.findall(value)
        secrets.update(one for one in passwords if len(one) >= _SHORTEST_NAMED_SECRET)
    escaped = {json.dumps(secret)[1:-1] for secret in secrets}
    in_urls = {quote(secret, safe="", errors="replace") for secret in secrets}
    return sorted(secrets | escaped | in_urls, key=len, reverse=True)


def _given_values(target: ProbeTarget, for_error: bool) -> Iterator[tuple[str, str]]:
    """Each value that the settings pass to the server, with the name of its variable or flag."""
    yield from target.environment.items()
    for before, word in pairwise(target.words):
        flag = before if before.startswith("-") and not word.startswith("-") else ""
        if for_error and word in target.spelled and not _looks_secret(flag, word):
            continue
        if _SECRET_NAME.search(flag) or not _PLAIN_WORD.fullmatch(word):
            yield flag, word
        name, _, value = word.partition("=")
        yield name, value
    # A variable may be only a part of a word.
    for name in re.findall(r"(?:\$\{?|\{env:)(\w+)", " ".join(target.spelled)):
        yield name, os.environ.get(name, "")


def _looks_secret(flag: str, word: str) -> bool:
    """By its flag, by a name within it as in `key=value` or `Header: value`, or by its shape."""
    names = [flag, *re.split("[=:]", word)[:-1]]
    if any(map(_SECRET_NAME.search, names)) or _URL_PASSWORD.search(word):
        return True
    return masked(word) != word


def without_secrets(value: Any, secrets: list[str]) -> Any:
    if isinstance(value, list):
        return [without_secrets(child, secrets) for child in value]
    if isinstance(value, dict):
        return {
            without_secrets(key, secrets): without_secrets(child, secrets)
            for key, child in value.items()
        }
    if not isinstance(value, str):
        return value
    for secret in secrets:
        value = value.replace(secret, MASK)
    return masked(value)
