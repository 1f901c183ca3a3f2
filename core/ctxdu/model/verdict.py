"""What to do about a running agent's context, and the figures that decide it."""

from typing import Literal, NamedTuple

from ctxdu.model.spend import CacheState
from ctxdu.model.work import Phase

Advice = Literal["continue", "compact", "handoff"]


class Situation(NamedTuple):
    """Plain figures, so that a list of transcripts can be judged without opening each in full."""

    used: int
    compacts_at: int
    """The size at which the client compacts by itself."""
    size_after_compaction: int
    size_after_handoff: int
    growth_per_call: int | None = None
    """At the recent pace. None if too few calls show it."""
    compactions: int = 0
    calls_since_compaction: int | None = None
    """None if there was no compaction, or it is not known when."""
    phase: Phase = "working"
    cache: CacheState | None = None


class Verdict(NamedTuple):
    action: Advice
    reason: str
    """One short sentence."""
    size_after_compaction: int
    size_after_handoff: int
    """Both sizes are estimates."""
    calls_left: int | None
    """Until automatic compaction, at the recent pace."""
    is_urgent: bool = False
    """Automatic compaction is near."""
    cache: CacheState | None = None
    payback_calls: int | None = None
    """After how many calls a compaction has paid for itself. None if never, or not known."""
