"""One thing that a model sees in a request, its place there, and copies that differ at a few."""

import json
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, Literal, NamedTuple

from ctxdu.clients.tools import ToolUse
from ctxdu.io.numbers import holds_a_spelled_number, laid_out_json
from ctxdu.model.context import Basis
from ctxdu.model.text import one_line

Place = tuple[str | int, ...]
"""The keys and indexes that lead from the body to a value."""

REMOVED = object()
_PLAIN_TYPES = (dict, list, str, type(None))


PieceKind = Literal["text", "call", "result", "tool", "thinking", "media", "opaque"]
Speaker = Literal["system", "user", "assistant", "tool"]
_LABEL_WIDTH = 60


def plain(value: Any) -> Any:
    """An SDK's object as the map that it would send. Anything else stays as it is."""
    if isinstance(value, _PLAIN_TYPES):
        return value
    if isinstance(value, tuple):
        return list(value)
    if not hasattr(value, "model_dump"):
        return value
    try:
        # Providers reject some of the nulls that their own SDKs fill in.
        return value.model_dump(exclude_none=True)
    except TypeError:
        return value.model_dump()


def _encodable(value: Any) -> Any:
    return plain(value) if hasattr(value, "model_dump") else str(value)


_encode = json.JSONEncoder(ensure_ascii=False, separators=(",", ":"), default=_encodable).encode


def compact(value: Any) -> str:
    return laid_out_json(value, indent=None) if holds_a_spelled_number(value) else _encode(value)


def value_at(body: Any, place: Place) -> Any:
    for key in place:
        body = plain(body)[key]
    return plain(body)


def spell(place: Place) -> str:
    steps = (f"[{key}]" if isinstance(key, int) else f".{key}" for key in place)
    return "".join(steps).removeprefix(".")


def changed(value: Any, changes: Mapping[Place, Any]) -> Any:
    """`value` with new values, or REMOVED, at some places. The rest is shared, not copied."""
    if () in changes:
        return changes[()]
    if not changes:
        return value
    by_key: dict[str | int, dict[Place, Any]] = defaultdict(dict)
    for place, new in changes.items():
        by_key[place[0]][place[1:]] = new
    value = plain(value)
    children = dict(enumerate(value)) if isinstance(value, list) else dict(value)
    for key, inner in by_key.items():
        children[key] = changed(children.get(key), inner)
    kept = {key: child for key, child in children.items() if child is not REMOVED}
    return list(kept.values()) if isinstance(value, list) else kept


class Piece(NamedTuple):
    """A tuple, because a long history has thousands and is read before every call."""

    id: str
    component: str
    kind: PieceKind
    role: Speaker
    text: str
    """Never empty. A call's arguments are JSON. What is not text is named in brackets."""
    message: int | None
    """Its message's index in the list. None for what stands outside the list."""
    unit: Place
    """What is removed to drop it, if the rest of its message stays."""
    slot: Place = ()
    """Where its value is, if that may be replaced."""
    copies: tuple[Place, ...] = ()
    """Where a framework repeats that value. It is sent once."""
    is_structured: bool = False
    """Its value is a map or a list, which `text` spells in JSON."""
    size: int | None = None
    """None if it is the count of `text`."""
    basis: Basis | None = None
    name: str = ""
    """A tool's name, or the word for what is not text."""
    call_id: str | None = None
    tool_use: ToolUse | None = None
    failed: bool = False
    is_signed: bool = False
    """Claude's thinking, which the provider checks against its signature."""
    is_unsized: bool = False
    """Its size is a guess or leaves something out: the request does not hold enough to tell."""
    is_deferred: bool = False
    """A tool that costs nothing until a reference loads it."""
    loads: str = ""
    """The deferred tool that it refers to."""
    is_sent: bool = True
    """False for history that a compaction block has replaced."""
    group: str | None = None
    """Pieces of one group are dropped together or not at all."""
    protected: bool = False

    def __hash__(self) -> int:
        return hash(self.id)

    @property
    def can_shorten(self) -> bool:
        return bool(self.slot)

    @property
    def origin(self) -> str:
        return spell(self.unit[:2])

    @property
    def label(self) -> str:
        if self.kind == "tool":
            return self.name
        if self.kind == "call" and self.tool_use:
            return f"call: {self.tool_use.label}"
        if self.role == "tool":
            return f"result: {self.tool_use.label if self.tool_use else 'unknown call'}"
        what = self.name.replace("_", " ") or one_line(self.text, _LABEL_WIDTH)
        return f"{self.role}: {what}"
