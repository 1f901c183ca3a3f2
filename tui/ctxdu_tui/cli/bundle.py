from pathlib import Path

import click

from ctxdu.inspection import Inspection
from ctxdu.io import files
from ctxdu.model.errors import InputError
from ctxdu.outputs.bundle import masking_in, size_of, task_summary
from ctxdu_tui import terminal
from ctxdu_tui.__main__ import OVER_BUDGET
from ctxdu_tui.cli.shared import fitted, takes_source


@click.command("bundle")
@takes_source(history=True)
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Write it to this file.")
@click.option("--copy", is_flag=True, help="Copy it; it is printed if that cannot be confirmed.")
@click.option("--save", is_flag=True, help="Write a task's bundle to context/ in its work folder.")
def command(inspection: Inspection, output: Path | None, copy: bool, save: bool) -> int:
    """Print the text, fitted to its budget. For a transcript, that is a handoff.

    Exits 1 if the protected and pinned items alone do not fit.
    """
    with files.recording() as inspected:
        result = fitted(inspection, for_bundle=True)
    size = size_of(result)
    if masking := masking_in(result.text):
        terminal.note(f"{masking}; --no-redact turns that off.")
    delivered, assignment = False, result.context.facts.assignment
    if save and (output or assignment is None):
        raise click.UsageError("--save goes with --task or --role, and not with -o")
    output = Path(assignment.save_to) if save and assignment else output
    if output and str(output) != "-":
        if any(files.is_file(path) and path.resolve() == output.resolve() for path in inspected):
            raise InputError(output, "this file is part of the source; write the bundle elsewhere")
        files.write_atomically(output, result.text)
        if assignment is None:
            terminal.note(f"Wrote {size} to {output}.")
        delivered = True
    if copy:
        from ctxdu_tui import clipboard

        delivery = clipboard.copy(result.text)
        terminal.note(delivery.describe(f"the bundle ({size})"))
        delivered |= delivery.confirmed
    if not delivered:
        terminal.emit(result.text)
    for line in task_summary(
        result, str(output or ("clipboard" if delivered else "standard output"))
    ):
        terminal.note(line)
    return OVER_BUDGET if result.shortfall else 0
