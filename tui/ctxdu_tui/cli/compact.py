"""`ctxdu compact`: prints the `/compact` command."""

import click

from ctxdu.inspection import Inspection
from ctxdu.inspection.compacting import Wishes, gate_for, preset_named, write_command
from ctxdu.model.text import normal_key
from ctxdu.outputs import command as words
from ctxdu_tui import terminal
from ctxdu_tui.cli.options import takes_source
from ctxdu_tui.cli.running import fitted


def assignment(text: str) -> tuple[str, str]:
    name, equals, value = text.partition("=")
    if not equals:
        raise ValueError(f"expected KEY=VALUE, such as summary=Fix login, not {text!r}")
    return normal_key(name), value


@click.command("compact")
@takes_source(history=True)
@click.option("--preset", metavar="NAME", help="synthesis, review, or one from ctxdu.yaml.")
@click.option(
    "--set",
    "values",
    type=assignment,
    multiple=True,
    metavar="K=V",
    help="A value: summary, scratch_dir, team, branch or phase.",
)
@click.option("--preserve", multiple=True, metavar="TEXT", help="Something more to keep.")
@click.option("--discard", multiple=True, metavar="TEXT", help="Something more to let go.")
@click.option("--copy", is_flag=True, help="Also copy the command.")
def command(
    inspection: Inspection,
    preset: str | None,
    values: tuple[tuple[str, str], ...],
    preserve: tuple[str, ...],
    discard: tuple[str, ...],
    copy: bool,
) -> None:
    """Print a /compact command written from the work in hand.

    Standard output is the command alone. The rest of the gate goes to standard error.
    """
    chosen = preset_named(preset, inspection.presets()) if preset else None
    result = fitted(inspection)
    wishes = Wishes(chosen, dict(values), preserve, discard, inspection.options.redact)
    gate = gate_for(result, wishes)
    written = write_command(gate.preserve, gate.discard)
    caveat = [f"{gate.caveat} `ctxdu bundle` writes one."] if gate.caveat else []
    terminal.note("\n".join([*gate.opening, *gate.forecast, *words.remarks(written), *caveat]))
    if copy:
        from ctxdu_tui import clipboard

        delivery = clipboard.copy(written.line)
        if delivery.route:
            terminal.note(f"(Sent to {delivery.route}.)")
        terminal.note(words.COPIED if delivery.confirmed else words.NOT_COPIED)
    terminal.emit(written.line + "\n")
    if gate.reminder:
        terminal.note(gate.reminder)
