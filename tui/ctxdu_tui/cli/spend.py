"""`ctxdu spend`: where a period's tokens went."""

import time
from collections.abc import Iterator, Sequence

import click

from ctxdu.clients import client_names
from ctxdu.inspection.sessions import read_spend
from ctxdu.model.amounts import counted
from ctxdu.model.spend import dollars
from ctxdu.outputs import sessions as output
from ctxdu.sessions.breakdown import Breakdown, Row
from ctxdu.sessions.rows import DEFAULT_SINCE, SessionQuery, parse_since
from ctxdu_tui import terminal
from ctxdu_tui.cli.sessions import aligned, checked_period
from ctxdu_tui.safe_text import safe_line


@click.command("spend")
@click.option(
    "--since",
    type=checked_period,
    metavar="PERIOD",
    help=f"The calls of the last 30m, 12h, 7d or the like; or all.  [default: {DEFAULT_SINCE}]",
)
@click.option("--client", type=click.Choice(client_names()), help="Only this client's.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(since: str | None, client: str | None, as_json: bool) -> None:
    """Show where a period's tokens and quota went, by cause, day, project and model.

    Prints tables instead when standard output is not a terminal.
    """
    if terminal.is_interactive() and not as_json:
        from ctxdu_tui.cli.inspect import show_sessions

        show_sessions(SessionQuery(since=since, client=client), on_spend=True)
        return
    since = since or DEFAULT_SINCE
    breakdown = read_spend(parse_since(since), client=client)
    if breakdown.failed:
        terminal.warn(f"the figures leave out {counted(breakdown.failed, 'unreadable transcript')}")
    if as_json:
        terminal.emit(output.breakdown_json(breakdown))
    else:
        terminal.emit("".join(f"{line}\n" for line in _lines(breakdown, since)))


def _lines(breakdown: Breakdown, since: str) -> Iterator[str]:
    yield from output.heading_lines(breakdown, since)
    if breakdown.spend.calls:
        yield from _table("Cause", breakdown.causes, breakdown)
        for change in breakdown.advice:
            yield ""
            yield safe_line(f"Saves up to {dollars(change.saving)}: {change.change}")
            yield safe_line(f"  {change.reason}")
            yield safe_line(f"  {change.where}: {change.setting}")
        yield from _table("Day", breakdown.days, breakdown)
        yield from _table("Project", breakdown.projects, breakdown)
        yield from _table("Model", breakdown.models, breakdown)
    for window in breakdown.quota:
        if window.is_latest:
            yield ""
            yield from map(safe_line, output.quota_lines(window, time.time()))
    if breakdown.spend.calls:
        yield from ("", output.MARKS)


def _table(subject: str, rows: Sequence[Row], breakdown: Breakdown) -> list[str]:
    headings, *cells = output.row_cells(subject, rows, breakdown)
    return ["", *aligned(headings, cells)]
