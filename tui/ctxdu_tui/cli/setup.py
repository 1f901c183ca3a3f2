"""`ctxdu setup`: prints the settings for the status line and the hook."""

import json
import shlex
import shutil
import sys

import click

from ctxdu.inspection.hooks import settings_path, settings_snippet
from ctxdu_tui import terminal


@click.command("setup")
def command() -> None:
    """Print the Claude Code settings for the status line and the hook. Edits nothing."""
    program = "ctxdu" if shutil.which("ctxdu") else shlex.join([sys.executable, "-m", "ctxdu_tui"])
    terminal.note(f"Merge this into {settings_path()}:")
    terminal.emit(json.dumps(settings_snippet(program), indent=2) + "\n")
