"""The trim in place: the `/compact` line that asks for it, and what the plugin is answered.

The line holds only a code, since a long paste does not run as a command. A note under that code
holds the log's path and the choices.
"""

import json
import os
from hashlib import sha256
from pathlib import Path
from typing import TYPE_CHECKING

from ctxdu.inspection import Inspection
from ctxdu.io.notes import Note
from ctxdu.model.errors import CtxduError

if TYPE_CHECKING:
    from ctxdu.model.fitted import Fit

_LINE_START = "ctxdu-trim "  # The plugin looks for this too.
_CODE_LENGTH = 10


def plugin_line(inspection: Inspection, result: "Fit") -> str | None:
    """The line that trims the running session. None unless it is known to run the plugin."""
    log, options = inspection.source.path, inspection.options
    is_present_window = options.at is None and options.session is None
    if not (log and result.context.facts.transcript and is_present_window):
        return None
    if not runs_plugin(log.stem).exists():
        return None
    order = _order_for(log, inspection)
    code = sha256(order.encode()).hexdigest()[:_CODE_LENGTH]
    note = Note("order", code)
    try:
        if not note.exists():
            note.write(order)
    except CtxduError:
        return None
    return f"/compact {_LINE_START}{code}"


def runs_plugin(session: str) -> Note:
    return Note("plugin", session)


def just_trimmed(session: str) -> Note:
    """The client runs the hook after a trim as after a summary, before it has logged either."""
    return Note("trimmed", session)


def _order_for(log: Path, inspection: Inspection) -> str:
    choices, options = inspection.choices, inspection.options
    return json.dumps(
        {
            "log": os.path.realpath(log),
            "tokenizer": options.tokenizer.name if options.tokenizer else None,
            "window": options.window,
            "redact": options.redact,
            "verbosity": getattr(choices.verbosity, "value", choices.verbosity),
            "budget": choices.budget,
            "shares": dict(choices.shares),
            "pins": sorted(choices.pins),
            "drops": sorted(choices.drops),
        }
    )
