"""Opens the user's editor at a line."""

import os
import subprocess
from typing import Any

from textual.app import App, SuspendNotSupported

from ctxdu.io import platforms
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
_TAKE_NO_LINE = ("notepad", "notepad++", "open")


def open_in_editor(app: App[Any], location: Location) -> str:
    """Returns when the editor does, with what went wrong, if anything did."""
    try:
        command = _editor_command(location)
        with app.suspend():
            return _run(command)
    except (SuspendNotSupported, ValueError, IndexError) as error:
        return str(error)


def _editor_command(location: Location) -> list[str]:
    setting = os.environ.get("EDITOR") or os.environ.get("VISUAL") or platforms.usual_editor()
    editor = platforms.command_words(setting)
    name = platforms.program_name(editor[0])
    if name in _TAKE_NO_LINE:
        return [*editor, location.path]
    flags = _FLAGS_BEFORE_PATH_AND_LINE.get(name)
    if flags is None:
        return [*editor, f"+{location.line}", location.path]
    return [*editor, *flags, f"{location.path}:{location.line}"]


def _run(command: list[str]) -> str:
    """Never raises: the app must get its terminal back."""
    if not platforms.is_safe_to_start(command):
        return f"{command[0]} is a batch file, which cannot be given this file's name safely"
    try:
        subprocess.run(command, check=False)
    except OSError as error:
        return f"{command[0]}: {error.strerror}"
    return ""
