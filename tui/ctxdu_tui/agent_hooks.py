"""What Claude Code runs: the status line and the hook.

Both always succeed, since a failing hook can block the user's compaction. They start without the
command-line parser, because the status line runs after every turn.
"""

import contextlib
import json
import sys
import time
from collections.abc import Callable

from ctxdu.inspection.hooks import lost_work, take_reading
from ctxdu.outputs.status_line import status_line
from ctxdu_tui import terminal
from ctxdu_tui.exit_status import FINE
from ctxdu_tui.safe_text import safe, safe_line


def statusline() -> int:
    def line(given: object) -> str:
        return safe_line(status_line(take_reading(given), time.time())) + "\n"

    return _answer(line, otherwise=status_line(None, time.time()) + "\n")


def hook() -> int:
    return _answer(lambda given: safe(lost_work(given)), otherwise="")


def _answer(write: Callable[[object], str], otherwise: str) -> int:
    output = otherwise
    with contextlib.suppress(Exception):
        given = None if sys.stdin.isatty() else json.loads(terminal.read_input())
        output = write(given)
    with contextlib.suppress(Exception):
        terminal.emit(output)
    return FINE
