"""Loads and fits for a command, and keeps its notes for the end."""

import click

from ctxdu.inspection import Inspection
from ctxdu.model.fitted import Fit
from ctxdu_tui import terminal


def fitted(inspection: Inspection, *, stored_pins: bool = True, for_bundle: bool = False) -> Fit:
    """Its warnings go to standard error when the command ends."""
    context = inspection.load()
    inspection = inspection.resolved(context)
    problem = ""
    if stored_pins:
        inspection, problem = inspection.with_stored_pins()

    result = inspection.fit(context)
    warnings = result.warnings
    if for_bundle:
        result = inspection.bundle(result)
        warnings = result.warnings
        if context.is_handed_off:
            warnings = context.warnings + warnings
    for warning in filter(None, (*warnings, problem)):
        afterwards(f"warning: {warning}")
    return result


def afterwards(note: str) -> None:
    """Notes come last, where they are seen, and so that the gate can open with its usage line."""
    click.get_current_context().call_on_close(lambda: terminal.note_line(note))
