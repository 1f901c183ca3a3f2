"""A stub stands for text that was cut. It says what that was, and which names it held."""

import re
from collections.abc import Container, Iterable, Sequence
from pathlib import PurePath

from ctxdu.model.context import Count
from ctxdu.pruning.superseded import Tool

_NAMED = ". It named: "
_NAMES = rf"{re.escape(_NAMED)}((?:(?!{re.escape(_NAMED)})[^\n\]])*+)"
_STUB = re.compile(rf"\[cut: ([^\n]*?)(?:{_NAMES})?\]")


def stub(what: str, text: str, room: int, count: Count, known: str = "") -> str:
    """Lists as many of the text's names as fit in `room`, but always says what was cut.

    Names that `known` holds are left out. A stub of a stub is the same one, with fewer names.
    """
    what = _what_was_cut(what, text)
    listed = names_within(names_of(text), room - count(f"[cut: {what}{_NAMED}]"), count, known)
    while listed and count(_spelled(what, listed)) > room:
        listed.pop()
    return _spelled(what, listed)


def stub_naming(what: str, text: str, names: Sequence[str]) -> str:
    return _spelled(_what_was_cut(what, text), names)


def names_of(text: str) -> Sequence[str]:
    """Those that it holds, or as a stub those that it lists."""
    from ctxdu.text.names import names_in  # Late: the status line only recognises stubs.

    if earlier := _STUB.fullmatch(text):
        return earlier[2].split(", ") if earlier[2] else ()
    return names_in(text)


def _what_was_cut(what: str, text: str) -> str:
    earlier = _STUB.fullmatch(text)
    return earlier[1] if earlier else what


def what_it_held(tool: Tool | None) -> str:
    if tool is None:
        return "a tool's output"
    if tool.action == "read" and tool.paths:
        return f"the text of {PurePath(tool.paths[0]).name}"
    return f"output of {tool.name}"


def is_stub(text: str) -> bool:
    return _STUB.fullmatch(text) is not None


def _spelled(what: str, names: Sequence[str]) -> str:
    return f"[cut: {what}{_NAMED}{', '.join(names)}]" if names else f"[cut: {what}]"


def names_within(
    names: Iterable[str], room: int, count: Count, known: Container[str] = ""
) -> list[str]:
    """The first names that fit in `room` as a list, leaving out any that `known` holds."""
    taken: list[str] = []
    for name in names:
        if name in known or any(name in other for other in taken):
            continue
        room -= count(name) + 1
        if room < 0:
            break
        taken.append(name)
    return taken
