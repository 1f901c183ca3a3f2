"""Shortens structured data so that it keeps its shape and what stands out, and stays valid JSON."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from ctxdu.io.numbers import spelled_json
from ctxdu.io.parsing import json_in
from ctxdu.model.amounts import counted
from ctxdu.model.context import Count
from ctxdu.model.text import ELLIPSIS
from ctxdu.pruning.excerpts import excerpt_of, shorten_lines
from ctxdu.pruning.importance import Importance, RatedData
from ctxdu.pruning.prose import largest, shorten_text
from ctxdu.text import signs
from ctxdu.text.outliers import picked_rows

# One number, the detail, sets every limit, so that no field starves the others.
SHAPE_DETAIL = 48  # Two entries of each list and the start of each text: just the shape.
_CHARACTERS_PER_ENTRY = 24  # A list gains an entry for each 24 characters that a text gains.
_LEAST_KEYS = 12  # Keys say more about a map than values do, so they are kept longer.
_LEAST_CHARACTERS = 16  # A text cut shorter than this can no longer be recognised.
_LONGEST_SINGLE_LINE = 100  # Longer JSON is easier to read with a line for each entry.
# What stands out has this much detail before anything else has any: a long sentence or two.
_HEAD_START = 240
_LEAST_QUOTA = 2000  # Characters. Less than this is not worth sifting.
_MORE = re.compile(rf"{ELLIPSIS} ([\d,]{{1,15}}) more$")
_MORE_KEYS = re.compile(r"([\d,]{1,15}) more keys?$")


def as_text(value: Any) -> str:
    """Text as it is; anything else as JSON, with a line for each outer entry if it is long."""
    return value if isinstance(value, str) else as_json(value)


def as_json(value: Any) -> str:
    flat = spelled_json(value)
    if len(flat) <= _LONGEST_SINGLE_LINE or not isinstance(value, dict | list):
        return flat
    if isinstance(value, dict):
        entries = (f"{spelled_json(key)}: {spelled_json(child)}" for key, child in value.items())
        return "{" + ",\n ".join(entries) + "}"
    return "[" + ",\n ".join(map(spelled_json, value)) + "]"


def shorten_value(value: Any, room: int, count: Count, detail: int | None = None) -> str:
    """`as_text(value)` within `room`, or empty. Text that holds JSON is shortened as JSON."""
    if not isinstance(value, str):
        return shorten_json(value, room, count, detail)
    if detail is None and count(value) <= room:
        return value
    if (data := json_in(value)) is not None:
        return shorten_json(data, room, count, detail)
    if detail is not None:
        room = min(room, detail + count(excerpt_of(value).only(Importance.TALLY)))
    return value if count(value) <= room else shorten_lines(value, room, count)


def shorten_json(value: Any, room: int, count: Count, detail: int | None = None) -> str:
    """Valid JSON within `room`, or empty. `detail` limits it further."""
    whole = as_json(value)
    if detail is None and count(whole) <= room:
        return whole
    cutter = _DataCutter()

    def text_at(level: int, extra: int = 0) -> str:
        return as_json(cutter.prune(value, level - _HEAD_START, iter(range(extra))))

    most = _HEAD_START + (detail or len(whole) * _CHARACTERS_PER_ENTRY)
    level = largest(most, lambda n: count(text_at(n)) <= room, guess=_HEAD_START)
    # The next level would lengthen every list at once; some of them may still have room.
    extra = 0 if detail else largest(room, lambda n: count(text_at(level, n)) <= room)
    text = text_at(level, extra)
    return text if count(text) <= room else ""


def sifted_data(value: Any, quota: int) -> Any:
    """Huge data with about `quota` characters of entries left, and counts of the others."""
    if not isinstance(value, dict | list):
        return value
    children = list(value.values()) if isinstance(value, dict) else value
    if len(children) == 1:  # A mere wrapper, with nothing to choose from.
        kept = {0: sifted_data(children[0], quota)}
    else:
        rows = list(map(repr, value.items() if isinstance(value, dict) else value))
        kept = {index: children[index] for index in picked_rows(rows, quota)}
        long = [index for index in kept if len(rows[index]) > _LEAST_QUOTA]
        for index in long:
            share = max(quota // len(long), _LEAST_QUOTA)
            if len(rows[index]) > share:
                kept[index] = sifted_data(children[index], share)
    return _map_of(value, kept) if isinstance(value, dict) else _list_of(value, kept)


def standout_entries(value: Any, least: Importance = Importance.ERROR) -> list[str]:
    """The innermost entries that are worth at least so much, as `key: value`."""
    return list(_DataCutter().standing_out("", value, least))


class _DataCutter:
    def __init__(self) -> None:
        self._rated = RatedData()
        self._orders: dict[int, list[int]] = {}
        self._inner: dict[str, Any] = {}

    def standing_out(self, key: str, value: Any, least: Importance) -> Iterator[str]:
        if not isinstance(value, dict | list) or (key and self._rated.of(value) < least):
            text = as_text(value)
            lines = excerpt_of(text).only(least) if "\n" in text else text
            yield f"{key}: {lines or text}"
            return
        entries = value.items() if isinstance(value, dict) else ((key, one) for one in value)
        for (name, child), rating in zip(entries, self._rated.of_entries(value), strict=True):
            if rating >= least:
                yield from self.standing_out(name, child, least)

    def prune(
        self,
        value: Any,
        detail: int,
        extra: Iterator[int],
        depth: int = 0,
        stands_out: bool = False,
    ) -> Any:
        """Each list or map that is cut keeps one more entry, for as long as `extra` lasts."""
        if isinstance(value, str):
            return self._prune_text(value, detail, stands_out)
        if not isinstance(value, dict | list) or not value:
            return value
        ratings = self._rated.of_entries(value)
        children = list(value.values()) if isinstance(value, dict) else value
        kept = {
            index: self.prune(
                children[index], detail, extra, depth + 1, ratings[index] >= Importance.ODD
            )
            for index in self._chosen(value, detail, extra, depth, stands_out)
        }
        return _map_of(value, kept) if isinstance(value, dict) else _list_of(value, kept)

    def _chosen(
        self, value: Any, detail: int, extra: Iterator[int], depth: int, stands_out: bool
    ) -> list[int]:
        ratings = self._rated.of_entries(value)
        if id(value) not in self._orders:
            real = [at for at, entry in enumerate(value) if not _is_count(entry, value)]
            self._orders[id(value)] = sorted(real, key=lambda index: -ratings[index])
        order = self._orders[id(value)]
        entries = max(0, detail // _CHARACTERS_PER_ENTRY)
        floor = Importance.ODD
        if isinstance(value, dict):
            entries = max(entries, min(_LEAST_KEYS, detail - depth * 6))
            # A row that stands out is of no use without its name.
            floor = Importance.LEAD if stands_out else Importance.TALLY
        favoured = (detail + _HEAD_START + _CHARACTERS_PER_ENTRY - 1) // _CHARACTERS_PER_ENTRY
        if isinstance(value, dict) and favoured:
            favoured += 2
        notable = sum(ratings[index] >= floor for index in order[:favoured])
        if stands_out and not notable:
            notable = min(favoured, _LEAST_KEYS // 2)
        entries = max(entries, notable)
        if entries < len(order) and next(extra, None) is not None:
            entries += 1
        return sorted(order[:entries])

    def _prune_text(self, text: str, detail: int, stands_out: bool) -> str:
        length = max(detail + _HEAD_START if stands_out else detail, _LEAST_CHARACTERS)
        if len(text) <= length + 2:
            return text
        if text not in self._inner:
            self._inner[text] = json_in(text)
        if (inner := self._inner[text]) is not None:
            return spelled_json(self.prune(inner, detail, iter(())))
        return _clip(text, length)


def _is_count(entry: Any, parent: Any) -> bool:
    """Whether an earlier cut left this entry, or key, to stand for others."""
    if isinstance(parent, dict):
        return entry == ELLIPSIS and _MORE_KEYS.match(str(parent[entry])) is not None
    return isinstance(entry, str) and _MORE.match(entry) is not None


def _list_of(whole: list[Any], kept: dict[int, Any]) -> list[Any]:
    pruned: list[Any] = []
    left_out = 0
    for index, entry in enumerate(whole):
        if index in kept:
            if left_out:
                pruned.append(f"{ELLIPSIS} {left_out:,} more")
            pruned.append(kept[index])
            left_out = 0
        elif isinstance(entry, str) and (earlier := _MORE.match(entry)):
            left_out += int(earlier[1].replace(",", ""))
        else:
            left_out += 1
    return [*pruned, f"{ELLIPSIS} {left_out:,} more"] if left_out else pruned


def _map_of(whole: dict[str, Any], kept: dict[int, Any]) -> dict[str, Any]:
    keys = list(whole)
    pruned = {keys[index]: child for index, child in kept.items()}
    left_out = len(whole) - len(kept)
    if earlier := _MORE_KEYS.match(str(whole.get(ELLIPSIS))):
        left_out += int(earlier[1].replace(",", "")) - 1
    return pruned | {ELLIPSIS: counted(left_out, "more key")} if left_out else pruned


@lru_cache(4096)  # The search for the detail that fits tries many lengths again.
def _clip(text: str, length: int) -> str:
    excerpt = excerpt_of(text, length)
    is_plain_line = len(excerpt.lines) == 1 and excerpt.ratings[0] < Importance.ODD
    if is_plain_line and not signs.is_finding(text):
        return shorten_text(text, length, len)
    return excerpt.within(length, len) or ELLIPSIS
