"""Text that a trim has cut ends with the command that gives it back."""

import re
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from ctxdu.pruning.stubs import stub
from ctxdu.pruning.superseded import Record

Value = TypeVar("Value")

_COMMAND = r"\[all: (ctxdu recall [^\n\]]+)\]"
_LAST_LINE = re.compile(rf"\n{_COMMAND}\Z")
# Chosen: a stub with its command is about as long.
_LONGEST_BARE_ARGUMENT = 120


def with_command(kept: str, command: str) -> str:
    return f"{kept}\n[all: {command}]"


def command_in(text: str) -> str:
    """That of an earlier trim, if it cut this text."""
    found = _LAST_LINE.search(text)
    return found[1] if found else ""


def without_command(value: Value) -> Value:
    """Of a text, or of a call's arguments."""
    plain: Value = _with_texts(value, lambda text: _LAST_LINE.sub("", text))
    return plain


def arguments_with_command(kept: Any, whole: Any, command: str) -> dict[str, Any] | None:
    """The command follows the first text that was cut. None if there is no such text."""
    command = next(filter(None, map(command_in, _texts_in(whole))), command)
    uncut = set(_texts_in(whole))
    places = [text for text in _texts_in(kept) if text not in uncut][:1]

    def marked(text: str) -> str:
        return with_command(places.pop(), command) if text in places else text

    return dict(_with_texts(kept, marked)) if places else None


def bare_stub(record: Record, why: str) -> str:
    from ctxdu.pruning.ladders import what_it_held

    what = {"result": what_it_held(record.tool), "reply": "a reply", "call": "what was sent"}
    said = (
        what.get(record.kind, "a message"),
        "with an image" if record.has_images else "",
        why or ("which failed" if record.failed else ""),
    )
    return stub(", ".join(filter(None, said)), record.text, 0, len)


def bare_arguments(arguments: dict[str, Any]) -> dict[str, Any]:
    """Every key keeps its type. A long list of maps keeps only its first, as a stub."""

    def bare(value: Any) -> Any:
        if len(str(value)) <= _LONGEST_BARE_ARGUMENT:
            return value
        if isinstance(value, dict):
            return {key: bare(child) for key, child in value.items()}
        if isinstance(value, list) and isinstance(value[0], dict) and len(value) > 1:
            longest = max(_texts_in(value[0]), key=len, default="")
            cut = f"[cut: a list of {len(value):,}]"
            return [bare(_with_texts(value[0], lambda text: cut if text == longest else text))]
        if isinstance(value, list):
            return list(map(bare, value))
        return "[cut: long text that was sent]" if isinstance(value, str) else value

    return {key: bare(value) for key, value in without_command(arguments).items()}


def _texts_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list):
        for child in value.values() if isinstance(value, dict) else value:
            yield from _texts_in(child)


def _with_texts(value: Any, change: Callable[[str], str]) -> Any:
    if isinstance(value, dict):
        return {key: _with_texts(child, change) for key, child in value.items()}
    if isinstance(value, list):
        return [_with_texts(child, change) for child in value]
    return change(value) if isinstance(value, str) else value
