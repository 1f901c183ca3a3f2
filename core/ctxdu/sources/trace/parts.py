"""How a trace stores each message once, however many calls send it.

A part is one entry of a list or map, or any other value whole. The first line that needs a part
holds it under a number. Lines then refer to runs of numbers, so a history that only grows costs
one run a call.
"""

import json
from collections.abc import Iterable, Mapping
from hashlib import blake2b
from typing import Any

VERSION_KEY = "ctxdu_trace"
"""The first key of every line."""
VERSION = 2
"""Version 1 was a single context file, which each call overwrote."""


def encoded(value: Any) -> bytes:
    text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
    return text.encode(errors="backslashreplace")  # A lone surrogate becomes its JSON escape.


class PartNumbers:
    """The number of each part that a trace holds, by a hash of its content."""

    def __init__(self) -> None:
        self._by_hash: dict[bytes, int] = {}
        self._next = 0

    def learn(self, parts: Mapping[str, Any]) -> None:
        """Takes in the parts of a line that is already in the file."""
        for name, part in parts.items():
            number = int(name)
            if number < self._next:
                # Two traces were joined, and from here the numbers are those of the second.
                self._by_hash.clear()
            self._by_hash[_hash(part)] = number
            self._next = number + 1

    def pack(self, values: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
        """A reference for each value, and the parts that are new."""
        new: dict[str, Any] = {}
        references: dict[str, Any] = {}
        for key, value in values.items():
            if isinstance(value, list):
                references[key] = {"list": _runs(self._number(part, new) for part in value)}
            elif isinstance(value, dict):
                references[key] = {"map": _runs(self._number(part, new) for part in value.items())}
            else:
                references[key] = {"value": self._number(value, new)}
        return references, new

    def _number(self, part: Any, new: dict[str, Any]) -> int:
        key = _hash(part)
        if key not in self._by_hash:
            self._by_hash[key] = self._next
            new[str(self._next)] = part
            self._next += 1
        return self._by_hash[key]


def unpacked(reference: Mapping[str, Any], parts: Mapping[int, Any]) -> Any:
    """The value that `pack` made this reference for. Raises KeyError if a part is missing."""
    if "value" in reference:
        return parts[reference["value"]]
    if "map" in reference:
        return dict(_entries(reference["map"], parts))
    return _entries(reference["list"], parts)


def _entries(runs: Iterable[list[int]], parts: Mapping[int, Any]) -> list[Any]:
    return [parts[number] for first, last in runs for number in range(first, last + 1)]


def _runs(numbers: Iterable[int]) -> list[list[int]]:
    """1, 2, 3, 7 becomes [1, 3], [7, 7]."""
    runs: list[list[int]] = []
    for number in numbers:
        if runs and runs[-1][1] == number - 1:
            runs[-1][1] = number
        else:
            runs.append([number, number])
    return runs


def _hash(part: Any) -> bytes:
    return blake2b(encoded(part), digest_size=16).digest()
