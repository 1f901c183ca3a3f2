"""`ctxdu hook`: what Claude Code runs after a compaction."""

import click

from ctxdu_tui import agent_hooks


@click.command("hook")
def command() -> int:
    """As a SessionStart hook, give back the goal, rules, pins and steps a compaction lost."""
    return agent_hooks.hook()
