"""Shorter forms of a result, a call and a message. Each gives the longest that fits its room."""

import json
import re
from pathlib import PurePath
from typing import Any

from ctxdu.clients.tools import ToolUse
from ctxdu.io.values import table
from ctxdu.model import Count
from ctxdu.model.text import ELLIPSIS
from ctxdu.shorten.data import json_in, shorten_json
from ctxdu.shorten.document import shorten_markdown
from ctxdu.shorten.output import shorten_output
from ctxdu.shorten.stub import is_stub, stub
from ctxdu.shorten.text import shorten_middle
from ctxdu.sources.messages.places import compact

# Chosen: with less room than this, a few stray lines say less than a list of names.
LEAST_ROOM_FOR_LINES = 60
_ROOM_FOR_NAMES = 40
# Chosen: shorter arguments are paths, patterns and commands, which say what the call was.
_LONG_ARGUMENT = 200
_LINE_NUMBER = re.compile(r"^ *(\d+)(?:→|\t|: |\| )", re.M)
_LEAST_NUMBERED_LINES = 10
_MOST_ROWS_ASKED_FOR = 3
_REPLACED_TEXT_KEYS = ("old_string", "oldString", "old_str", "old_text", "oldText")


def result_stub(text: str, tool: ToolUse | None, room: int, count: Count, why: str = "") -> str:
    data = json_in(text)
    if isinstance(data, dict) and list(data) == ["cut"] and isinstance(data["cut"], str):
        text = data["cut"]
    what = ", ".join(filter(None, (_what_it_held(tool), why)))
    marker = stub(what, text, room, count, known=tool.text if tool else "")
    return marker if data is None else json.dumps({"cut": marker}, ensure_ascii=False)


def _what_it_held(tool: ToolUse | None) -> str:
    if tool is None:
        return "a tool's output"
    if tool.action == "read" and tool.paths:
        return f"the text of {PurePath(tool.paths[0]).name}"
    return f"output of {tool.name}"


def result_within(text: str, tool: ToolUse | None, room: int, count: Count) -> str:
    """The lines that stand out, and then the names that only the other lines held."""
    if count(text) <= room:
        return text
    if is_stub(text) or room < LEAST_ROOM_FOR_LINES:
        return result_stub(text, tool, room, count)
    if json_in(text) is not None:
        return _json_within(text, tool, room, count) or result_stub(text, tool, room, count)
    for_names = min(room // 3, _ROOM_FOR_NAMES)
    # In a file's text, a line with "error" in it is no more telling than any other.
    shorten = shorten_middle if tool and tool.action == "read" else shorten_output
    return _with_names(shorten(text, room - for_names, count), text, for_names, count)


def _json_within(text: str, tool: ToolUse | None, room: int, count: Count) -> str:
    """A row that the call asked for by name stays, wherever it is in its list."""
    kept = shorten_output(text, room, count)
    arguments = table(tool.arguments).values() if tool else ()
    spelled = (json.dumps(one, ensure_ascii=False) for one in arguments if isinstance(one, str))
    lost = [
        one for one in spelled if one not in kept and 0 < text.count(one) <= _MOST_ROWS_ASKED_FOR
    ]
    if not lost:
        return kept
    return shorten_json(_only_rows_with(lost, json_in(text)), room, count) or kept


def _only_rows_with(wanted: list[str], value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _only_rows_with(wanted, child) for key, child in value.items()}
    if not isinstance(value, list):
        return value
    rows = [row for row in value if any(one in compact(row) for one in wanted)]
    if len(rows) in (0, len(value)):
        return value
    return [*rows, f"{ELLIPSIS} {len(value) - len(rows):,} more"]


def without_line_numbers(text: str) -> str:
    """They take about a quarter of a file's tokens, and the first edit makes them wrong."""
    numbers = [int(number) for number in _LINE_NUMBER.findall(text)]
    if len(numbers) < _LEAST_NUMBERED_LINES:
        return text
    first, last = numbers[0], numbers[-1]
    # Numbers that do not simply count up may be data.
    if numbers != list(range(first, first + len(numbers))):
        return text
    return f"[cut: the line numbers, {first} to {last}]\n{_LINE_NUMBER.sub('', text)}"


def message_within(text: str, room: int, count: Count) -> str:
    """Requirements are kept longest."""
    for_names = min(room // 3, _ROOM_FOR_NAMES)
    return _with_names(shorten_markdown(text, room - for_names, count), text, for_names, count)


def _with_names(kept: str, whole: str, room: int, count: Count) -> str:
    if kept == whole:
        return kept
    names = stub("the rest", whole, room - 1, count, known=kept)
    return kept if names == stub("the rest", "", 0, count) else f"{kept}\n{names}"


def call_without_replaced_text(text: str) -> str:
    """An edit quotes the text that it replaces, which the file no longer holds."""
    arguments = json_in(text)
    if not isinstance(arguments, dict):
        return text
    replaced = [key for key in _REPLACED_TEXT_KEYS if _is_long(arguments.get(key), 100)]
    if not replaced:
        return text
    return compact(arguments | dict.fromkeys(replaced, "[cut: the replaced text]"))


def call_within(text: str, room: int, count: Count) -> str:
    """Long arguments become stubs. Short ones stay, and every key keeps its type."""
    arguments = json_in(text)
    if not isinstance(arguments, dict):
        return message_within(text, room, count) if arguments is None else text
    long = [key for key, value in arguments.items() if _is_long(value, _LONG_ARGUMENT)]
    short = compact({key: value for key, value in arguments.items() if key not in long})
    each = max(0, room - count(short)) // max(1, len(long))
    return compact(arguments | {key: _argument(arguments[key], each, count, short) for key in long})


def _argument(value: Any, room: int, count: Count, known: str) -> Any:
    if not isinstance(value, str):
        return json_in(shorten_json(value, max(room, LEAST_ROOM_FOR_LINES), count)) or value
    if count(value) <= room:
        return value
    if room < 4 * LEAST_ROOM_FOR_LINES:
        return stub("long text that was sent", value, room, count, known)
    # JSON's escapes make text about a fifth longer.
    kept = shorten_middle(value, (room - _ROOM_FOR_NAMES) * 4 // 5, count)
    return _with_names(kept, value, _ROOM_FOR_NAMES, count)


def _is_long(value: Any, characters: int) -> bool:
    if isinstance(value, str):
        return len(value) > characters or (is_stub(value) and ", " in value)
    return isinstance(value, dict | list) and len(compact(value)) > characters
