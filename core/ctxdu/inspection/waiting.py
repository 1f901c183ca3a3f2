"""Lets the screen open on a trace before the program that writes it has started."""

import os

from ctxdu.inspection import Inspection
from ctxdu.io import files
from ctxdu.model import Context
from ctxdu.model.errors import InputError
from ctxdu.tokens import tokenizer_named


def preload_or_wait(inspection: Inspection) -> tuple[Inspection, Context]:
    """As `Inspection.preload`, but a file that is not there yet gives an empty context."""
    try:
        return inspection.preload()
    except InputError:
        choices = inspection.choices
        # Names can be checked only against a source that exists.
        has_names = choices.pins or choices.drops or choices.remedies
        if has_names or inspection.options.asks_for_task or not is_unwritten(inspection):
            raise
    empty = Context(
        kind="file",
        name=inspection.source.name,
        components=(),
        tokenizer=tokenizer_named("chars"),
        assemble=lambda renditions: "",
        is_awaited=True,
    )
    return inspection.with_options(history=True), empty


def is_unwritten(inspection: Inspection) -> bool:
    """Missing, or made but still empty."""
    path = inspection.source.path
    if path is None:
        return False
    if not os.path.lexists(path):
        return True
    return files.is_file(path) and path.stat().st_size == 0
