"""What is not plain text: media, what the provider has encrypted, and fields that are new."""

import re
from collections.abc import Iterator
from typing import Any

from ctxdu.io import values
from ctxdu.sources.messages.collector import Collector
from ctxdu.sources.messages.piece import Place, compact, plain
from ctxdu.tokens.media import decoded, image_tokens, media_tokens, pixel_size

_MEDIA_KIND = re.compile(r"image|screenshot|audio|video|file|document|blob|uri|binary|media")
# Where each provider and framework puts the bytes, or the address of the bytes.
_HOLDERS = (
    *("data", "base64", "content", "source", "file", "file_data", "input_audio"),
    *("image_url", "video_url", "audio_url", "url", "uri", "file_url", "file_id"),
)
_TYPE_KEYS = ("type", "kind", "modality", "media_type", "mime_type", "mimeType")
_SEALED_KEYS = ("encrypted_content", "encrypted_index", "encrypted_stdout", "signature")
# No text has a run of this many characters without a space or a full stop.
_ENCODED = re.compile(r"data:[\w/+.-]+;base64,|[\w+/=-]{1000}")
_DATA_URL_TYPE = re.compile(r"data:([\w/+.-]+)")


# What providers and frameworks record about a part. The model does not read it.
_BOOKKEEPING = frozenset(
    (
        *("type", "kind", "part_kind", "tool_kind", "role", "name", "tool_name", "status"),
        *("id", "call_id", "tool_call_id", "tool_use_id", "approval_request_id", "index"),
        *("cache_control", "caller", "created_by", "fingerprint", "timestamp", "metadata"),
        *("provider_name", "provider_data", "provider_details", "extras", "annotations"),
    )
)


def is_media(block: Any) -> bool:
    if not isinstance(block, dict):
        return False
    kind = values.text(block.get("type") or block.get("kind"))
    return bool(_MEDIA_KIND.search(kind)) and any(key in block for key in _HOLDERS)


def read_media(found: Collector, block: dict[str, Any], unit: Place) -> None:
    payload, types = _contents(block)
    name = types[0] if types else "file"
    described = " ".join(types)
    pixels = pixel_size(payload)
    if pixels or "image" in described or "screenshot" in described:
        size = image_tokens(pixels, found.tokenizer.name)
        is_unsized = not pixels
    elif "text/" in described and (words := decoded(payload).decode(errors="replace")):
        found.opaque(name, words, unit)
        return
    else:
        tokens = media_tokens(decoded(payload), is_video="video" in described, model=found.model)
        size = tokens or 0
        is_unsized = tokens is None
    text = f"[{name}]"
    found.add("media", text, unit, name=name, size=size, basis="estimated", is_unsized=is_unsized)


def _contents(block: dict[str, Any]) -> tuple[str | bytes, list[str]]:
    """The bytes or their address, and every word on the way that says what they are."""
    types = [block[key] for key in _TYPE_KEYS if values.text(block.get(key))]
    held = next((plain(block[key]) for key in _HOLDERS if block.get(key)), "")
    if isinstance(held, dict):
        payload, inner_types = _contents(held)
        return payload, types + inner_types
    if isinstance(held, str) and (match := _DATA_URL_TYPE.match(held)):
        types.append(match[1])
    return (held if isinstance(held, str | bytes) else ""), types


def read_sealed(found: Collector, name: str, value: Any, unit: Place, **more: Any) -> None:
    """Counts what can be read of a value of the provider's own."""
    hidden: list[Any] = []
    text = compact(_readable(value, hidden))
    found.opaque(name, text, unit, is_unsized=bool(hidden), **more)


def _readable(value: Any, hidden: list[Any]) -> Any:
    """`value` without what is encrypted or encoded, which is added to `hidden`."""
    value = plain(value)
    if isinstance(value, list):
        return [_readable(child, hidden) for child in value]
    if isinstance(value, dict):
        hidden += [value[key] for key in _SEALED_KEYS if value.get(key)]
        return {k: _readable(v, hidden) for k, v in value.items() if k not in _SEALED_KEYS}
    if isinstance(value, bytes) or (isinstance(value, str) and _ENCODED.match(value)):
        hidden.append(value)
        return ""
    return value


def read_rest(found: Collector, fields: dict[str, Any], unit: Place, *read: str) -> None:
    """Counts the fields that hold text, other than those that were `read`."""
    rest = {
        key: value
        for key, value in fields.items()
        if key not in _BOOKKEEPING and key not in read and any(_texts(value))
    }
    if rest:
        read_sealed(found, ", ".join(map(str, rest)), rest, unit, id_word="rest")


def read_media_and_words(found: Collector, block: dict[str, Any], unit: Place) -> None:
    """A file may have a title or a transcript, and a block may only be named like a file."""
    read_media(found, block, unit)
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
