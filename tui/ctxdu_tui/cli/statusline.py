"""`ctxdu statusline`: what Claude Code runs after each turn."""

import click

from ctxdu_tui import agent_hooks


@click.command("statusline")
def command() -> int:
    """Print one line for Claude Code's status line, from its JSON on standard input."""
    return agent_hooks.statusline()
