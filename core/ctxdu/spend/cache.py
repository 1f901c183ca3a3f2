"""The provider's prompt cache: how long it lasts, and what a message costs with and without it."""

from collections.abc import Sequence

from ctxdu.model.spend import CacheState, PaidCall, Rates
from ctxdu.spend.prices import rates_for

# The two lifetimes that Anthropic documents. Each read renews them. Other providers promise none.
FIVE_MINUTES = 5 * 60
ONE_HOUR = 60 * 60


def lifetime_shown_by(call: PaidCall) -> int | None:
    """In seconds. Only a call that wrote to the cache tells."""
    if not call.cache_write:
        return None
    if call.cache_write_hour is None:
        # A log that does not split its writes is taken to use Anthropic's default.
        return FIVE_MINUTES if "claude" in call.model else None
    return ONE_HOUR if 2 * call.cache_write_hour >= call.cache_write else FIVE_MINUTES


def lifetime_after(calls: Sequence[PaidCall]) -> int | None:
    return next(filter(None, map(lifetime_shown_by, reversed(calls))), None)


def write_rate(rates: Rates, lifetime: int | None) -> float:
    return rates.cache_write_hour if lifetime == ONE_HOUR else rates.cache_write


def cache_state(last: PaidCall, lifetime: int | None = None, size: int | None = None) -> CacheState:
    """After the call `last`.

    `lifetime` is what earlier calls showed, for when this one wrote nothing. `size` is that of
    the next prompt, by default the last prompt and its answer.
    """
    lifetime = lifetime_shown_by(last) or lifetime
    if size is None:
        size = last.prompt + (last.output or 0)
    rates = rates_for(last.model, last.time, size)
    if rates is None:
        return CacheState(time=last.time, lifetime=lifetime, warm_cost=None, expired_cost=None)
    cached = min(size, last.prompt)
    writing = write_rate(rates, lifetime)
    return CacheState(
        time=last.time,
        lifetime=lifetime,
        warm_cost=cached * rates.cache_read + (size - cached) * writing,
        expired_cost=size * writing,
        rates=rates,
    )
