"""`ctxdu check`: fails when a context is over a limit."""

from dataclasses import dataclass
from typing import Any

import click

from ctxdu.inspection import Inspection
from ctxdu.inspection.comparison import compare_with_commit, for_each_client, workspace_of
from ctxdu.model.errors import InputError
from ctxdu.model.options import EVERY_CLIENT
from ctxdu.outputs.check import Judgement, Unsized, annotations, growth, growth_table, judged
from ctxdu.outputs.json_report import SCHEMA, growth_data, report_data
from ctxdu.outputs.table import Table, tables
from ctxdu_tui import terminal
from ctxdu_tui.cli.options import afterwards, fitted, takes_format, takes_source
from ctxdu_tui.cli.printing import print_json, print_report
from ctxdu_tui.exit_status import BAD_INPUT, FINE, OVER_BUDGET
from ctxdu_tui.safe_text import safe

_ITEMS_NAMED_ON_FAILURE = 5


@dataclass(frozen=True, kw_only=True)
class _CheckOutcome:
    """The check of one source, for one client."""

    judgement: Judgement
    shown: list[Table]
    data: dict[str, Any]

    @property
    def status(self) -> int:
        if self.judgement.is_incomplete:
            return BAD_INPUT
        return OVER_BUDGET if self.judgement.problems else FINE


@click.command("check")
@takes_source(folder_by_default=True, every_client=True)
@takes_format
@click.option("--github", is_flag=True, help="Print annotations for GitHub Actions.")
@click.option("--against", metavar="GIT_REF", help="Also show the growth since this commit.")
@click.option("--user", is_flag=True, help="Count your home and what is above the repository too.")
@click.option("--strict", is_flag=True, help="Fail on all that cannot be sized, even if deferred.")
@click.option("--allow-unsized", is_flag=True, help="Pass though something cannot be sized.")
def command(
    inspection: Inspection,
    as_json: bool,
    markdown: bool,
    github: bool,
    against: str | None,
    user: bool,
    strict: bool,
    allow_unsized: bool,
) -> int:
    """Exit 1 if anything must be cut to meet the budget, a share, or a client's own cap."""
    if as_json and markdown:
        raise click.UsageError("choose --json or --markdown, not both")
    is_for_all = inspection.options.client == EVERY_CLIENT
    if strict and allow_unsized:
        raise click.UsageError("choose --strict or --allow-unsized, not both")
    policy: Unsized = "strict" if strict else "allowed" if allow_unsized else "usual"
    inspections = for_each_client(inspection.with_options(user=user))
    checks = [_check(one, against, policy) for one in inspections]
    first = checks[0].judgement
    if not (is_for_all or first.has_a_limit or first.is_incomplete):
        cause = "there is no limit to check against; give --budget N, or set budget in ctxdu.yaml"
        raise InputError(first.result.context.name, cause)
    review = first.result.context.facts.review
    if review and review.other_clients and not inspection.options.client:
        others = " or ".join(review.other_clients)
        afterwards(f"Checked for {review.client}. There are files for {others} too: see --client.")

    if as_json:
        print_json(_data_of_all(checks) if is_for_all else checks[0].data)
    elif markdown or not github:
        _print_tables(checks, markdown)
    for check in checks if github else ():
        for line in annotations(check.judgement, workspace_of(inspection)):
            if as_json or markdown:  # GitHub reads them from either stream.
                terminal.note(line)
            else:
                terminal.emit(safe(line) + "\n")
    for check in checks:
        prefix = f"{check.judgement.client}: " if is_for_all else ""
        for line in check.judgement.conclusion:
            terminal.note_line(prefix + line)
    return max(check.status for check in checks)


def _check(inspection: Inspection, against: str | None, policy: Unsized) -> _CheckOutcome:
    result = fitted(inspection, stored_pins=False)
    judgement = judged(result, policy)
    shown = tables(result, top=_ITEMS_NAMED_ON_FAILURE if judgement.problems else 0)
    data = report_data(result) | {"failures": [problem.text for problem in judgement.problems]}
    if against:
        before, now, why = compare_with_commit(inspection, against)
        if why:
            terminal.warn(f"at {against} it did not load ({why}), so all of it counts as growth")
        change = growth(before, now)
        shown.insert(1, growth_table(change, against, result.is_estimate))
        data["against"] = {"ref": against} | growth_data(change)
    return _CheckOutcome(judgement=judgement, shown=shown, data=data)


def _data_of_all(checks: list[_CheckOutcome]) -> dict[str, Any]:
    failures = [
        f"{check.judgement.client}: {problem.text}"
        for check in checks
        for problem in check.judgement.problems
    ]
    clients = {check.judgement.client: check.data for check in checks}
    return {"schema": SCHEMA, "failures": failures, "clients": clients}


def _print_tables(checks: list[_CheckOutcome], markdown: bool) -> None:
    for check in checks:
        if check is not checks[0]:
            terminal.emit("\n")
        judgement = check.judgement
        client = judgement.client if len(checks) > 1 else ""
        # Standard error has the conclusion, but Markdown is read elsewhere.
        advice = judgement.conclusion if markdown else ()
        print_report(judgement.result, check.shown, markdown=markdown, advice=advice, client=client)
