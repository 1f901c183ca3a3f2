"""`ctxdu sessions`: every agent's transcripts."""

import time
from collections.abc import Sequence
from dataclasses import replace

import click

from ctxdu.clients import client_names
from ctxdu.inspection.sessions import read_sessions
from ctxdu.model.amounts import counted
from ctxdu.outputs.json_report import sessions_json
from ctxdu.outputs.masking import outgoing
from ctxdu.sessions.rows import (
    DEFAULT_SINCE,
    SESSION_ORDERS,
    Ranking,
    SessionOrder,
    SessionQuery,
    Sessions,
    in_order,
    parse_since,
)
from ctxdu_tui import terminal
from ctxdu_tui.safe_text import safe_line

_WIDEST_CELL = 60
_EXPENSES_SHOWN = 30


def checked_period(text: str) -> str:
    """Checked, but left as it was spelled, for the screen's title."""
    parse_since(text)
    return text.strip().lower()


@click.command("sessions")
@click.option(
    "--since",
    type=checked_period,
    default=DEFAULT_SINCE,
    show_default=True,
    metavar="PERIOD",
    help="Only those active in the last 30m, 12h, 7d or the like; or all.",
)
@click.option("--client", type=click.Choice(client_names()), help="Only this client's.")
@click.option(
    "--sort",
    "order",
    type=click.Choice([*SESSION_ORDERS, "cost"]),
    callback=lambda context, option, order: "spend" if order == "cost" else order,
    default="urgency",
    show_default=True,
    help="cost is another name for spend.",
)
@click.option(
    "--filter",
    "words",
    default="",
    metavar="WORDS",
    help="Only those with these words in their folder, title, client or model.",
)
@click.option("--ranking", "with_ranking", is_flag=True, help="Print what cost most across them.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON.")
def command(
    since: str,
    client: str | None,
    order: SessionOrder,
    words: str,
    with_ranking: bool,
    as_json: bool,
) -> None:
    """List every agent's transcripts, live, the most urgent first.

    Prints a table instead when standard output is not a terminal.
    """
    if terminal.is_interactive() and not (as_json or with_ranking):
        from ctxdu_tui.cli.inspect import show_sessions

        source = click.get_current_context().get_parameter_source("since")
        asked = None if source is click.core.ParameterSource.DEFAULT else since
        show_sessions(SessionQuery(since=asked, client=client, order=order, filter=words))
        return
    seconds = parse_since(since)
    sessions, ranking = read_sessions(
        seconds, client=client, words=words, with_ranking=with_ranking
    )
    sessions = replace(sessions, rows=tuple(in_order(sessions.rows, order)))
    if ranking and ranking.failed:
        terminal.warn(f"the ranking leaves out {counted(ranking.failed, 'unreadable transcript')}")
    if as_json:
        terminal.emit(sessions_json(sessions, ranking))
    elif not sessions.rows:
        hint = "" if seconds is None else " `--since all` looks further back."
        matching = f" that match the filter '{safe_line(words)}'" if words else ""
        terminal.emit(f"No transcripts were found{matching}.{hint}\n")
    else:
        terminal.emit(_table(sessions, ranking))


def _table(sessions: Sessions, ranking: Ranking | None) -> str:
    from ctxdu.outputs import sessions as output  # Late: --json starts sooner without it.

    if ranking is None:
        cells = list(output.session_cells(sessions.rows, time.time()))
        lines = aligned((*output.SESSION_COLUMNS, ""), cells)
    else:
        cells = list(output.ranking_cells(ranking))
        lines = aligned(output.RANKING_COLUMNS, cells[:_EXPENSES_SHOWN])
        if len(cells) > _EXPENSES_SHOWN:
            lines.append(f"and {len(cells) - _EXPENSES_SHOWN:,} more, which --json lists")
        lines += ["", "Each kind divides the same tokens in its own way, so kinds do not add up."]
    return "\n".join([*lines, "", output.total_words(sessions), "~ marks an estimate."]) + "\n"


def aligned(headings: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    """The last column is left at its full length."""
    from rich.cells import cell_len

    from ctxdu.outputs import sessions as output
    from ctxdu_tui.cells import clipped, clipped_path

    rows = [[*map(outgoing, row)] for row in rows]
    *columns, last = ([*map(safe_line, column)] for column in zip(headings, *rows, strict=True))
    padded = []
    for column in columns:
        width = min(_WIDEST_CELL, max(map(cell_len, column)))
        if column[0] in output.FIGURE_COLUMNS:
            padded.append([cell.rjust(width) for cell in column])
        elif column[0] in output.PATH_COLUMNS:
            padded.append([clipped_path(cell, width) for cell in column])
        else:
            padded.append([clipped(cell, width) for cell in column])
    return ["  ".join(cells).rstrip() for cells in zip(*padded, last, strict=True)]
