"""What Claude Code's status line is told about a running agent."""

import contextlib
import time
from pathlib import Path

from ctxdu.clients.claude_code import hooks
from ctxdu.compaction.verdict import Reading, verdict_on
from ctxdu.io.quota_notes import note_quota
from ctxdu.io.secrets import masked
from ctxdu.io.state import Store
from ctxdu.model.context import Context, Item
from ctxdu.model.errors import CtxduError
from ctxdu.model.options import Options
from ctxdu.sessions.spend import with_bill
from ctxdu.sources import Source


def take_reading(given: object) -> Reading | None:
    """`given` is the JSON that the status line is sent. None if there are no figures yet."""
    status = hooks.status_input(given)
    if status.transcript_path:
        note_quota(status.transcript_path, list(hooks.quota_in(given, time.time())))
    context = _transcript_at(status.transcript_path, status.window)
    usage = context.facts.usage if context else None
    window = status.window or (usage.total if usage else 0)
    # Just after a compaction there is no provider figure, so the estimate stands in.
    used = status.used or (usage.used if usage else 0)
    if not used or not window:
        return None

    compacts_at = (context.budget or 0) if context else hooks.compaction_point(window)
    largest = _largest_item(context) if context else None
    return Reading(
        used=used,
        is_estimate=status.used is None,
        window=window,
        until_compaction=max(0, compacts_at - used),
        largest_label=masked(largest.label) if largest else None,
        largest_size=(largest.size or 0) if largest else 0,
        verdict=verdict_on(context, used) if context else None,
    )


def _transcript_at(path: Path | None, window: int | None) -> Context | None:
    if path is None:
        return None
    if window:
        # The transcript does not hold its window's size, so other commands learn it from here.
        with contextlib.suppress(CtxduError):
            Store(path).set_window(window)
            window = None  # As an option, it would outrank where the log shows that it compacts.
    with contextlib.suppress(CtxduError):
        if path.is_file():
            context = Source(str(path)).load(Options(window=window, rough=True))
            return with_bill(context) if context.facts.transcript else None
    return None


def _largest_item(context: Context) -> Item | None:
    """Of those that the user can do something about."""
    items = (item for item in context.items() if not item.protected)
    return max(items, key=lambda item: item.size or 0, default=None)
