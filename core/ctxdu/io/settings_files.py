"""An agent client's settings file: TOML, or JSON that may hold comments."""

import json
import re
from pathlib import Path
from typing import Any

from ctxdu.io.limits import MAX_NESTING
from ctxdu.io.parsing import TOO_DEEP, parse_json
from ctxdu.model.errors import InputError

# What stands at the place where Python's parser gives up on a comment or a trailing comma.
_COMMENT_OR_TRAILING_COMMA = re.compile(r"//|/\*|,?\s*[}\]]")


def parse_settings(text: str, path: Path) -> dict[str, Any]:
    """An empty file holds no settings. A malformed one raises InputError, with its line."""
    if not text.strip():
        return {}
    if path.suffix == ".toml":
        return _parse_toml(text, path)
    data = _parse_json_with_comments(text, path)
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


def _parse_json_with_comments(text: str, path: Path) -> Any:
    """The standard parser goes first. JSON5 also allows bare keys, which clients refuse."""
    try:
        return parse_json(text, path)
    except InputError as error:
        stop = error.__cause__
        if not isinstance(stop, json.JSONDecodeError):
            raise
        if not _COMMENT_OR_TRAILING_COMMA.match(stop.doc, stop.pos):
            raise
        return _parse_json5(stop.doc, path)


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
