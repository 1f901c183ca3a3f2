"""How fast a window has been filling."""

from collections.abc import Sequence
from itertools import pairwise

from ctxdu.clients.events import Call, Compaction, Event
from ctxdu.sources.transcript.ledger import window_start

# Chosen: enough calls that one large result does not set the pace.
_RECENT_CALLS = 20
_FEWEST_CALLS = 4


def growth_per_call(events: Sequence[Event]) -> int | None:
    """The mean of the latest calls. A prompt that shrank, as at a compaction, is left out."""
    prompts = [event.prompt for event in events if isinstance(event, Call)]
    steps = pairwise(prompts[-_RECENT_CALLS - 1 :])
    growths = [later - earlier for earlier, later in steps if later > earlier]
    if len(growths) < _FEWEST_CALLS:
        return None
    return sum(growths) // len(growths)


def calls_since_compaction(events: Sequence[Event]) -> int | None:
    window = events[window_start(events) :]
    if not window or not isinstance(window[0], Compaction):
        return None
    return sum(isinstance(event, Call) for event in window)
