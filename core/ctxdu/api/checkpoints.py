"""Remembers recent cuts and results, so that a long history is not replayed on every call.

This is only a cache. A checkpoint holds a record of all that led to it, and is used only for an
equal history, so a result is the same with it or without. The record shares the history's
strings, which makes comparing far quicker than hashing.
"""

import copy
import threading
from collections import deque
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from ctxdu.api.cuts import Cut

# Chosen: enough for 64 agents in one process, each with two cuts and a result.
_MOST_REMEMBERED = 3 * 64
_UNCHANGING = str | bytes | int | float | None


@dataclass(frozen=True, kw_only=True)
class Sizes:
    """Those of a result, from which the next call can count on."""

    tokens: int
    fixed: int
    unsized: tuple[str, ...]


@dataclass(frozen=True, kw_only=True, eq=False)
class Checkpoint:
    """The state just after a cut or, if it has `sizes`, at the end of a call that ended in none."""

    settings: object = None
    covered: list[Any] = field(default_factory=list)
    """A record of the history up to there."""
    pins: list[bool] = field(default_factory=list)
    kept: tuple[Any, ...] = ()
    """For each message that is left, its index in the history, or its edited form."""
    given_tokens: int = 0
    """The uncut size of the messages that it covers."""
    cuts: Mapping[str, Cut] = field(default_factory=dict)
    last_cuts: tuple[Cut, ...] = ()
    sizes: Sizes | None = None

    @property
    def position(self) -> int:
        return len(self.covered)

    def leads_to(self, history: list[Any], pins: list[bool], settings: object) -> bool:
        return (
            self.settings == settings
            and self.covered == history[: self.position]
            and self.pins == pins[: self.position]
        )


_remembered: deque[Checkpoint] = deque(maxlen=_MOST_REMEMBERED)
_lock = threading.Lock()


def forget() -> None:
    with _lock:
        _remembered.clear()


def remember(checkpoint: Checkpoint, instead_of: Checkpoint | None = None) -> None:
    """The one that has gone unused for longest makes way."""
    with _lock:
        for old in (checkpoint, instead_of):
            if old and old in _remembered:
                _remembered.remove(old)
        _remembered.append(checkpoint)


def furthest_first() -> list[Checkpoint]:
    with _lock:
        return sorted(_remembered, key=lambda checkpoint: -checkpoint.position)


def record_of(value: Any) -> Any:
    """Equal to `value` as it is now, whatever its owner does to it later."""
    if isinstance(value, _UNCHANGING):
        return value
    if isinstance(value, dict):
        return {key: record_of(child) for key, child in value.items()}
    if isinstance(value, list):
        return [record_of(child) for child in value]
    if isinstance(value, tuple):
        return tuple(map(record_of, value))
    return _RecordedObject(_dumped(value))


@dataclass(frozen=True, eq=False)
class _RecordedObject:
    """An SDK's object may be neither copyable nor comparable."""

    dumped: object

    def __eq__(self, other: object) -> bool:
        return self.dumped == _dumped(other)


def _dumped(value: Any) -> object:
    """Some SDK objects leave fields out of their repr."""
    return value.model_dump() if hasattr(value, "model_dump") else repr(value)


# Edited messages are copied in and out, because the caller is free to change what it is given.


def stored(messages: Sequence[Any], history: Sequence[Any]) -> tuple[Any, ...]:
    indexes = {id(message): n for n, message in enumerate(history)}
    return tuple(
        indexes[id(message)] if id(message) in indexes else _copied(message) for message in messages
    )


def restored(checkpoint: Checkpoint, history: Sequence[Any]) -> list[Any]:
    return [
        history[entry] if isinstance(entry, int) else _copied(entry) for entry in checkpoint.kept
    ]


def _copied(value: Any) -> Any:
    """`deepcopy` takes several times as long over plain data."""
    if type(value) is dict:
        return {key: _copied(child) for key, child in value.items()}
    if type(value) is list:
        return [_copied(child) for child in value]
    return value if isinstance(value, _UNCHANGING) else copy.deepcopy(value)
