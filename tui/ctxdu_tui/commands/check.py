import click

from ctxdu.errors import InputError
from ctxdu.outputs.wording import overruns
from ctxdu_tui import terminal
from ctxdu_tui.__main__ import OVER_BUDGET
from ctxdu_tui.commands.report import print_report, takes_format
from ctxdu_tui.commands.shared import fitted, takes_source
from ctxdu_tui.inspection import Inspection


@click.command("check")
@takes_source(folder_by_default=True)
@takes_format
def command(inspection: Inspection, as_json: bool, markdown: bool) -> int:
    """Exit 1 if anything must be cut to meet the budget or a share."""
    result = fitted(inspection, stored_pins=False)
    if result.budget is None and all(c.budget is None for c in result.components):
        cause = "there is no limit to check against; give --budget N or --share NAME=N"
        raise InputError(result.context.name, cause)
    print_report(result, as_json, markdown, top=0)
    failures = overruns(result)
    terminal.note("\n".join(f"over budget: {line}" for line in failures) or "Within budget.")
    return OVER_BUDGET if failures else 0
