"""`ctxdu setup`: prints the settings that run ctxdu inside an agent."""

import click

from ctxdu.clients import client_names
from ctxdu_tui import agent_hooks


@click.command("setup")
@click.option(
    "--client",
    type=click.Choice(client_names(), case_sensitive=False),
    help="Whose settings. By default Claude Code's.",
)
def command(client: str | None) -> None:
    """Print an agent's settings for ctxdu's hooks and status line. Edits nothing."""
    agent_hooks.setup(client)
