"""What is not text: images, sound, video, files, and what the provider has encrypted."""

from typing import Any

from ctxdu.io import values
from ctxdu.sources.messages.collector import Collector
from ctxdu.sources.messages.places import Place, compact, plain
from ctxdu.tokens.images import image_tokens, pixel_size

_MEDIA_WORDS = ("image", "screenshot", "audio", "video", "file", "document")
_HOLDERS = ("data", "file_data", "url", "image_url", "source", "file", "input_audio")
_SEALED_KEYS = ("encrypted_content", "encrypted_index", "signature", "encrypted_stdout")


def is_media(block: Any) -> bool:
    kind = values.text(values.table(block).get("type"))
    return any(word in kind for word in _MEDIA_WORDS) and "text" not in block


def read_media(found: Collector, block: dict[str, Any], unit: Place) -> None:
    name = str(block.get("type"))
    pixels = pixel_size(_payload(block))
    size = image_tokens(pixels, found.tokenizer.name)
    found.add(
        "media", f"[{name}]", unit, name=name, size=size, basis="estimated", is_unsized=not pixels
    )


def _payload(block: Any) -> str | None:
    for key in _HOLDERS:
        value = values.table(plain(block)).get(key)
        if payload := (value if isinstance(value, str) else value and _payload(value)):
            return payload
    return None


def read_sealed(found: Collector, name: str, value: Any, unit: Place, **more: Any) -> None:
    """Counts what can be read of a value of the provider's own."""
    hidden: list[str] = []
    text = compact(_readable(value, hidden))
    found.opaque(name, text, unit, is_unsized=bool(hidden), **more)


def _readable(value: Any, hidden: list[str]) -> Any:
    value = plain(value)
    if isinstance(value, list):
        return [_readable(child, hidden) for child in value]
    if not isinstance(value, dict):
        return value
    hidden += [key for key in _SEALED_KEYS if value.get(key)]
    return {k: _readable(v, hidden) for k, v in value.items() if k not in _SEALED_KEYS}
