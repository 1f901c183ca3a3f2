"""Text that a trim has cut ends with the command that gives it back."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeVar

from ctxdu.model.context import Count
from ctxdu.pruning.stubs import is_stub, names_of, names_within, stub_naming, what_it_held
from ctxdu.pruning.superseded import Record

Value = TypeVar("Value")

_COMMAND = r"\[all: (ctxdu recall [^\n\]]+)\]"
_LAST_LINE = re.compile(rf"\n{_COMMAND}\Z")
# Chosen: a stub with its command is about as long.
_LONGEST_BARE_ARGUMENT = 120
# Tuned on real transcripts: a stub has room for a few names, and for more if the text was long.
_LEAST_FOR_NAMES, _SHARE_FOR_NAMES, _MOST_FOR_NAMES = 10, 20, 300


def with_command(kept: str, command: str) -> str:
    return f"{kept}\n[all: {command}]"


def command_in(text: str) -> str:
    """That of an earlier trim, if it cut this text."""
    found = _LAST_LINE.search(text)
    return found[1] if found else ""


def is_trimmed_to_a_stub(text: str) -> bool:
    return text.startswith("[cut: ") and is_stub(without_command(text))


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


def stub_of(record: Record, why: str, names: Sequence[str]) -> str:
    what = {"result": what_it_held(record.tool), "reply": "a reply", "call": "what was sent"}
    said = (
        what.get(record.kind, "a message"),
        "with an image" if record.has_images else "",
        "which failed" if record.failed and "failed" not in why else "",
        why,
    )
    return stub_naming(", ".join(filter(None, said)), record.text, names)


def names_for_stubs(records: Sequence[Record], count: Count) -> list[list[str]]:
    """What each record's stub would list. A name is listed once, by the newest that has room."""
    known: set[str] = set()
    for record in records:
        if record.kind == "request":
            known.update(names_of(record.text))
        elif record.kind == "call" and record.tool:
            short = (one for one in _texts_in(record.tool.arguments) if _is_short(one))
            known.update(names_of(" ".join(short)))
    listed = []
    for record in reversed(records):
        room = min(_MOST_FOR_NAMES, _LEAST_FOR_NAMES + record.size // _SHARE_FOR_NAMES)
        names = names_of(record.text) if record.kind == "result" else ()
        listed.append(names_within(names, room, count, known))
        known.update(listed[-1])
    return listed[::-1]


def _is_short(value: Any) -> bool:
    return len(str(value)) <= _LONGEST_BARE_ARGUMENT


def bare_arguments(arguments: dict[str, Any]) -> dict[str, Any]:
    """Every key keeps its type. A long list of maps keeps only its first, as a stub."""

    def bare(value: Any) -> Any:
        if _is_short(value):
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
