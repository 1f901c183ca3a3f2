"""What is known of the part of every prompt that a log does not show as messages."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from ctxdu.clients.events import Record
from ctxdu.io.values import spelled, text


class FixedPiece(NamedTuple):
    """One piece of the fixed part, known by its text or by a size that the client stated."""

    name: str
    """Its item's id is made from this."""
    label: str
    evidence: str
    """How it is known, in words for the user."""
    remedy: str
    text: str = ""
    tokens: int | None = None
    server: str = ""
    path: Path | None = None


class FixedPartEvidence(NamedTuple):
    rest_label: str
    """An honest name for what the pieces leave."""
    rest_remedy: str
    pieces: tuple[FixedPiece, ...] = ()
    hides_startup_files: bool = False
    """The client sends instruction files, and neither its log nor the pieces show them."""


def sent_schemas(tools: Iterable[Record]) -> Iterator[tuple[str, str]]:
    """Each tool's name and definition. A deferred one is not sent until it is searched for."""
    for tool in tools:
        is_deferred = tool.get("defer_loading") or tool.get("deferLoading")
        if text(tool.get("name")) and not is_deferred:
            yield text(tool["name"]), spelled(tool)
