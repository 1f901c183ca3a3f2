"""`ctxdu report`: prints the allocation table."""

import click

from ctxdu.compaction.verdict import verdict_lines
from ctxdu.inspection import Inspection
from ctxdu.model.errors import InputError
from ctxdu.model.fitted import Fit
from ctxdu.outputs.json_report import report_data
from ctxdu.outputs.markdown import escaped
from ctxdu.outputs.table import spend_tables, tables
from ctxdu.outputs.work import work_data
from ctxdu_tui import terminal
from ctxdu_tui.cli.options import fitted, takes_format, takes_source
from ctxdu_tui.cli.printing import print_json, print_report, print_text
from ctxdu_tui.safe_text import safe_line

DEFAULT_TOP = 8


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
        from ctxdu.outputs.remedies import remedies_text, ticked

        print_text(remedies_text(result, ticked(result) or result.context.facts.findings))
    elif as_json:
        if markdown:
            raise click.UsageError("choose --json or --markdown, not both")
        data = report_data(result, inspection.verdict(result))
        if result.context.facts.transcript:
            data["work"] = work_data(result, redact=inspection.options.redact)
        print_json(data)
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
    from ctxdu.outputs.remedies import patch_notes, patch_summary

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
        work = work_data(result, redact=inspection.options.redact)
        print_json(data | {"work": work, "receipt": receipt_data(receipt)})
        return
    lines = (
        f"- {escaped(safe_line(line))}" if markdown else safe_line(line)
        for _, line in receipt_lines(receipt)
    )
    print_text("\n".join([safe_line(headline(receipt)), *lines]) + "\n")
