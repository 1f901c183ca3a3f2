"""What Claude Code runs: the status line and the hook.

Both always succeed, since a failing hook can block the user's compaction. They start without the
command-line parser, because the status line runs after every turn.
"""

import contextlib
import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from ctxdu.clients.claude_code.reader import prompt_size
from ctxdu.clients.events import Thread
from ctxdu.inspection import Source
from ctxdu.io.secrets import masked
from ctxdu.io.state import Store
from ctxdu.io.values import number, table, text
from ctxdu.model import Choices, Context
from ctxdu.model.errors import CtxduError
from ctxdu.model.options import Options
from ctxdu.model.text import one_line
from ctxdu.sources.transcript.window import compaction_point
from ctxdu_tui import terminal
from ctxdu_tui.safe_text import safe, safe_line

LONGEST_HOOK_OUTPUT = 10_000
_SMALLEST_WINDOW = 4000
_NO_FIGURES = "ctxdu: no usage yet\n"


def answer(write: Callable[[dict[str, Any]], str], otherwise: str = "") -> int:
    output = otherwise
    with contextlib.suppress(Exception):
        output = write(table(None if sys.stdin.isatty() else json.loads(terminal.read_input())))
    with contextlib.suppress(Exception):
        terminal.emit(output)
    return 0


def statusline() -> int:
    return answer(_status, _NO_FIGURES)


def hook() -> int:
    return answer(_lost_work)


def _status(status: dict[str, Any]) -> str:
    given, path = table(status.get("context_window")), text(status.get("transcript_path"))
    window, used = (
        number(given.get("context_window_size")),
        prompt_size(table(given.get("current_usage"))),
    )
    window, context = window if window >= _SMALLEST_WINDOW else 0, None
    with contextlib.suppress(CtxduError):
        if path and window:
            Store(Path(path)).set_window(window)
    with contextlib.suppress(CtxduError):
        if path and Path(path).is_file():
            context = Source(path).load(Options(window=window or None, rough=True))
    usage = context.facts.usage if context and context.facts.transcript else None
    window = window or (usage.total if usage else 0)
    # Just after a compaction there is no provider figure, so the estimate stands in.
    mark, used = ("", used) if used else ("~", usage.used if usage else 0)
    if not used or not window:
        return _NO_FIGURES
    limit = context.budget if context and usage else compaction_point(Thread("claude-code"), window)
    parts = [
        f"{mark}{used * 100 // window}% of {_thousands(window)} used",
        f"{mark}{_thousands(max(0, (limit or 0) - used))} until compaction",
        _largest(context) if context and usage else "",
    ]
    return safe_line(" · ".join(filter(None, parts))) + "\n"


def _largest(context: Context) -> str:
    """The largest item that the user can do something about."""
    items = (item for item in context.items() if not item.protected)
    if (item := max(items, key=lambda item: item.size or 0, default=None)) is None:
        return ""
    return f"largest: {one_line(masked(item.label), 48)} (~{_thousands(item.size or 0)})"


def _thousands(tokens: int) -> str:
    return f"{tokens // 1000}k" if tokens >= 1000 else str(tokens)


def _lost_work(event: dict[str, Any]) -> str:
    if (event.get("hook_event_name"), event.get("source")) != ("SessionStart", "compact"):
        return ""
    from ctxdu.compaction.receipt import Check
    from ctxdu.fit import fit
    from ctxdu.inspection.compacting import receipt_of, restoration

    path = Path(text(event.get("transcript_path")))
    if not path.is_file():
        return ""
    context = Source(str(path)).load(Options(history=True, rough=True))
    result, work = fit(context, Choices(pins=Store(path).read().pins)), context.facts.work
    if (receipt := receipt_of(result)) and work.compacted and work.compacted.is_fresh:
        pins = [check for check in receipt.missing if check.pin]
    else:
        # The hook can run before the summary reaches the log. Any pin may then be lost.
        pins = [Check("pin", item.label, None, item) for item in result.pinned]
    steps = [
        Check("todo", todo.title + " (in progress)" * (todo.status == "active"), None)
        for todo in work.todos
        if todo.is_open
    ]
    return safe(restoration([*pins, *steps], longest=LONGEST_HOOK_OUTPUT))
