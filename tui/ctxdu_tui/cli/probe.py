"""`ctxdu probe`: starts one MCP server, with the user's consent, and saves its list of tools."""

import sys
from pathlib import Path

import click

from ctxdu.model.amounts import counted
from ctxdu.model.errors import CtxduError
from ctxdu_tui import terminal

_USUAL_SECONDS = 30  # Chosen: time for npx or uvx to fetch a server on first use.
_MOST_SECONDS = 3600


@click.command("probe")
@click.argument("server")
@click.argument("folder", default=".", type=click.Path(path_type=Path))
@click.option("--client", metavar="NAME", help="Whose settings to look in.")
@click.option(
    "--timeout",
    type=click.FloatRange(0, _MOST_SECONDS, min_open=True),
    default=_USUAL_SECONDS,
    metavar="SECONDS",
    help=f"How long to wait for the list. The default is {_USUAL_SECONDS}.",
)
@click.option("--yes", is_flag=True, help="Start it without asking.")
def command(server: str, folder: Path, client: str | None, timeout: float, yes: bool) -> None:
    """Start an MCP server and save its list of tools, so that a review can size it."""
    # Imported late, because --help loads every command.
    from ctxdu.inspection.probe import description_of, probe, require_sdk
    from ctxdu.inspection.probe.target import find_target

    target = find_target(server, folder, client)
    require_sdk()
    for line in description_of(target):
        terminal.note(line)
    if not yes:
        _ask_first()
    tools, warnings = probe(target, timeout)
    for warning in warnings:
        terminal.warn(warning)
    terminal.note(f"Saved {counted(tools, 'tool')}. Commit the file, and `ctxdu check` counts it.")
    terminal.emit(f"{target.saved_as}\n")


def _ask_first() -> None:
    if not (sys.stdin and sys.stdin.isatty() and sys.stderr.isatty()):
        raise CtxduError("nothing was started: there is no terminal to ask in; give --yes")
    terminal.note("It will run with all your rights. Start it? [y/N]")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise CtxduError("nothing was started")
