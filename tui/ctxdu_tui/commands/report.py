import json

import click

from ctxdu.errors import InputError
from ctxdu.fit import Fit
from ctxdu.outputs.report import report_data
from ctxdu.outputs.table import escaped, markdown_report
from ctxdu_tui import terminal
from ctxdu_tui.commands.shared import Command, fitted, takes_source
from ctxdu_tui.inspection import Inspection
from ctxdu_tui.safe_text import safe_line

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
@click.option("--receipt", is_flag=True, help="Print what the last compaction's summary lost.")
def command(
    inspection: Inspection, as_json: bool, markdown: bool, every_item: bool, receipt: bool
) -> None:
    """Print the allocation table."""
    if receipt:
        _print_receipt(fitted(inspection.with_options(history=True)), as_json, markdown)
    else:
        print_report(fitted(inspection), as_json, markdown, None if every_item else DEFAULT_TOP)


def _print_receipt(result: Fit, as_json: bool, markdown: bool) -> None:
    from ctxdu.outputs.receipt import headline, receipt_data, receipt_lines, receipt_of

    if result.context.kind != "transcript":
        raise InputError(result.context.name, "only a transcript has a receipt")
    receipt = receipt_of(result)
    if as_json:
        print_json(report_data(result) | {"receipt": receipt_data(receipt)})
        return
    lines = (
        f"- {escaped(line)}" if markdown else safe_line(line) for _, line in receipt_lines(receipt)
    )
    terminal.emit("\n".join([headline(receipt), *lines]) + "\n")


def print_json(data: object) -> None:
    terminal.emit(json.dumps(data, indent=2) + "\n")


def print_report(result: Fit, as_json: bool, markdown: bool, top: int | None) -> None:
    if as_json and markdown:
        raise click.UsageError("choose --json or --markdown, not both")
    if as_json:
        print_json(report_data(result))
    elif markdown:
        terminal.emit(markdown_report(result, top))
    else:
        print_table(result, top)


def print_table(result: Fit, top: int | None) -> None:
    from ctxdu_tui.plain_table import plain_table

    terminal.emit_styled(plain_table(result, top))
