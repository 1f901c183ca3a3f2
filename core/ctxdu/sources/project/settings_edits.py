"""Adds settings to the text of a settings file, and leaves its comments and layout alone."""

import json
import re
from pathlib import Path
from typing import Any

from ctxdu.io.parsing import parse_settings
from ctxdu.model.errors import InputError
from ctxdu.sources.project.diff import RefusedError

_TOKEN = re.compile(
    r'"(?:\\.|[^"\\])*"|//[^\n]*|/\*.*?(?:\*/|\Z)|[{}\[\]:,]|[^\s{}\[\]:,"/]+', re.S
)
_BY_HAND = "the setting must be merged by hand"
Tokens = list[re.Match[str]]


def with_settings(text: str, settings: dict[str, Any], path: Path, newline: str) -> str:
    try:
        parse_settings(text, path)
        for key, value in settings.items():
            if path.suffix == ".toml":
                text = _with_toml_value(text, key, value, newline)
            else:
                text = _with_json_value(text, (key,), value, newline)
        parse_settings(text, path)
    except (InputError, json.JSONDecodeError) as error:
        raise RefusedError(f"{path.name} cannot be parsed") from error
    return text


def _with_toml_value(text: str, key: str, value: object, newline: str) -> str:
    """Only plain values of the top level, which come before the first table."""
    if isinstance(value, dict | list):
        raise RefusedError(_BY_HAND)
    first_table = re.search(r"^[ \t]*\[", text, re.M)
    top = text[: first_table.start()] if first_table else text
    old = re.search(rf"^[ \t]*{re.escape(key)}[ \t]*=[ \t]*([^\s#]+)", top, re.M)
    if old:
        return text[: old.start(1)] + json.dumps(value) + text[old.end(1) :]
    return f"{key} = {json.dumps(value)}{newline}{text}"


def _with_json_value(text: str, keys: tuple[str, ...], value: object, newline: str) -> str:
    if isinstance(value, dict):
        for key, inner in value.items():
            text = _with_json_value(text, (*keys, key), inner, newline)
        return text
    tokens = [token for token in _TOKEN.finditer(text) if not token[0].startswith("/")]
    if not tokens:
        comments = text.rstrip() + newline if text.strip() else ""
        return _with_json_value(f"{comments}{{}}{newline}", keys, value, newline)
    start = 0
    for depth, key in enumerate(keys):
        if tokens[start][0] != "{":
            raise RefusedError(_BY_HAND)
        members = _members(tokens, start)
        if key not in members:
            for outer in reversed(keys[depth + 1 :]):
                value = {outer: value}
            member = f"{_spelled(key)}: {_spelled(value)}"
            return _appended(text, tokens, start, member, newline)
        start = members[key]
    if isinstance(value, list) and tokens[start][0] == "[":
        return _appended(text, tokens, start, ", ".join(map(_spelled, value)), newline)
    end = tokens[_last_of(tokens, start)].end()
    return text[: tokens[start].start()] + _spelled(value) + text[end:]


def _spelled(value: object) -> str:
    return json.dumps(value, indent=2, ensure_ascii=False)


def _last_of(tokens: Tokens, start: int) -> int:
    """The last token of the value that starts here."""
    depth = 0
    for index in range(start, len(tokens)):
        if tokens[index][0] in ("{", "["):
            depth += 1
        elif tokens[index][0] in ("}", "]"):
            depth -= 1
        if depth == 0:
            return index
    raise RefusedError(_BY_HAND)


def _members(tokens: Tokens, start: int) -> dict[str, int]:
    """The first token of each value in the map that starts here, by its key."""
    members = {}
    index = start + 1
    while tokens[index][0] != "}":
        members[json.loads(tokens[index][0])] = index + 2
        index = _last_of(tokens, index + 2) + 1
        if tokens[index][0] == ",":
            index += 1
    return members


def _appended(text: str, tokens: Tokens, start: int, member: str, newline: str) -> str:
    """At the end of the map or list, because some clients let the last rule win."""
    closing = _last_of(tokens, start)
    previous = tokens[closing - 1]
    comma = "" if previous[0] in ("{", "[", ",") else ","
    between = text[previous.end() : tokens[closing].start()]
    outer = _indent_at(text, tokens[start].start())
    inner = _indent_at(text, tokens[start + 1].start())
    if len(inner) <= len(outer):
        inner = outer + "  "
    comments = between.rstrip()
    lines = "".join(newline + inner + line for line in member.split("\n"))
    before = text[: previous.end()]
    return before + comma + comments + lines + newline + outer + text[tokens[closing].start() :]


def _indent_at(text: str, position: int) -> str:
    line = text[text.rfind("\n", 0, position) + 1 : position]
    return line[: len(line) - len(line.lstrip())]
