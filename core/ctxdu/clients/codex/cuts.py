"""Makes cuts in a rollout's items, and in the events that repeat them for Codex's screen."""

import json
from collections.abc import Iterator, Mapping, Sequence

from ctxdu.clients.codex.content import ItemPlace
from ctxdu.clients.content import MARK
from ctxdu.clients.copying import (
    Replacement,
    cannot_cut,
)
from ctxdu.clients.events import Entry, Record
from ctxdu.io.values import table, tables, text

_SAID_IN_EVENTS = ("message", "last_agent_message", "text")


def with_cuts(
    records: Sequence[Record], cuts: Sequence[Replacement], places: Mapping[Entry, list[ItemPlace]]
) -> tuple[list[Record], list[int]]:
    """Changes records in place. Gives those that stay, and the numbers of the removed items."""
    removed = _unfinished_reasoning(records, places)
    for cut in cuts:
        for place in places.get(cut.entry, ()):  # The last answer may be only in an event so far.
            if cut.entry.kind == "thinking":
                removed.append(place)
            else:
                _replace(cut, place)

    gone = {id(place.item) for place in removed}
    for record in records:
        if record.get("type") == "compacted":
            _remove_from_history(record["payload"], gone)
    _untie(list(_items_in(records)), gone)
    kept = [record for record in records if id(record.get("payload")) not in gone]
    return list(_without_echoes(kept, cuts, removed)), sorted({one.number for one in removed})


def _items_in(records: Sequence[Record]) -> Iterator[Record]:
    return (table(one.get("payload")) for one in records if one.get("type") == "response_item")


def _unfinished_reasoning(
    records: Sequence[Record], places: Mapping[Entry, list[ItemPlace]]
) -> list[ItemPlace]:
    """The log may end within a response, and reasoning is refused without the item after it."""
    last = set()
    for item in reversed(list(_items_in(records))):
        if item.get("type") != "reasoning":
            break
        last.add(id(item))
    return [place for found in places.values() for place in found if id(place.item) in last]


def _untie(items: Sequence[Record], gone: set[int]) -> None:
    """The provider refuses an item that has its id but lacks the reasoning that led to it."""
    follows_removed = False
    for item in items:
        if item.get("type") == "reasoning":
            follows_removed = id(item) in gone
        elif not (item.get("role") == "assistant" or text(item.get("type")).endswith("_call")):
            follows_removed = False
        elif follows_removed:
            item.pop("id", None)


def _remove_from_history(compaction: Record, gone: set[int]) -> None:
    history = tables(compaction.get("replacement_history"))
    _untie(history, gone)
    for index in reversed(range(len(history))):
        if id(history[index]) in gone:
            del compaction["replacement_history"][index]
            del (compaction.get("replacement_history_metadata") or [])[index : index + 1]


def _replace(cut: Replacement, place: ItemPlace) -> None:
    item, kind = place.item, text(place.item.get("type"))
    if cut.entry.is_fixed:
        raise cannot_cut(cut.entry, f"an item of the type {kind!r} must stay as it is")
    if place.part is not None:
        _replace_part(cut, place.part)
    elif cut.entry.kind == "call":
        _replace_arguments(cut, item)
    elif cut.entry.kind == "result":
        item["output"] = cut.text
    elif kind == "agent_message":
        item["content"] = [{"type": "input_text", "text": cut.text}]
    elif not kind and "author" in item:
        item["content"] = cut.text
        item.pop("encrypted_content", None)
    elif not kind and cut.entry.text and item.get("replacement_history") is None:
        item["message"] = cut.text
    else:
        raise cannot_cut(cut.entry, "the log has no place for its text")


def _replace_part(cut: Replacement, part: Record) -> None:
    entry = cut.entry
    part.clear()
    if entry.kind == "reply":
        part.update(type="output_text", text=cut.text, annotations=[])
    else:
        part.update(type="input_text", text=cut.text)
        part[MARK] = {"kind": entry.kind, "label": entry.label, "skill": entry.invoked_skill}


def _replace_arguments(cut: Replacement, call: Record) -> None:
    as_json = json.dumps(cut.arguments, ensure_ascii=False, separators=(",", ":"))
    key = "arguments" if call["type"] == "function_call" else "input"
    call[key] = cut.text if cut.arguments is None else as_json


def _without_echoes(
    records: Sequence[Record], cuts: Sequence[Replacement], removed: Sequence[ItemPlace]
) -> Iterator[Record]:
    """A cut step loses its events: each tool has its own form of them, and none is sent."""
    steps = {cut.entry.call_id for cut in cuts} | {text(one.item.get("id")) for one in removed}
    steps.discard("")
    thoughts = {
        text(part.get("text")) for one in removed for part in tables(one.item.get("summary"))
    }
    said = {cut.entry.text.strip(): cut.text for cut in cuts if cut.entry.kind == "reply"}
    for record in records:
        if record.get("type") == "event_msg":
            event = table(record.get("payload"))
            item = table(event.get("item"))
            is_thought = (
                event.get("type") == "agent_reasoning" and text(event.get("text")) in thoughts
            )
            if is_thought or text(event.get("call_id") or item.get("id")) in steps:
                continue
            is_users = event.get("type") == "user_message" or item.get("type") == "UserMessage"
            for holder in () if is_users else (event, *tables(item.get("content"))):
                for key in _SAID_IN_EVENTS:
                    if (words := text(holder.get(key)).strip()) and words in said:
                        holder[key] = said[words]
        yield record
