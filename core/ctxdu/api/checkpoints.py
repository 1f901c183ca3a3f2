"""Remembers recent cuts, so that a long history is not replayed from its start on every call.

This is only a cache. A checkpoint is found by a digest of all that led to it, so a result is the
same with it or without.
"""

import copy
import json
import threading
from collections import OrderedDict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from hashlib import blake2b
from typing import Any

from ctxdu.api.cuts import Cut

# Chosen: enough for many agents in one process. Each holds only the messages that were edited.
_MOST_REMEMBERED = 64


@dataclass(frozen=True, kw_only=True)
class Checkpoint:
    """The state just after a cut."""

    position: int = 0
    """How many messages of the history it covers."""
    kept: tuple[Any, ...] = ()
    """For each message that is left, its index in the history, or its edited form."""
    given_tokens: int = 0
    """The uncut size of the messages that it covers."""
    cuts: Mapping[str, Cut] = field(default_factory=dict)
    last_cuts: tuple[Cut, ...] = ()


_remembered: OrderedDict[bytes, Checkpoint] = OrderedDict()
_lock = threading.Lock()


def forget() -> None:
    with _lock:
        _remembered.clear()


class Checkpoints:
    """Those of one history."""

    def __init__(self, history: Sequence[Any], pins: Sequence[bool], settings: object) -> None:
        self._history = history
        digest = blake2b(_bytes_of(settings), digest_size=16)
        self._keys = [digest.digest()]
        for index, message in enumerate(history):
            digest.update(_bytes_of((message, bool(pins) and pins[index])))
            self._keys.append(digest.digest())

    def latest_first(self) -> Iterator[Checkpoint]:
        for key in reversed(self._keys):
            with _lock:
                if checkpoint := _remembered.get(key):
                    _remembered.move_to_end(key)
            if checkpoint:
                yield checkpoint

    def remember(self, checkpoint: Checkpoint) -> None:
        with _lock:
            _remembered[self._keys[checkpoint.position]] = checkpoint
            if len(_remembered) > _MOST_REMEMBERED:
                _remembered.popitem(last=False)

    # Edited messages are copied in and out, because the caller is free to change what it is given.

    def stored(self, messages: Sequence[Any], position: int) -> tuple[Any, ...]:
        indexes = {id(message): n for n, message in enumerate(self._history[:position])}
        return tuple(
            indexes[id(message)] if id(message) in indexes else copy.deepcopy(message)
            for message in messages
        )

    def restored(self, checkpoint: Checkpoint) -> list[Any]:
        return [
            self._history[entry] if isinstance(entry, int) else copy.deepcopy(entry)
            for entry in checkpoint.kept
        ]


def _bytes_of(value: object) -> bytes:
    return json.dumps(value, default=_dumped, skipkeys=True).encode()


def _dumped(value: Any) -> Any:
    """Some SDK objects leave fields out of their repr."""
    return value.model_dump() if hasattr(value, "model_dump") else repr(value)
