"""Shortens structured data so that it keeps its shape and stays valid JSON."""

import json
from collections.abc import Iterator
from itertools import islice
from typing import Any

from ctxdu.io.parsing import parse_json
from ctxdu.model import Count
from ctxdu.model.amounts import counted
from ctxdu.model.errors import InputError
from ctxdu.model.text import ELLIPSIS
from ctxdu.shorten.text import SENTENCE_END, largest, marked, shorten_middle

# One number, the detail, sets every limit, so that no field starves the others.
SHAPE_DETAIL = 48  # Two entries of each list and the start of each text: just the shape.
_CHARACTERS_PER_ENTRY = 24  # A list gains an entry for each 24 characters that a text gains.
_LEAST_KEYS = 12  # Keys say more about a map than values do, so they are kept longer.
_LEAST_CHARACTERS = 16  # A text cut shorter than this can no longer be recognised.
_LONGEST_SINGLE_LINE = 100  # Longer JSON is easier to read with a line for each entry.


def as_text(value: Any) -> str:
    """Text as it is; anything else as JSON, with a line for each outer entry if it is long."""
    return value if isinstance(value, str) else as_json(value)


def as_json(value: Any) -> str:
    flat = _dumps(value)
    if len(flat) <= _LONGEST_SINGLE_LINE or not isinstance(value, dict | list):
        return flat
    if isinstance(value, dict):
        return "{" + ",\n ".join(f"{_dumps(k)}: {_dumps(v)}" for k, v in value.items()) + "}"
    return "[" + ",\n ".join(map(_dumps, value)) + "]"


def _dumps(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def shorten_value(value: Any, room: int, count: Count, detail: int | None = None) -> str:
    """`as_text(value)` within `room`, or empty. Text that holds JSON is shortened as JSON."""
    if not isinstance(value, str):
        return shorten_json(value, room, count, detail)
    if detail is None and count(value) <= room:
        return value
    if (data := json_in(value)) is not None:
        return shorten_json(data, room, count, detail)
    return shorten_middle(value if detail is None else _clip(value, detail * 4), room, count)


def json_in(text: str) -> dict[str, Any] | list[Any] | None:
    """The map or list that `text` spells in JSON, if it does."""
    if text.lstrip()[:1] not in ("{", "["):
        return None
    try:
        data: dict[str, Any] | list[Any] = parse_json(text, "")
    except InputError:
        return None
    return data


def shorten_json(value: Any, room: int, count: Count, detail: int | None = None) -> str:
    """Valid JSON within `room`, or empty. `detail` limits it further."""
    whole = as_json(value)
    if detail is None and count(whole) <= room:
        return whole

    def text_at(level: int, extra: int = 0) -> str:
        return as_json(_prune(value, level, iter(range(extra))))

    most = detail or len(whole) * _CHARACTERS_PER_ENTRY
    level = largest(most, lambda n: count(text_at(n)) <= room, guess=min(room, 256))
    # The next level would lengthen every list at once; some of them may still have room.
    extra = 0 if detail else largest(room, lambda n: count(text_at(level, n)) <= room)
    text = text_at(level, extra)
    return text if count(text) <= room else ""


def _prune(value: Any, detail: int, extra: Iterator[int], depth: int = 0) -> Any:
    """Each list or map that is cut keeps one more entry, for as long as `extra` lasts."""
    if isinstance(value, str):
        return _clip(value, max(detail, _LEAST_CHARACTERS))
    if not isinstance(value, dict | list) or not value:
        return value
    entries = detail // _CHARACTERS_PER_ENTRY
    if isinstance(value, dict):
        entries = max(entries, min(_LEAST_KEYS, detail - depth * 6))
    if entries < len(value) and next(extra, None) is not None:
        entries += 1
    left_out = len(value) - entries
    if isinstance(value, list):
        kept = [_prune(child, detail, extra, depth + 1) for child in value[:entries]]
        return [*kept, f"{ELLIPSIS} {left_out:,} more"] if left_out > 0 else kept
    pruned = {
        key: _prune(child, detail, extra, depth + 1)
        for key, child in islice(value.items(), entries)
    }
    return pruned | {ELLIPSIS: counted(left_out, "more key")} if left_out > 0 else pruned


def _clip(text: str, length: int) -> str:
    if len(text) <= length + 2:
        return text
    sentences = [match.end() for match in SENTENCE_END.finditer(text, length * 9 // 10, length)]
    if sentences:
        return marked(text[: sentences[-1]])
    space = text.rfind(" ", length // 2, length + 1)
    return marked(text[: space if space > 0 else length])
