"""Prints a report for a pipe or a plain terminal: as a table, Markdown or JSON."""

import json
import os
import shutil
from collections.abc import Sequence

import click

from ctxdu.model.fitted import Fit
from ctxdu.outputs import wording
from ctxdu.outputs.markdown import markdown_report
from ctxdu.outputs.masking import outgoing
from ctxdu.outputs.table import Table, TableRow
from ctxdu_tui import terminal
from ctxdu_tui.safe_text import inert, safe, safe_line

_WIDEST_NAME, _ROOM_FOR_A_NOTE = 72, 26


def print_text(text: str) -> None:
    terminal.emit(inert(safe(text)))


def print_json(data: object) -> None:
    terminal.emit(inert(json.dumps(data, indent=2)) + "\n")


def print_report(
    result: Fit,
    shown: Sequence[Table],
    *,
    markdown: bool,
    advice: Sequence[str] = (),
    client: str = "",
) -> None:
    """`client` is for the heading of Markdown."""
    if markdown:
        print_text(markdown_report(result, shown, advice, client))
    else:
        terminal.emit_styled(inert(_plain_table(result, shown, advice)))


def _plain_table(result: Fit, shown: Sequence[Table], advice: Sequence[str]) -> str:
    heading = " · ".join(["ctxdu", result.context.name, *wording.settings(result)])
    lines = [
        safe_line(heading),
        *filter(None, map(safe_line, [wording.window_summary(result), wording.assumption(result)])),
    ]
    if advice:
        lines += ["", *map(safe_line, advice)]
    for table in shown:
        lines += ["", *_aligned([TableRow(table.title, table.columns, ""), *table.rows])]
    if result.is_estimate:
        lines += ["", f"{wording.ESTIMATE_MARK} marks an estimate."]
    return "\n".join(lines) + "\n"


def _aligned(rows: Sequence[TableRow]) -> list[str]:
    # Imported late, since JSON has no need of rich.
    from rich.cells import cell_len

    from ctxdu_tui.cells import clipped

    widths = [max(map(len, column)) + 2 for column in zip(*(r.figures for r in rows), strict=True)]
    names = [safe_line(f"  {row.name}" if row.is_item else row.name) for row in rows]
    names = [outgoing(name) for name in names]
    name_width = min(max(map(cell_len, names)), _WIDEST_NAME)
    if terminal.is_interactive():
        room = shutil.get_terminal_size().columns - sum(widths) - _ROOM_FOR_A_NOTE
        name_width = min(name_width, max(20, room))
    has_colour = terminal.is_interactive() and not os.environ.get("NO_COLOR")
    lines = []
    for row, name in zip(rows, names, strict=True):
        cells = "".join(map(str.rjust, row.figures, widths))
        line = f"{clipped(name, name_width)}{cells}  {safe_line(row.note)}".rstrip()
        lines.append(click.style(line, bold=True) if has_colour and not row.is_item else line)
    return lines
