"""`ctxdu trim`: writes a leaner copy of a session, and prints the command that resumes it."""

from pathlib import Path

import click

from ctxdu.inspection import Inspection
from ctxdu.inspection.trimming import write_copy
from ctxdu.outputs.trim import trim_data, trim_notes
from ctxdu_tui import terminal
from ctxdu_tui.cli.options import afterwards, takes_source
from ctxdu_tui.cli.printing import print_json
from ctxdu_tui.exit_status import FINE, OVER_BUDGET


@click.command("trim")
@takes_source(history=True)
@click.option("-o", "--output", type=click.Path(path_type=Path), help="Write it to this new file.")
@click.option("--copy", is_flag=True, help="Also copy the command that resumes it.")
@click.option("--json", "as_json", is_flag=True, help="Print JSON, with every cut.")
def command(inspection: Inspection, output: Path | None, copy: bool, as_json: bool) -> int:
    """Write a leaner copy of a transcript, and print the command that resumes it.

    About a third of the messages' size stays, or with --drop alone all the rest. --budget is the
    size of the whole next prompt; exits 1 if the copy is over it. The original is not changed.
    """
    if str(output) == "-":
        raise click.UsageError("a copy is resumed from a file, so -o needs a file's name")
    context = inspection.load()
    inspection, problem = inspection.resolved(context).with_stored_pins(context)
    preview = inspection.trimmed(inspection.fit(context))
    written = write_copy(inspection, preview, output)

    if as_json:
        print_json(trim_data(preview, str(written.path), written.resume))
    else:
        terminal.emit(f"{written.resume}\n")
    for note in trim_notes(preview, str(written.path)):
        terminal.note_line(note)
    if copy:
        from ctxdu_tui import clipboard

        terminal.note(clipboard.copy(written.resume).describe("the command"))
    for warning in filter(None, (*preview.warnings, problem)):
        afterwards(f"warning: {warning}")
    return OVER_BUDGET if preview.shortfall else FINE
