"""What calls cost: a transcript's bill, its cache breaks, and totals that count each call once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from ctxdu.model.context import Context
from ctxdu.model.spend import (
    FIVE_MINUTES,
    ONE_HOUR,
    Bill,
    BreakCause,
    CacheState,
    CallLog,
    PaidCall,
    PricedBreak,
    Spend,
    total_of,
)
from ctxdu.model.text import well_formed
from ctxdu.sessions.prices import miss_rate, rates_for, spend_of_call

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


def with_bill(context: Context) -> Context:
    """The context as it was, unless its source records calls."""
    log = context.facts.calls
    usage = context.facts.usage
    if log is None or usage is None:
        return context
    bill = Bill(spend=None, breaks=(), cache=_cache_of(log, usage.used))
    if log.in_file is not None:
        bill = bill._replace(spend=spend_of(log.in_file), breaks=tuple(breaks_in(log)))
    return replace(context, facts=context.facts._replace(bill=bill))


def _cache_of(log: CallLog, size: int) -> CacheState | None:
    """None before the first call of a window: nothing shows how much of it is cached."""
    if not log.shown or (log.shown in log.after_compaction and not log.is_looking_back):
        return None
    return cache_state(log.on_branch[: log.shown], size)


def _lifetime_shown_by(call: PaidCall) -> int | None:
    """In seconds. Only a call that wrote to the cache tells."""
    if not call.cache_write:
        return None
    if call.cache_write_hour is None:
        # A log that does not split its writes is taken to use Anthropic's default.
        return FIVE_MINUTES if "claude" in call.model else None
    return ONE_HOUR if 2 * call.cache_write_hour >= call.cache_write else FIVE_MINUTES


def cache_state(calls: Sequence[PaidCall], size: int | None = None) -> CacheState:
    """After these calls. `size` is of the next prompt, by default the last and its answer."""
    last = calls[-1]
    lifetime = next(filter(None, map(_lifetime_shown_by, reversed(calls))), None)
    if size is None:
        size = last.prompt + (last.output or 0)
    rates = rates_for(last.model, last.time, size)
    if rates is None:
        return CacheState(time=last.time, lifetime=lifetime, warm_cost=None, expired_cost=None)
    cached = min(size, last.prompt)
    writing = rates.writing(lifetime)
    return CacheState(
        time=last.time,
        lifetime=lifetime,
        warm_cost=cached * rates.cache_read + (size - cached) * writing,
        expired_cost=size * writing,
        rates=rates,
    )


def breaks_in(log: CallLog) -> Iterator[PricedBreak]:
    calls = log.on_branch
    if not any(call.cache_read or call.cache_write for call in calls):
        return  # There is no cache to break.
    lifetime = None
    for index in range(1, len(calls)):
        before, call = calls[index - 1], calls[index]
        lifetime = _lifetime_shown_by(before) or lifetime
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


def spend_of(calls: Iterable[PaidCall]) -> Spend:
    return total_of(list(spend_of_each(calls).values()))


def spend_of_each(calls: Iterable[PaidCall]) -> dict[str | int, Spend]:
    """By id, or else by position. A call counts as its fullest copy, and not if it is inherited."""
    by_id: dict[str | int, Spend] = {}
    for position, call in enumerate(calls):
        if not call.is_inherited:
            key = well_formed(call.key) or position
            by_id[key] = fuller(spend_of_call(call), by_id.get(key))
    return by_id


def fuller(spend: Spend, copy: Spend | None) -> Spend:
    """Of two copies of one call, the one that counts."""
    return spend if copy is None or spend.completeness > copy.completeness else copy
