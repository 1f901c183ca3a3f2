"""`ctxdu statusline` and `ctxdu hook`, which agents run, and `ctxdu setup` for their settings.

The first two always succeed, since a failing hook can block the user's compaction. They start
without the command-line parser, and so live outside `cli`: the status line runs after every turn.
"""

import contextlib
import json
import os
import sys
import time
from collections.abc import Callable
from pathlib import Path

from ctxdu.inspection.hooks import take_reading
from ctxdu.io.values import number
from ctxdu.outputs.status_line import USUAL_WIDTH, status_line
from ctxdu_tui import terminal
from ctxdu_tui.exit_status import FINE
from ctxdu_tui.safe_text import safe, safe_line

PLUGIN = Path(__file__).with_name("claude_plugin")
_STATUS_MARGINS = 4  # Claude Code leaves two columns free on each side.


def statusline() -> int:
    """Print one line for Claude Code's status line, from its JSON on standard input."""

    # The output is a pipe, so only this variable tells the terminal's width.
    columns = number(os.environ.get("COLUMNS"))
    width = max(1, columns - _STATUS_MARGINS) if columns else USUAL_WIDTH

    def line(given: object) -> str:
        return safe_line(status_line(take_reading(given), time.time(), width)) + "\n"

    return _answer(line, otherwise=status_line(None, time.time(), width) + "\n")


def hook(*flags: str) -> int:
    """Give a compaction the Preserve list, and afterwards give back what it lost.

    An agent runs this, with its event as JSON on standard input. See `ctxdu setup`.
    """

    def output(given: object) -> str:
        from ctxdu.inspection.compaction_hooks import Caller, answer_hook
        from ctxdu.inspection.plugin import answer_plugin

        if "--plugin-module" in flags:
            return json.dumps(answer_plugin(given))
        caller = Caller(
            client=flags[flags.index("--client") + 1] if "--client" in flags else None,
            is_plugin="--plugin" in flags,
            program=_program_for_an_agent(),
        )
        return answer_hook(given, caller, safe)

    return _answer(output, otherwise="")


def _answer(write: Callable[[object], str], otherwise: str) -> int:
    output = otherwise
    with contextlib.suppress(Exception):
        given = None if sys.stdin.isatty() else json.loads(terminal.read_input())
        output = write(given)
    with contextlib.suppress(Exception):
        terminal.emit(output)
    return FINE


def setup(client: str | None = None) -> None:
    """Print an agent's settings for ctxdu's hooks and status line. Edits nothing."""
    from ctxdu.inspection.compaction_hooks import hooks_of
    from ctxdu.io.platforms import hook_command

    hooks = hooks_of(client)
    terminal.note(f"Merge this into {hooks.settings_path()}:")
    terminal.emit(json.dumps(hooks.settings(hook_command(*_this_program())), indent=2) + "\n")
    if hooks.advice:
        terminal.note(hooks.advice)
    if hooks.has_plugin:
        add = hook_command("claude", "plugin", "marketplace", "add", PLUGIN.as_posix())
        terminal.note(
            "To trim a running session in place, also install the plugin. "
            f"It needs ctxdu on the PATH.\n  {add}\n  claude plugin install ctxdu@ctxdu"
        )


def _program_for_an_agent() -> list[str]:
    """The bare name where that works, since it is what people's permission rules allow."""
    import shutil

    return ["ctxdu"] if shutil.which("ctxdu") else _this_program()


def _this_program() -> list[str]:
    """By its absolute path, since hooks run with another PATH."""
    import shutil  # The status line has no need of it.

    started_as = Path(sys.argv[0])
    if started_as.stem == "ctxdu" and (script := shutil.which(str(started_as.absolute()))):
        return [script]
    # -P keeps a project's own modules from being imported in place of ctxdu's libraries.
    return [sys.executable, "-P", "-m", "ctxdu_tui"]
