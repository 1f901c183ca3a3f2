"""Opens the user's editor at a line."""

import os
import shlex
import subprocess
from pathlib import Path
from typing import Any

from textual.app import App, SuspendNotSupported

from ctxdu.model.review import Location

# These editors take PATH:LINE, after the flags given here. All others take +LINE PATH.
_FLAGS_BEFORE_PATH_AND_LINE = {
    "code": ["-g"],
    "codium": ["-g"],
    "cursor": ["-g"],
    "subl": [],
    "zed": [],
    "hx": [],
}


def open_in_editor(app: App[Any], location: Location) -> str:
    """Returns when the editor does, with what went wrong, if anything did."""
    try:
        command = _editor_command(location)
        with app.suspend():
            return _run(command)
    except (SuspendNotSupported, ValueError, IndexError) as error:
        return str(error)


def _editor_command(location: Location) -> list[str]:
    editor = shlex.split(os.environ.get("EDITOR") or os.environ.get("VISUAL") or "vi")
    flags = _FLAGS_BEFORE_PATH_AND_LINE.get(Path(editor[0]).stem)
    if flags is None:
        return [*editor, f"+{location.line}", location.path]
    return [*editor, *flags, f"{location.path}:{location.line}"]


def _run(command: list[str]) -> str:
    """Never raises: the app must get its terminal back."""
    try:
        subprocess.run(command, check=False)
    except OSError as error:
        return f"{command[0]}: {error.strerror}"
    return ""
