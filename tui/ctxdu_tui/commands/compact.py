import click

from ctxdu.outputs.compact import Phrase, discard_list, preserve_list, usage_line, write_command
from ctxdu_tui import terminal
from ctxdu_tui.commands.shared import fitted, takes_source
from ctxdu_tui.inspection import Inspection


@click.command("compact")
@takes_source()
@click.option("--preserve", multiple=True, metavar="TEXT", help="Something more to keep.")
@click.option("--discard", multiple=True, metavar="TEXT", help="Something more to let go.")
@click.option("--copy", is_flag=True, help="Also copy the command.")
def command(
    inspection: Inspection, preserve: tuple[str, ...], discard: tuple[str, ...], copy: bool
) -> None:
    """Print a /compact command written from the work in hand."""
    result = fitted(inspection)
    line = write_command(
        [*map(Phrase, preserve), *preserve_list(result)],
        [*map(Phrase, discard), *discard_list(result)],
    ).line
    if usage := usage_line(result):
        terminal.note(usage)
    if copy:
        from ctxdu_tui import clipboard

        terminal.note(clipboard.copy(line).describe("the command"))
    terminal.emit(line + "\n")
