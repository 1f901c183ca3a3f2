"""Names a tool call by what a person would recognise: its file, command or URL."""

import re
from typing import Any

from ctxdu.model.text import ELLIPSIS, one_line

_PATH_KEYS = ("file_path", "filePath", "absolute_path", "notebook_path", "path", "file")
_COMMAND_KEYS = ("command", "cmd")
_OTHER_KEYS = ("url", "query", "pattern", "skill", "subject", "description", "name", "prompt")
_SHELL_WRAPPER = ("-lc", "-c", "-Command")
_LONG_ABSOLUTE_PATH = re.compile(r"(?:/|[A-Za-z]:).{60}")
_SUBJECT_WIDTH = 90  # Room for a deep path or a typical command.


def argument(arguments: Any, keys: tuple[str, ...]) -> str:
    """The first of these arguments that is text, or a command as a list."""
    if not isinstance(arguments, dict):
        return ""
    for key in keys:
        value = arguments.get(key)
        if isinstance(value, list) and value and all(isinstance(word, str) for word in value):
            is_wrapped = len(value) == 3 and value[1] in _SHELL_WRAPPER  # As in bash -lc COMMAND.
            return str(value[2]) if is_wrapped else " ".join(value)
        if isinstance(value, str) and value:
            return value
    return ""


def path_in(arguments: Any) -> str:
    return argument(arguments, _PATH_KEYS)


def command_in(arguments: Any) -> str:
    return argument(arguments, _COMMAND_KEYS)


def tool_label(tool: str, arguments: Any, folder: str = "") -> str:
    """Paths below `folder` are shown from there."""
    if isinstance(arguments, dict):
        keys = (*_COMMAND_KEYS, "pattern", *_PATH_KEYS, *_OTHER_KEYS, *arguments)
        subject = argument(arguments, keys)
    else:
        subject = arguments if isinstance(arguments, str) else ""
    subject = subject[: _SUBJECT_WIDTH * 8]
    if len(folder) > 1:
        subject = subject.removeprefix(f"cd {folder} && ")
        subject = subject.replace(f"{folder}/", "").replace(f"{folder}\\", "")
    is_long = len(subject) > _SUBJECT_WIDTH or _LONG_ABSOLUTE_PATH.match(subject)
    if is_long and subject == path_in(arguments):
        # A narrow column would otherwise show only the folders, which many files share.
        subject = "/".join([ELLIPSIS, *re.split(r"[/\\]", subject)[-2:]])
    name = re.sub(r"^mcp__(.+?)__", r"\1:", tool)
    return f"{name} {one_line(subject, _SUBJECT_WIDTH)}".strip()
