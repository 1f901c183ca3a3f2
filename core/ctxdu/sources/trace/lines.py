"""The lines of a trace, which store each message once, however many calls send it.

A part is one entry of a list or map, or any other value whole. The first line that needs a part
holds it under a number. Lines then refer to runs of numbers, so a history that only grows costs
one run a call.
"""

import io
import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, BinaryIO

from ctxdu.io.log_lines import lines_of, record_in
from ctxdu.model.facts import RecordedCut
from ctxdu.tokens import TOKENIZER_NAMES

VERSION_KEY = "ctxdu_trace"
"""The first key of every line."""
VERSION = 2
"""Version 1 was a single context file, which each call overwrote."""


_REMEMBERED_BYTES = 256  # A line ends with its time, so this tells one trace from another.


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


class DamagedLineError(Exception):
    pass


@dataclass(frozen=True, kw_only=True)
class RecordedCall:
    function: str
    time: str | None
    budget: int
    tokenizer: str
    tokens: int
    given_tokens: int
    pins: frozenset[str]
    cuts: tuple[RecordedCut, ...]
    sent: list[Any]
    """The messages that were returned, or the lines of the text."""
    given: dict[str, Any]
    """The system prompt and tools, or the keys of a context file."""


def recorded_call(record: Mapping[str, Any], parts: dict[int, Any]) -> RecordedCall:
    """Adds the line's new parts to `parts`, where later lines find them."""
    try:
        parts.update({int(number): part for number, part in record["parts"].items()})
        content = {key: unpacked(reference, parts) for key, reference in record["content"].items()}
        sent = list(content.pop("sent"))
        cuts = tuple(map(_cut, content.pop("cuts")))
        call = RecordedCall(
            function=str(record["function"]),
            time=str(record["time"]),
            budget=int(record["budget"]),
            tokenizer=record["tokenizer"],
            tokens=int(record["tokens"]),
            given_tokens=int(record["given_tokens"]),
            pins=frozenset(map(str, record.get("pins", ()))),
            cuts=cuts,
            sent=sent,
            given=content,
        )
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise DamagedLineError from error
    if call.tokenizer not in TOKENIZER_NAMES:
        raise DamagedLineError
    return call


def _cut(data: Mapping[str, Any]) -> RecordedCut:
    return RecordedCut(
        id=str(data["id"]),
        label=str(data["label"]),
        action=str(data["action"]),
        reason=str(data["reason"]),
        saving=int(data["saving"]),
    )


class TraceBookmark:
    def __init__(self) -> None:
        self._offset = 0
        self._last_bytes = b""

    def holds_in(self, stream: BinaryIO) -> bool:
        """False if the file was emptied or replaced since it was read."""
        stream.seek(self._offset - len(self._last_bytes))
        return stream.read(len(self._last_bytes)) == self._last_bytes

    def new_lines(self, stream: BinaryIO, name: object) -> Iterator[bytes]:
        """A torn last line is left for next time, since its writer may still be at work."""
        stream.seek(self._offset)
        for line in lines_of(stream, name):
            if not line.endswith(b"\n") and record_in(line) is None:
                return
            self._offset += len(line)
            self._last_bytes = (self._last_bytes + line)[-_REMEMBERED_BYTES:]
            yield line

    def skip_to_end(self, stream: BinaryIO) -> None:
        self._offset = stream.seek(0, io.SEEK_END)
        stream.seek(max(0, self._offset - _REMEMBERED_BYTES))
        self._last_bytes = stream.read(_REMEMBERED_BYTES)
