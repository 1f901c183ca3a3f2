"""`ctxdu setup`: prints the settings for the status line and the hook."""

import json
import shutil
import sys
from pathlib import Path

import click

from ctxdu.inspection.disk import platforms
from ctxdu.inspection.hooks import settings_path, settings_snippet
from ctxdu_tui import terminal


@click.command("setup")
def command() -> None:
    """Print the Claude Code settings for the status line and the hook. Edits nothing."""
    terminal.note(f"Merge this into {settings_path()}:")
    terminal.emit(json.dumps(settings_snippet(_this_program()), indent=2) + "\n")


def _this_program() -> str:
    """By its absolute path, since hooks run with another PATH."""
    started_as = Path(sys.argv[0])
    if started_as.stem == "ctxdu" and (script := shutil.which(str(started_as.absolute()))):
        return platforms.hook_command(script)
    # -P keeps a project's own modules from being imported in place of ctxdu's libraries.
    return platforms.hook_command(sys.executable, "-P", "-m", "ctxdu_tui")
