"""`ctxdu statusline` and `ctxdu hook`, which Claude Code runs, and `ctxdu setup` for its settings.

The first two always succeed, since a failing hook can block the user's compaction. They start
without the command-line parser, and so live outside `cli`: the status line runs after every turn.
"""

import contextlib
import json
import sys
import time
from collections.abc import Callable
from pathlib import Path

from ctxdu.inspection.hooks import lost_work, settings_to_merge, take_reading
from ctxdu.outputs.status_line import status_line
from ctxdu_tui import terminal
from ctxdu_tui.exit_status import FINE
from ctxdu_tui.safe_text import safe, safe_line


def statusline() -> int:
    """Print one line for Claude Code's status line, from its JSON on standard input."""

    def line(given: object) -> str:
        return safe_line(status_line(take_reading(given), time.time())) + "\n"

    return _answer(line, otherwise=status_line(None, time.time()) + "\n")


def hook() -> int:
    """As a SessionStart hook, give back the messages, pins and steps that a compaction lost."""
    return _answer(lambda given: safe(lost_work(given)), otherwise="")


def _answer(write: Callable[[object], str], otherwise: str) -> int:
    output = otherwise
    with contextlib.suppress(Exception):
        given = None if sys.stdin.isatty() else json.loads(terminal.read_input())
        output = write(given)
    with contextlib.suppress(Exception):
        terminal.emit(output)
    return FINE


def setup() -> None:
    """Print the Claude Code settings for the status line and the hook. Edits nothing."""
    path, settings = settings_to_merge(_this_program())
    terminal.note(f"Merge this into {path}:")
    terminal.emit(json.dumps(settings, indent=2) + "\n")


def _this_program() -> list[str]:
    """By its absolute path, since hooks run with another PATH."""
    import shutil  # The status line has no need of it.

    started_as = Path(sys.argv[0])
    if started_as.stem == "ctxdu" and (script := shutil.which(str(started_as.absolute()))):
        return [script]
    # -P keeps a project's own modules from being imported in place of ctxdu's libraries.
    return [sys.executable, "-P", "-m", "ctxdu_tui"]
