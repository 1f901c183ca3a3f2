"""Finds the calls that had to pay again for what the cache held, and says why where it can."""

from collections.abc import Iterator

from ctxdu.model.spend import BreakCause, CallLog, PaidCall, PricedBreak
from ctxdu.spend.cache import lifetime_shown_by
from ctxdu.spend.prices import miss_rate, rates_for

# Chosen, not fitted. Providers cache in blocks, and a client may rewrite its last message, so a
# healthy call misses a little too.
_FEWEST_TOKENS = 2048
_SMALLEST_SHARE = 0.2
_STATED_CAUSES: tuple[BreakCause, ...] = (
    "model_changed",
    "tools_changed",
    "system_changed",
    "messages_changed",
)


def breaks_in(log: CallLog) -> Iterator[PricedBreak]:
    calls = log.on_branch
    if not any(call.cache_read or call.cache_write for call in calls):
        return  # There is no cache to break.
    lifetime = None
    for index in range(1, len(calls)):
        before, call = calls[index - 1], calls[index]
        lifetime = lifetime_shown_by(before) or lifetime
        if (lost := _lost_tokens(before, call)) and not call.is_inherited:
            is_compacted = index in log.after_compaction
            yield PricedBreak(
                call=index + 1,
                tokens=lost,
                cause="compaction" if is_compacted else _cause(before, call, lifetime),
                cost=_extra_cost(call, lost),
            )


def _lost_tokens(before: PaidCall, call: PaidCall) -> int:
    """What a warm cache would have supplied and did not. 0 if that is too little to be a break."""
    # Where writes are logged, only what was read or written is in the cache.
    held = before.cache_read + before.cache_write if before.cache_write else before.prompt
    expected = min(held, call.prompt)
    lost = expected - call.cache_read
    return lost if lost >= max(_FEWEST_TOKENS, expected * _SMALLEST_SHARE) else 0


def _cause(before: PaidCall, call: PaidCall, lifetime: int | None) -> BreakCause:
    if before.model and call.model and before.model != call.model:
        return "model_changed"
    if lifetime and before.time and call.time and call.time - before.time > lifetime:
        return "expired"
    return next((cause for cause in _STATED_CAUSES if cause == call.cache_miss_reason), "unknown")


def _extra_cost(call: PaidCall, lost: int) -> float | None:
    rates = rates_for(call.model, call.time, call.prompt)
    return None if rates is None else lost * (miss_rate(call, rates) - rates.cache_read)
