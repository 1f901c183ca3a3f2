"""`ctxdu bundle`: prints, writes or copies the fitted text."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import click

from ctxdu.inspection import Inspection, saving
from ctxdu.io import files
from ctxdu.model.errors import InputError
from ctxdu.model.fitted import Fit
from ctxdu.outputs.wording import masking_in, size_of, task_summary
from ctxdu_tui import terminal
from ctxdu_tui.cli.options import fitted, takes_source
from ctxdu_tui.exit_status import FINE, OVER_BUDGET


@click.command("bundle")
@takes_source(history=True)
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Write it to this file.")
@click.option("--copy", is_flag=True, help="Copy it; it is printed if that cannot be confirmed.")
@click.option("--save", is_flag=True, help="Write a task's bundle to context/ in its work folder.")
@click.option("--against", metavar="GIT_REF", help="Show a verifier the changes since this commit.")
def command(
    inspection: Inspection, output: Path | None, copy: bool, save: bool, against: str | None
) -> int:
    """Print the text, fitted to its budget. For a transcript, that is a handoff.

    Exits 1 if the protected and pinned items alone do not fit.
    """
    inspection = replace(inspection, options=replace(inspection.options, against=against))
    with files.recording() as inspected:
        bundle = fitted(inspection, for_bundle=True)
    if against and bundle.context.facts.assignment is None:
        raise click.UsageError("--against goes with --task and --role verifier")
    if masking := masking_in(bundle.text):
        terminal.note(f"{masking}; --no-redact turns that off.")
    if bundle.used and not bundle.text.strip():
        terminal.note("warning: the bundle is empty, since nothing is left within these limits")
    if save:
        output = _place_to_save(inspection, bundle, output)

    is_delivered = False
    if output and str(output) != "-":
        _check(output, inspection, inspected)
        _write(bundle, output)
        is_delivered = True
    if copy:
        is_delivered |= _copy(bundle)
    if not is_delivered:
        terminal.emit(bundle.text)

    destination = output or ("clipboard" if is_delivered else "standard output")
    for line in task_summary(bundle, str(destination)):
        terminal.note(line)
    return OVER_BUDGET if bundle.shortfall else FINE


def _place_to_save(inspection: Inspection, bundle: Fit, output: Path | None) -> Path:
    assignment = bundle.context.facts.assignment
    if output or assignment is None:
        raise click.UsageError("--save goes with --task or --role, and not with -o")
    return saving.place_to_save(assignment, inspection.source.path or Path())


def _check(output: Path, inspection: Inspection, inspected: Iterable[Path]) -> None:
    if terminal.is_standard_input(output):
        raise InputError(output, "this file is on standard input; write the bundle elsewhere")
    saving.check_output(output, inspected, inspection.source.path)


def _write(bundle: Fit, output: Path) -> None:
    terminal.save(output, bundle.text, overwrite=True)
    if bundle.context.facts.assignment is None:  # A task's summary names the file itself.
        terminal.note(f"Wrote {size_of(bundle)} to {output}.")


def _copy(bundle: Fit) -> bool:
    """Whether the copy is known to have arrived."""
    from ctxdu_tui import clipboard

    delivery = clipboard.copy(bundle.text)
    terminal.note(delivery.describe(f"the bundle ({size_of(bundle)})"))
    return delivery.confirmed
