"""`ctxdu inspect`: opens the screen."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from ctxdu.inspection import Inspection
from ctxdu.inspection.places import Destination
from ctxdu.inspection.snapshots import preload_or_wait
from ctxdu.sessions.rows import SessionQuery
from ctxdu_tui import terminal
from ctxdu_tui.cli.options import fitted, takes_source

if TYPE_CHECKING:
    from ctxdu_tui.ui.app import ThemedApp


@click.command("inspect")
@takes_source()
def command(inspection: Inspection) -> None:
    """Open the inspector (the default command).

    Prints the report instead when standard output is not a terminal.
    """
    given = click.get_current_context().params
    was_named = any(given[name] for name in ("source", "paste", "task", "role"))
    inspect(inspection, was_named=was_named)


def inspect(
    inspection: Inspection, examples: Sequence[Destination] = (), *, was_named: bool = True
) -> None:
    if not terminal.is_interactive():
        from ctxdu_tui.cli.report import print_tables

        print_tables(inspection, fitted(inspection))
        return
    # Bad input is refused here, before the screen takes over the terminal.
    inspection, context = preload_or_wait(inspection)
    terminal.attach_keyboard()

    from ctxdu_tui.ui.app import CtxduApp

    _run(CtxduApp(inspection, context, examples, was_named=was_named))


def show_sessions(
    query: SessionQuery, examples: Sequence[Destination] = (), *, on_spend: bool = False
) -> None:
    terminal.attach_keyboard()

    from ctxdu_tui.ui.app import SessionsApp

    _run(SessionsApp(query, examples, on_spend=on_spend))


def _run(app: "ThemedApp") -> None:
    with terminal.drawing_on_the_terminal(), terminal.ending_with_the_terminal():
        app.run()
    if app.crash:
        raise app.crash
