"""Content: a text, or a list of blocks as Anthropic and OpenAI write them."""

from typing import Any

from ctxdu.io import values
from ctxdu.sources.messages.collector import Collector
from ctxdu.sources.messages.forms import media
from ctxdu.sources.messages.forms.media import read_media_and_words, read_rest
from ctxdu.sources.messages.piece import Place, compact, plain

SIGNED_THINKING = ("thinking", "redacted_thinking")
_PLAIN_TEXT = ("text", "input_text", "output_text")


def read_content(found: Collector, content: Any, unit: Place, at: Place) -> None:
    content = plain(content)
    if isinstance(content, str):
        found.text(content, unit, at)
    elif isinstance(content, list):
        for index, block in enumerate(content):
            place = (*at, index)
            read_block(found, plain(block), unit if found.role == "tool" else place, place)
    elif content is not None:
        raise found.error(at, "text or a list", content)


def read_result(found: Collector, content: Any, unit: Place, at: Place) -> None:
    """A result as a provider takes it, where a list is always one of blocks."""
    content = plain(content)
    if media.is_media(content):
        read_media_and_words(found, content, unit)
    elif isinstance(content, list) and content:
        read_content(found, content, unit, at)
    else:
        found.text(content, unit, at)


def read_tool_output(found: Collector, content: Any, unit: Place, at: Place) -> None:
    """A result as a framework keeps it, where a list may also be the tool's own data."""
    content = plain(content)
    if isinstance(content, list) and not any(map(_is_block, content)):
        found.text(content, unit, at)
    else:
        read_result(found, content, unit, at)


def _is_block(value: Any) -> bool:
    block = values.table(plain(value))
    return block.get("type") in ("text", "tool_reference", "search_result") or media.is_media(block)


def read_block(found: Collector, block: Any, unit: Place, at: Place) -> None:
    if not isinstance(block, dict):
        found.text(block, unit, at)
        return
    kind = str(block.get("type", "data"))
    role = found.role
    if kind in SIGNED_THINKING:
        read_thinking(found, block, unit)
    elif isinstance(block.get("text"), str):
        found.text(block["text"], unit, (*at, "text"))
        if kind not in _PLAIN_TEXT:
            read_rest(found, block, unit, "text")
    elif kind == "text" and "content" in block:
        found.text(block["content"], unit, (*at, "content"))
    elif kind == "document" and values.table(block.get("source")).get("type") == "text":
        found.text(block["source"].get("data"), unit, (*at, "source", "data"))
        read_rest(found, block, unit, "source")
    elif kind == "document" and values.table(block.get("source")).get("type") == "content":
        media.read_sealed(found, kind, block["source"].get("content"), unit)
        read_rest(found, block, unit, "source")
    elif kind.endswith("tool_use"):
        # The provider ran its own tools with these very arguments, so they are left alone.
        slot = (*at, "input") if kind == "tool_use" else ()
        found.call(block.get("id"), block.get("name"), block.get("input"), unit, slot)
        if kind != "tool_use":
            read_rest(found, block, unit, "input", "server_name")
    elif kind == "tool_result":
        found.answer(block.get("tool_use_id"), failed=bool(block.get("is_error")))
        read_result(found, block.get("content"), unit, (*at, "content"))
        found.speak_as(role)
    elif kind.endswith("_tool_result"):
        found.answer(block.get("tool_use_id"), failed=bool(block.get("is_error")), role=role)
        media.read_sealed(found, kind, block.get("content"), unit)
        _read_references(found, block.get("content"), unit)
        read_rest(found, block, unit, "content")
        found.speak_as(role)
    elif kind == "tool_reference":
        _read_reference(found, block, unit)
    elif kind == "compaction":
        read_compaction(found, values.text(block.get("content")), unit)
    elif media.is_media(block):
        read_media_and_words(found, block, unit)
    else:
        media.read_sealed(found, kind, block, unit)


def read_compaction(found: Collector, summary: str, unit: Place) -> None:
    if summary:
        found.compacted_at = len(found.pieces)
        found.opaque("compaction", summary, unit, protected=True)
    else:
        found.unsized("compaction", unit, protected=True)


def read_thinking(found: Collector, block: dict[str, Any], unit: Place, id_word: str = "") -> None:
    kind = str(block.get("type", "thinking"))
    add_signed(found, values.text(block.get("thinking")), unit, name=kind, id_word=id_word)


def add_signed(found: Collector, text: str, unit: Place, name: str, id_word: str = "") -> None:
    """Where the text is withheld, the model still sees what the signature holds."""
    found.add(
        "thinking",
        text or f"[{name}]",
        unit,
        id_word,
        name=name,
        size=None if text else 0,
        basis="estimated",
        is_signed=True,
        is_unsized=not text,
    )


def _read_references(found: Collector, content: Any, unit: Place) -> None:
    for reference in values.tables(values.table(plain(content)).get("tool_references")):
        _read_reference(found, reference, unit)


def _read_reference(found: Collector, block: dict[str, Any], unit: Place) -> None:
    """The provider puts a deferred tool's definition where the reference stands."""
    tool = str(block.get("tool_name"))
    found.opaque(f"loads {tool}", found.deferred.get(tool) or compact(block), unit, loads=tool)
