"""`ctxdu check`: fails when a context is over a limit."""

import click

from ctxdu.inspection import Inspection
from ctxdu.model.errors import InputError
from ctxdu.model.fitted import Fit
from ctxdu.outputs.growth import Change, growth, growth_data, growth_table
from ctxdu.outputs.report import report_data
from ctxdu.outputs.table import tables
from ctxdu.outputs.wording import has_own_limit, overruns
from ctxdu_tui import terminal
from ctxdu_tui.cli.options import takes_source
from ctxdu_tui.cli.report import print_report, takes_format
from ctxdu_tui.cli.running import afterwards, fitted
from ctxdu_tui.exit_status import FINE, OVER_BUDGET

_ITEMS_NAMED_ON_FAILURE = 5


@click.command("check")
@takes_source(folder_by_default=True)
@takes_format
@click.option("--against", metavar="GIT_REF", help="Also show the growth since this commit.")
@click.option("--user", is_flag=True, help="Count your home and what is above the repository too.")
@click.option("--strict", is_flag=True, help="Also fail if something that is sent cannot be sized.")
def command(
    inspection: Inspection,
    as_json: bool,
    markdown: bool,
    against: str | None,
    user: bool,
    strict: bool,
) -> int:
    """Exit 1 if anything must be cut to meet the budget, a share, or a client's own cap."""
    result = fitted(inspection.with_options(user=user), stored_pins=False)
    _require_a_limit(result)
    if not inspection.options.client:
        _mention_other_clients(result)

    failures = overruns(result)
    conclusion = [f"over budget: {line}" for line in failures]
    if strict:
        unsized = [f"cannot be sized: {label}" for label in result.context.unsized]
        failures = [*failures, *unsized]
        conclusion += unsized
    conclusion = conclusion or [_passed(result)]
    shown = tables(result, top=_ITEMS_NAMED_ON_FAILURE if failures else 0)
    data = report_data(result) | {"failures": failures}
    if against:
        change = _growth(inspection, against)
        shown.insert(1, growth_table(change, against, result.is_estimate))
        data["against"] = {"ref": against} | growth_data(change)

    print_report(result, shown, data if as_json else None, markdown, conclusion)
    for line in conclusion:
        terminal.note(line)
    return OVER_BUDGET if failures else FINE


def _require_a_limit(result: Fit) -> None:
    review = result.context.facts.review
    if not (has_own_limit(result) or (review and review.has_caps)):
        cause = "there is no limit to check against; give --budget N, or set budget in ctxdu.yaml"
        raise InputError(result.context.name, cause)


def _mention_other_clients(result: Fit) -> None:
    review = result.context.facts.review
    if review and review.other_clients:
        others = " or ".join(review.other_clients)
        afterwards(f"Checked for {review.client}. There are files for {others} too: see --client.")


def _passed(result: Fit) -> str:
    if has_own_limit(result):
        return "Within budget."
    return "Within the client's own caps. No budget is set."


def _growth(inspection: Inspection, ref: str) -> Change:
    from ctxdu.inspection.earlier import compare_with_commit

    comparison = compare_with_commit(inspection, ref)
    if problem := comparison.problem:
        terminal.warn(f"at {ref} it did not load ({problem}), so all of it counts as growth")
    return growth(comparison.before, comparison.now)
