"""`ctxdu report`: prints the allocation table."""

import json
from collections.abc import Sequence

import click

from ctxdu.inspection import Inspection
from ctxdu.model.errors import InputError
from ctxdu.model.fitted import Fit
from ctxdu.outputs.markdown import escaped, markdown_report
from ctxdu.outputs.remedies import remedies_text, ticked
from ctxdu.outputs.report import report_data
from ctxdu.outputs.spend_tables import spend_tables
from ctxdu.outputs.table import Table, tables
from ctxdu.outputs.verdict import verdict_lines
from ctxdu.outputs.work import work_data
from ctxdu_tui import terminal
from ctxdu_tui.build_logs import inert
from ctxdu_tui.cli.options import Handler, takes_source
from ctxdu_tui.cli.running import fitted
from ctxdu_tui.safe_text import safe, safe_line

DEFAULT_TOP = 8


def takes_format(command: Handler) -> Handler:
    command = click.option("--markdown", is_flag=True, help="Print a Markdown table.")(command)
    return click.option("--json", "as_json", is_flag=True, help="Print JSON, with every item.")(
        command
    )


@click.command("report")
@takes_source()
@takes_format
@click.option("--all", "every_item", is_flag=True, help="List every item, not just the largest.")
@click.option("--spend", is_flag=True, help="Read all of a long transcript, to add up its spend.")
@click.option(
    "--sort",
    type=click.Choice(["size", "carried"]),
    default="size",
    help="Order a table's items by size, or by size times the calls that sent them.",
)
@click.option("--remedies", is_flag=True, help="Print the remedies that --apply names, or all.")
@click.option("--patch", is_flag=True, help="Print those remedies as a diff for git apply.")
@click.option("--receipt", is_flag=True, help="Print what the last compaction's summary lost.")
def command(
    inspection: Inspection,
    as_json: bool,
    markdown: bool,
    every_item: bool,
    receipt: bool,
    remedies: bool,
    patch: bool,
    spend: bool,
    sort: str,
) -> None:
    """Print the allocation table."""
    if patch:
        if as_json or markdown or remedies or receipt:
            raise click.UsageError("--patch prints only a diff; give it no other format")
        _print_patch(inspection)
        return
    if receipt:
        _print_receipt(inspection.with_options(history=True), as_json, markdown)
        return
    if spend:
        inspection = inspection.with_options(history=True)
    elif as_json:
        inspection = inspection.with_options(quick_work=True)
    result = fitted(inspection)
    by_carried = sort == "carried"
    if (spend or by_carried) and result.context.facts.transcript is None:
        raise InputError(result.context.name, "only a transcript has spend and carried tokens")
    if remedies:
        _print(remedies_text(result, ticked(result) or result.context.facts.findings))
    elif as_json:
        data = report_data(result, inspection.verdict(result))
        if result.context.facts.transcript:
            data["work"] = work_data(result, redact=inspection.options.redact)
        print_report(result, (), data, markdown)
    else:
        top = None if every_item else DEFAULT_TOP
        print_tables(inspection, result, top, markdown, by_carried=by_carried)


def print_tables(
    inspection: Inspection,
    result: Fit,
    top: int | None = DEFAULT_TOP,
    markdown: bool = False,
    *,
    by_carried: bool = False,
) -> None:
    shown = [*tables(result, top, by_carried=by_carried), *spend_tables(result, top)]
    advice = verdict_lines(inspection.verdict(result), inspection.now())
    print_report(result, shown, markdown=markdown, advice=advice)


def _print_patch(inspection: Inspection) -> None:
    from ctxdu.inspection.patching import patch_of
    from ctxdu.outputs.patch import patch_notes, patch_summary

    patch, after = patch_of(fitted(inspection), inspection.choices.remedies)
    terminal.emit(patch.text)
    for line in (*patch_notes(patch), patch_summary(patch, after)):
        terminal.note_line(line)


def _print_receipt(inspection: Inspection, as_json: bool, markdown: bool) -> None:
    from ctxdu.compaction.receipt import receipt_of
    from ctxdu.outputs.receipt import headline, receipt_data, receipt_lines

    result = fitted(inspection)
    if result.context.facts.transcript is None:
        raise InputError(result.context.name, "only a transcript has a receipt")
    receipt = receipt_of(result)
    if as_json:
        data = report_data(result, inspection.verdict(result))
        print_json(data | {"receipt": receipt_data(receipt)})
        return
    lines = (
        f"- {escaped(safe_line(line))}" if markdown else safe_line(line)
        for _, line in receipt_lines(receipt)
    )
    _print("\n".join([safe_line(headline(receipt)), *lines]) + "\n")


def _print(text: str) -> None:
    terminal.emit(inert(safe(text)))


def print_json(data: object) -> None:
    terminal.emit(inert(json.dumps(data, indent=2)) + "\n")


def print_report(
    result: Fit,
    shown: Sequence[Table],
    data: object = None,
    markdown: bool = False,
    conclusion: Sequence[str] = (),
    advice: Sequence[str] = (),
    client: str = "",
) -> None:
    """`data` is given for JSON, and `client` for the heading of Markdown."""
    if data and markdown:
        raise click.UsageError("choose --json or --markdown, not both")
    if data:
        print_json(data)
    elif markdown:
        _print(markdown_report(result, shown, [*advice, *conclusion], client))
    else:
        from ctxdu_tui.cli.plain_table import plain_table

        terminal.emit_styled(inert(plain_table(result, shown, advice)))
