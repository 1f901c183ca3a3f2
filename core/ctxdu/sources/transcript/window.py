"""How large a transcript's window is, and how that is known."""

from collections.abc import Sequence

from ctxdu.clients import client_named
from ctxdu.clients.events import Call, Event, Thread
from ctxdu.clients.models import LONG_WINDOW, short_window_for_model, window_for_model
from ctxdu.clients.protocol import WindowSize


def window_of(thread: Thread, recent: Sequence[Event], model: str) -> WindowSize:
    """From the best evidence there is."""
    if thread.window:
        return WindowSize(tokens=thread.window, source="logged in the transcript")
    client = client_named(thread.client)
    assumed = window_for_model(model) or client.fallback_window

    sizes = [event.prompt for event in recent if isinstance(event, Call)]
    sizes += [compaction.size_before for compaction in thread.compactions]
    peak = max(sizes, default=0)
    if peak > (short_window_for_model(model) or assumed):
        source = f"inferred from a prompt of {peak:,}"
        return WindowSize(tokens=max(LONG_WINDOW, peak), source=source)

    automatic = [one.size_before for one in thread.compactions if one.is_automatic]
    inferred = client.inferred_window(automatic[-1] if automatic else 0)
    return inferred or WindowSize(tokens=assumed, source="assumed from the model")
