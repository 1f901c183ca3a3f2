"""`ctxdu compact`: prints the `/compact` command."""

import click

from ctxdu.compaction.command import write_command
from ctxdu.compaction.gate import Wishes, delivery_for, gate_for
from ctxdu.compaction.presets import preset_named
from ctxdu.inspection import Inspection
from ctxdu.model.text import normal_key
from ctxdu.outputs import command as words
from ctxdu_tui import terminal
from ctxdu_tui.cli.options import fitted, takes_source

_SEND_AFTERWARDS = "Once the compaction ends, send this message."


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
@click.option("--follow-up", is_flag=True, help="Print the message to send after compacting.")
@click.option("--copy", is_flag=True, help="Also copy what is printed.")
def command(
    inspection: Inspection,
    preset: str | None,
    values: tuple[tuple[str, str], ...],
    preserve: tuple[str, ...],
    discard: tuple[str, ...],
    follow_up: bool,
    copy: bool,
) -> None:
    """Print a /compact command written from the work in hand.

    Standard output is the command alone. The rest of the gate goes to standard error.
    Where the agent's command takes no text, it is the bare command, and what must survive
    is a follow-up message.
    """
    chosen = preset_named(preset, inspection.presets()) if preset else None
    result = fitted(inspection)
    wishes = Wishes(chosen, dict(values), preserve, discard, inspection.options.redact)
    gate = gate_for(result, wishes)
    written = write_command(gate.preserve, gate.discard)
    if follow_up:
        if not written.follow_up:
            terminal.note("Nothing is known of the work, so there is no follow-up message.")
            return
        terminal.note("\n".join([_SEND_AFTERWARDS, *words.follow_up_remarks(written)]))
        _hand_over(written.follow_up, copy=copy, copied="Copied to clipboard.", not_copied="Copy:")
        return

    notes = [*gate.opening, *gate.forecast]
    if not gate.bare_command:
        notes += words.remarks(written)
    terminal.note("\n".join(notes))
    first, *later = delivery_for(gate, written).pastes
    _hand_over(first, copy=copy, copied=words.COPIED, not_copied=words.NOT_COPIED)
    for paste in later:
        advice = f"{gate.caveat} {_SEND_AFTERWARDS} `--follow-up --copy` copies it."
        terminal.note("\n".join([advice, paste, *words.follow_up_remarks(written)]))
    if gate.reminder:
        terminal.note(gate.reminder)


def _hand_over(line: str, *, copy: bool, copied: str, not_copied: str) -> None:
    if copy:
        from ctxdu_tui import clipboard

        delivery = clipboard.copy(line)
        if delivery.route:
            terminal.note(f"(Sent to {delivery.route}.)")
        terminal.note(copied if delivery.confirmed else not_copied)
    terminal.emit(line + "\n")
