"""Shows a framework's objects to `fit_messages` as Anthropic messages, and copies the cuts back.

A view holds only what the model sees, and the position of the object that it stands for. Nothing
is rebuilt from a view: an object is returned as it came, or copied with its text replaced. So
whatever a view leaves out cannot be lost.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import TypeVar

from ctxdu.integrations.fitter import Json

POSITION = "ctxdu_position"
Original = TypeVar("Original")


def show_all(
    originals: Sequence[Original], show: Callable[[Original], list[Json]], key: str = POSITION
) -> list[Json]:
    """The views of messages, or of the parts of one. Each may have several views, or none."""
    return [
        {**view, key: position}
        for position, original in enumerate(originals)
        for view in show(original)
    ]


def restore_all(
    originals: Sequence[Original],
    shown: list[Json],
    kept: list[Json],
    *,
    edit: Callable[[Original, list[Json], list[Json]], list[Original]],
    key: str = POSITION,
) -> list[Original]:
    """The originals that the `kept` views stand for. One that was never shown always stays.

    `edit` gets an original, its views and what is left of them, and returns what remains of it.
    """
    before = _by_position(shown, key)
    after = _by_position(kept, key)
    restored = []
    for position, original in enumerate(originals):
        if after[position] == before[position]:
            restored.append(original)
        else:
            restored += edit(original, before[position], after[position])
    return restored


def _by_position(views: list[Json], key: str) -> defaultdict[int, list[Json]]:
    grouped = defaultdict(list)
    for view in views:
        grouped[view[key]].append(view)
    return grouped


def text_block(text: str) -> Json:
    return {"type": "text", "text": text}


def call_block(call_id: str | None, name: str | None, arguments: Json) -> Json:
    return {"type": "tool_use", "id": call_id, "name": name, "input": arguments}


def result_block(call_id: str, content: str | list[Json], *, failed: bool) -> Json:
    return {"type": "tool_result", "tool_use_id": call_id, "content": content, "is_error": failed}


def media_block(media_type: str, base64: str) -> Json:
    source = {"type": "base64", "media_type": media_type, "data": base64}
    return {"type": "image" if media_type.startswith("image/") else "document", "source": source}


def blocks_in(views: list[Json]) -> list[Json]:
    """The content of messages or tool results, where plain text counts as one block."""
    blocks: list[Json] = []
    for view in views:
        content = view["content"]
        blocks += [text_block(content)] if isinstance(content, str) else content
    return blocks


def text_in(view: Json) -> str:
    return "\n".join(block["text"] for block in blocks_in([view]) if "text" in block)
