"""The ways of invoking a skill that several clients share."""

import re
from collections.abc import Collection

from ctxdu.clients.events import Entry
from ctxdu.io.values import table, text

_SKILL_PATH = re.compile(r"(?<![\w.-])([\w.-]++)[/\\]++SKILL\.md")
_TYPED_NAME = re.compile(r"(?:^/|\$)([\w:.-]+)")  # /name at the start, or $name anywhere
_NAMING_ARGUMENTS = ("skill", "name", "command")


def skills_typed_or_read(entry: Entry) -> list[str]:
    """Skills that the user named in a request, or whose body was loaded or opened."""
    if entry.invoked_skill:
        return [entry.invoked_skill]
    if entry.kind == "request":
        return _TYPED_NAME.findall(entry.typed or entry.text)
    if entry.kind == "call" and entry.tool and entry.tool.action in ("read", "run"):
        return _SKILL_PATH.findall(entry.text)
    return []


def skills_called(entry: Entry, tool_names: Collection[str]) -> list[str]:
    """Skills that the agent asked for through one of these tools, named in lower case."""
    if entry.kind != "call" or entry.tool is None or entry.tool.name.lower() not in tool_names:
        return []
    arguments = table(entry.tool.arguments)
    commands = [text(arguments.get(key)) for key in _NAMING_ARGUMENTS]
    return [command.lstrip("/").partition(" ")[0] for command in commands if command]
