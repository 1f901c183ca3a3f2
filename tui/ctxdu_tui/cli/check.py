from dataclasses import replace

import click

from ctxdu.fit import fit
from ctxdu.inspection import Inspection, Source
from ctxdu.io import files
from ctxdu.model.errors import InputError
from ctxdu.model.fitted import Fit
from ctxdu.outputs.growth import Change, growth, growth_data, growth_table
from ctxdu.outputs.report import report_data
from ctxdu.outputs.table import tables
from ctxdu.outputs.wording import has_own_limit, overruns
from ctxdu_tui import terminal
from ctxdu_tui.__main__ import OVER_BUDGET
from ctxdu_tui.cli.report import print_report, takes_format
from ctxdu_tui.cli.shared import afterwards, fitted, takes_source

_NAMED_ON_FAILURE = 5


@click.command("check")
@takes_source(folder_by_default=True)
@takes_format
@click.option("--against", metavar="GIT_REF", help="Also show the growth since this commit.")
@click.option("--user", is_flag=True, help="Count your home and what is above the repository too.")
def command(
    inspection: Inspection, as_json: bool, markdown: bool, against: str | None, user: bool
) -> int:
    """Exit 1 if anything must be cut to meet the budget, a share, or a client's own cap."""
    result = fitted(inspection.with_options(user=user), stored_pins=False)
    review = result.context.facts.review
    if not (has_own_limit(result) or (review and review.has_caps)):
        cause = "there is no limit to check against; give --budget N, or set budget in ctxdu.yaml"
        raise InputError(result.context.name, cause)
    failures = overruns(result)
    passed = (
        "Within budget."
        if has_own_limit(result)
        else "Within the client's own caps. No budget is set."
    )
    verdict = [f"over budget: {line}" for line in failures] or [passed]
    if review and review.other_clients and not inspection.options.client:
        others = " or ".join(review.other_clients)
        afterwards(f"Checked for {review.client}. There are files for {others} too: see --client.")
    shown, data = (
        tables(result, top=_NAMED_ON_FAILURE if failures else 0),
        report_data(result) | {"failures": failures},
    )
    if against:
        change = _growth(inspection.with_options(user=False), against)
        shown.insert(1, growth_table(change, against, result.is_estimate))
        data["against"] = {"ref": against} | growth_data(change)
    print_report(result, shown, data if as_json else None, markdown, verdict)
    for line in verdict:
        terminal.note(line)
    return OVER_BUDGET if failures else 0


def _growth(inspection: Inspection, ref: str) -> Change:
    """Both sides are read for the same client and counted alike, without the user's own files."""
    from ctxdu.io import git

    if (path := inspection.source.path) is None:
        raise click.UsageError("--against needs a file or folder")
    now = fit(inspection.load(), inspection.choices)
    review = now.context.facts.review
    alike = inspection.with_options(
        tokenizer=now.context.tokenizer, client=review.client if review else None
    )
    with git.as_of(path, ref) as copy:
        before: Fit | None = None
        try:
            if files.stamp(copy):
                before = fit(replace(alike, source=Source(str(copy))).load(), inspection.choices)
        except InputError as error:
            terminal.warn(
                f"at {ref} it did not load ({error.cause}), so all of it counts as growth"
            )
    return growth(before, now)
