"""The list price of calls. A model is looked up once; the rest is arithmetic."""

import time as clock
from collections.abc import Iterable

from ctxdu.clients.events import Call
from ctxdu.model.spend import Rates, Spend
from ctxdu.spend.price_list import periods_of


def rates_for(model: str, time: float | None, prompt: int) -> Rates | None:
    """For a prompt of that size, sent then (None: today). None for a model with no known price."""
    periods = periods_of(model)
    if not periods:
        return None
    moment = clock.time() if time is None else time
    period = next((one for one in reversed(periods) if one.holds_at(moment)), periods[0])
    rates = None
    for tier in period.tiers:
        if rates is None or prompt > tier.above:
            rates = tier.rates
    return rates


def spend_of_usage(
    *,
    model: str,
    time: float | None,
    input: int,
    cache_read: int,
    cache_write: int,
    cache_write_hour: int,
    output: int,
) -> Spend:
    """One call. `input` is the uncached part, and `cache_write_hour` is part of `cache_write`."""
    rates = rates_for(model, time, input + cache_read + cache_write)
    cost = None
    if rates is not None:
        for_an_hour = min(cache_write_hour, cache_write)
        cost = (
            input * rates.input
            + cache_read * rates.cache_read
            + (cache_write - for_an_hour) * rates.cache_write
            + for_an_hour * rates.cache_write_hour
            + output * rates.output
        )
    return Spend(
        calls=1,
        input=input,
        cache_read=cache_read,
        cache_write=cache_write,
        output=output,
        cost=cost,
        unpriced_calls=1 if cost is None else 0,
    )


def spend_of_call(call: Call) -> Spend:
    return spend_of_usage(
        model=call.model,
        time=call.time,
        input=call.uncached,
        cache_read=call.cache_read,
        cache_write=call.cache_write,
        cache_write_hour=call.cache_write_hour or 0,
        output=call.output or 0,
    )


def spend_of(calls: Iterable[Call]) -> Spend:
    return sum(map(spend_of_call, calls), Spend())
