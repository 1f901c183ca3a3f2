import json
import shlex
import shutil
import sys

import click

from ctxdu.io.folders import claude_home
from ctxdu_tui import terminal


@click.command("setup")
def command() -> None:
    """Print the Claude Code settings for the status line and the hook. Edits nothing."""
    program = "ctxdu" if shutil.which("ctxdu") else shlex.join([sys.executable, "-m", "ctxdu_tui"])
    hook = {"matcher": "compact", "hooks": [{"type": "command", "command": f"{program} hook"}]}
    settings = {
        "statusLine": {"type": "command", "command": f"{program} statusline"},
        "hooks": {"SessionStart": [hook]},
    }
    terminal.note(f"Merge this into {claude_home() / 'settings.json'}:")
    terminal.emit(json.dumps(settings, indent=2) + "\n")
