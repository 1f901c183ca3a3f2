"""The trim in place: the `/compact` line that asks for it, and what the plugin is answered.

The line holds only a code, since a long paste does not run as a command. A note under that code
holds the log's path and the choices.
"""

import json
import os
from hashlib import sha256
from pathlib import Path
from typing import Any

from ctxdu.clients.claude_code.hooks import trimmed_messages
from ctxdu.inspection import Inspection, Source
from ctxdu.io.references import remember
from ctxdu.io.state import StateNote, hook_note
from ctxdu.io.values import table, tables, text
from ctxdu.model.context import FULL, Choices, SummaryVerbosity
from ctxdu.model.errors import CtxduError
from ctxdu.model.fitted import Fit
from ctxdu.model.options import Options
from ctxdu.tokens import tokenizer_named

_LINE_START = "ctxdu-trim "  # The plugin looks for this too.
_CODE_LENGTH = 10


def plugin_line(inspection: Inspection, result: Fit) -> str | None:
    """The line that trims the running session. None unless it is known to run the plugin."""
    log, options = inspection.source.path, inspection.options
    is_present_window = options.at is None and options.session is None
    if not (log and result.context.facts.transcript and is_present_window):
        return None
    if not runs_plugin(log.stem).exists():
        return None
    order = _order_for(log, inspection)
    code = sha256(order.encode()).hexdigest()[:_CODE_LENGTH]
    note = hook_note("order", code)
    try:
        if not note.exists():
            note.write(order)
    except CtxduError:
        return None
    return f"/compact {_LINE_START}{code}"


def answer_plugin(given: object) -> dict[str, Any]:
    """`given` is what the plugin's module sends. Without `messages`, the usual summary runs."""
    from ctxdu.inspection.trimming import trimming_of

    event = table(given)
    session = text(event.get("session"))
    runs_plugin(session).write()
    code = text(event.get("instructions")).strip().removeprefix(_LINE_START)
    if not (order := hook_note("order", code).read()):
        return {}
    inspection = _inspection_for(order)
    if Path(inspection.source.name).stem != session:
        return {}
    preview = inspection.trimmed(inspection.fit(inspection.load()))
    trimming = trimming_of(inspection, preview)
    messages = trimmed_messages(tables(event.get("messages")), trimming)
    remember(trimming.original)
    just_trimmed(session).write()
    return {"messages": messages}


def runs_plugin(session: str) -> StateNote:
    return hook_note("plugin", session)


def just_trimmed(session: str) -> StateNote:
    """The client runs the hook after a trim as after a summary, before it has logged either."""
    return hook_note("trimmed", session)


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


def _inspection_for(order: str) -> Inspection:
    asked = json.loads(order)
    verbosity = asked["verbosity"]
    options = Options(
        tokenizer=tokenizer_named(asked["tokenizer"]) if asked["tokenizer"] else None,
        window=asked["window"],
        redact=asked["redact"],
        history=True,
    )
    choices = Choices(
        verbosity=verbosity if verbosity in (None, FULL) else SummaryVerbosity(verbosity),
        budget=asked["budget"],
        shares=asked["shares"],
        pins=frozenset(asked["pins"]),
        drops=frozenset(asked["drops"]),
    )
    return Inspection(Source(asked["log"]), options, choices)
