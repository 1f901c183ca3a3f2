"""JSON, JSON Lines and agents' settings, with errors that name the place."""

import json
import re
from collections.abc import Iterator, Mapping
from enum import Enum
from pathlib import Path
from typing import Any

from ctxdu.io.numbers import spelled_float
from ctxdu.model.errors import InputError

MAX_NESTING = 100
TOO_DEEP = f"nested deeper than the limit of {MAX_NESTING} levels"
_DECODER = json.JSONDecoder(strict=False, parse_float=spelled_float)
_STRING_OR_BRACE = re.compile(r'("(?:[^"\\]++|\\.)*+")(\s*+:)?|[{}]')
_NOT_SPACE = re.compile(r"\S")
_FENCED = re.compile(r"(\s*)```\w*(\n.*\n)```\s*", re.S)

# What stands at the place where Python's parser gives up on a comment or a trailing comma.
_COMMENT_OR_TRAILING_COMMA = re.compile(r"//|/\*|,?\s*[}\]]")


class LocatedMap(dict[str, Any]):
    """A map that remembers the line of each key."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: dict[str, int] = {}


def parse_json(text: str, name: object, first_line: int = 1, *, unique_keys: bool = False) -> Any:
    """With `unique_keys`, a repeated key is an error. Otherwise its last value wins."""
    try:
        value = _DECODER.decode(unfenced(text))
    except json.JSONDecodeError as error:
        cause = f"invalid JSON at column {error.colno}: {_problem(error)}"
        raise InputError(name, cause, first_line + error.lineno - 1) from error
    except RecursionError as error:
        raise InputError(name, TOO_DEEP, first_line) from error
    except ValueError as error:
        raise InputError(name, "invalid JSON: a number is too long", first_line) from error
    if _too_deep(value):
        raise InputError(name, TOO_DEEP, first_line)
    if unique_keys:
        _refuse_repeated_keys(unfenced(text), name, first_line)
    return value


def json_in(text: str) -> dict[str, Any] | list[Any] | None:
    """The map or list that `text` spells in JSON, if it does."""
    if text.lstrip()[:1] not in ("{", "["):
        return None
    try:
        data: dict[str, Any] | list[Any] = parse_json(text, "")
    except InputError:
        return None
    return data


def _refuse_repeated_keys(valid_json: str, name: object, first_line: int) -> None:
    """The decoder's own hook for this cannot say where the key is."""
    open_maps: list[dict[str, int]] = []  # The place of each key.
    for token in _STRING_OR_BRACE.finditer(valid_json):
        if token[0] == "{":
            open_maps.append({})
        elif token[0] == "}":
            open_maps.pop()
        elif token[2]:
            key = _DECODER.decode(token[1])
            if key in open_maps[-1]:
                earlier = first_line + valid_json.count("\n", 0, open_maps[-1][key])
                line = first_line + valid_json.count("\n", 0, token.start())
                raise InputError(name, f"{key!r} is also set on line {earlier}", line)
            open_maps[-1][key] = token.start()


def _problem(error: json.JSONDecodeError) -> str:
    before = error.doc[: error.pos].rstrip()
    rest = error.doc[error.pos : error.pos + 3]
    if rest.startswith(("//", "/*", "#")):
        return "JSON has no comments"
    if before.endswith(",") and rest.startswith(("}", "]")):
        return "a comma before the closing bracket"
    return error.msg.removesuffix(" at").removesuffix(" starting").lower()


def unfenced(text: str) -> str:
    """Data copied from a chat keeps its Markdown fence. Line numbers stay as they were."""
    match = _FENCED.fullmatch(text) if text.lstrip().startswith("```") else None
    return match[1] + match[2] if match else text


def parse_json_lines(text: str, name: object, *, unique_keys: bool = False) -> list[Any]:
    text = unfenced(text)
    if re.match(r"\s*\[\s*(?:\n|\{)", text):  # Saved as one array instead.
        try:
            entries = list(parse_json(text, name))
        except InputError:
            pass
        else:
            if unique_keys:
                _refuse_repeated_keys(text, name, 1)
            return entries
    lines = enumerate(text.split("\n"), start=1)
    return [
        parse_json(line, name, number, unique_keys=unique_keys)
        for number, line in lines
        if line.strip()
    ]


def json_documents(text: str, name: object) -> Iterator[Any]:
    """Those that stand one after another. A faulty one raises InputError when it is reached."""
    end = 0
    while following := _NOT_SPACE.search(text, end):
        start = following.start()
        try:
            value, end = _DECODER.raw_decode(text, start)
            is_sound = not _too_deep(value)
        except (ValueError, RecursionError):
            end, is_sound = len(text), False
        if not is_sound:
            line = text.count("\n", 0, start) + 1
            value = parse_json(text[start:end], name, line)  # This says what is wrong with it.
        yield value


def _too_deep(value: Any) -> bool:
    level = [value]
    for _ in range(MAX_NESTING + 1):
        children: list[Any] = []
        for parent in level:
            if isinstance(parent, dict):
                children += parent.values()
            elif isinstance(parent, list):
                children += parent
        level = children
        if not level:
            return False
    return True


def plain_data(value: Any, parents: tuple[int, ...] = ()) -> Any:
    """Any Python value as one that JSON can hold."""
    import dataclasses

    if isinstance(value, Enum):
        return plain_data(value.value, parents)
    if value is None or isinstance(value, str | int | float):
        return value
    if id(value) in parents or len(parents) >= MAX_NESTING - 2:
        return "…"
    parents = (*parents, id(value))
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        value = {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if isinstance(value, Mapping):
        return {str(key): plain_data(child, parents) for key, child in value.items()}
    if isinstance(value, set | frozenset):
        value = sorted(value, key=str)
    if isinstance(value, list | tuple):
        return [plain_data(child, parents) for child in value]
    return str(value)


def kind_of(value: object) -> str:
    """A type in the words of someone who writes YAML."""
    kinds = ((bool, "true or false"), (int | float, "a number"), (str, "text"), (list, "a list"))
    if value is None:
        return "nothing"
    return next((word for kind, word in kinds if isinstance(value, kind)), "a map")


def parse_settings(text: str, path: Path) -> dict[str, Any]:
    """An agent's settings: TOML, or JSON that may hold comments. An empty file holds none."""
    if not text.strip():
        return {}
    if path.suffix == ".toml":
        return _parse_toml(text, path)
    try:
        data = parse_json(text, path)
    except InputError as error:
        # JSON5 comes second, since it also allows bare keys, which clients refuse.
        stop = error.__cause__
        if not isinstance(stop, json.JSONDecodeError):
            raise
        if not _COMMENT_OR_TRAILING_COMMA.match(stop.doc, stop.pos):
            raise
        data = _parse_json5(stop.doc, path)
    if not isinstance(data, dict):
        raise InputError(path, "expected a map", 1)
    return data


def _parse_toml(text: str, path: Path) -> dict[str, Any]:
    import tomllib

    try:
        return tomllib.loads(text)
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        line = re.search(r"line (\d+)", str(error))
        raise InputError(path, "invalid TOML", int(line[1]) if line else 1) from error


def _parse_json5(text: str, path: Path) -> Any:
    import pyjson5

    try:
        return pyjson5.decode(text, maxdepth=MAX_NESTING)
    except pyjson5.Json5NestingTooDeep as error:
        raise InputError(path, TOO_DEEP, 1) from error
    except pyjson5.Json5EOF as error:
        if str(error.message).startswith("No JSON data"):
            return {}  # Nothing but comments.
        last_line = text.rstrip().count("\n") + 1
        raise InputError(path, "invalid JSON: it ends too soon", last_line) from error
    except pyjson5.Json5DecoderException as error:
        # pyjson5 gives the place only in its message, as a count of the characters it has read.
        near = re.search(r"near (\d+)", str(error.message))
        before = text[: max(0, int(near[1]) - 1)] if near else ""
        column = len(before.rpartition("\n")[2]) + 1
        cause = f"invalid JSON near column {column}"
        raise InputError(path, cause, before.count("\n") + 1) from error
