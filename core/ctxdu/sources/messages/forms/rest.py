"""The text that a form's reader passes over. Providers keep adding kinds of item and block."""

from collections.abc import Iterator
from typing import Any

from ctxdu.sources.messages.collector import Collector
from ctxdu.sources.messages.forms import media
from ctxdu.sources.messages.places import Place, plain

# What providers and frameworks record about a part. The model does not read it.
_BOOKKEEPING = frozenset(
    (
        *("type", "kind", "part_kind", "tool_kind", "role", "name", "tool_name", "status"),
        *("id", "call_id", "tool_call_id", "tool_use_id", "approval_request_id", "index"),
        *("cache_control", "caller", "created_by", "fingerprint", "timestamp", "metadata"),
        *("provider_name", "provider_data", "provider_details", "extras", "annotations"),
    )
)


def read_rest(found: Collector, fields: dict[str, Any], unit: Place, *read: str) -> None:
    """Counts the fields that hold text, other than those that were `read`."""
    rest = {
        key: value
        for key, value in fields.items()
        if key not in _BOOKKEEPING and key not in read and any(_texts(value))
    }
    if rest:
        media.read_sealed(found, ", ".join(map(str, rest)), rest, unit, id_word="rest")


def read_media_and_words(found: Collector, block: dict[str, Any], unit: Place) -> None:
    """A file may have a title or a transcript, and a block may only be named like a file."""
    media.read_media(found, block, unit)
    # Encoded bytes, addresses and names of types are all ASCII, without a space.
    words = [text for text in _texts(block) if " " in text or not text.isascii()]
    if words:
        found.opaque("text with a file", "\n".join(words), unit, id_word="rest")


def _texts(value: Any) -> Iterator[str]:
    value = plain(value)
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _texts(child)
