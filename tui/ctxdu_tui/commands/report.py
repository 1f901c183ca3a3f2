import json

import click

from ctxdu.fit import Fit
from ctxdu.outputs.report import report_data
from ctxdu.outputs.table import markdown_report
from ctxdu_tui import terminal
from ctxdu_tui.commands.shared import Command, fitted, takes_source
from ctxdu_tui.inspection import Inspection

DEFAULT_TOP = 8


def takes_format(command: Command) -> Command:
    command = click.option("--markdown", is_flag=True, help="Print a Markdown table.")(command)
    return click.option("--json", "as_json", is_flag=True, help="Print JSON, with every item.")(
        command
    )


@click.command("report")
@takes_source()
@takes_format
@click.option("--all", "every_item", is_flag=True, help="List every item, not just the largest.")
def command(inspection: Inspection, as_json: bool, markdown: bool, every_item: bool) -> None:
    """Print the allocation table."""
    print_report(fitted(inspection), as_json, markdown, None if every_item else DEFAULT_TOP)


def print_report(result: Fit, as_json: bool, markdown: bool, top: int | None) -> None:
    if as_json and markdown:
        raise click.UsageError("choose --json or --markdown, not both")
    if as_json:
        terminal.emit(json.dumps(report_data(result), indent=2) + "\n")
    elif markdown:
        terminal.emit(markdown_report(result, top))
    else:
        print_table(result, top)


def print_table(result: Fit, top: int | None) -> None:
    from ctxdu_tui.plain_table import plain_table

    terminal.emit_styled(plain_table(result, top))
