"""What the model is sent in a form that ctxdu has no reader for. Its text still takes room."""

from collections import Counter

from ctxdu.clients.events import Entry, Record

# These name or date an item, or hold bytes that are not sent as text.
_NOT_TEXT = frozenset({
    "type", "role", "status", "id", "call_id", "callID", "sessionID", "messageID", "timestamp",
    "signature", "thoughtSignature", "fingerprint", "encrypted_content", "file_data", "image_url",
})  # fmt: skip


def text_in(item: object) -> str:
    """Every string in it, at any depth."""
    found = []
    waiting = [item]
    while waiting:
        value = waiting.pop()
        if isinstance(value, dict):
            waiting += reversed([child for key, child in value.items() if key not in _NOT_TEXT])
        elif isinstance(value, list):
            waiting += reversed(value)
        elif isinstance(value, str) and value and not value.startswith("data:"):
            found.append(value)
    return "\n".join(found)


def unknown_entries(
    id: str, kind: str, item: Record, skipped: Counter[str] | None = None
) -> list[Entry]:
    """One with no text gives none, and is tallied in `skipped`."""
    words = text_in(item)
    if not words and skipped is not None:
        skipped[kind or "untyped"] += 1
    label = kind.replace("_", " ").capitalize()
    return [Entry(id=id, kind="notice", text=words, label=label)] if words else []
