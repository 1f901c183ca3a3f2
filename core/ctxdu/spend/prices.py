"""The list price of calls. A model is looked up once; the rest is arithmetic."""

import time as clock
from collections.abc import Iterable

from ctxdu.model.spend import PaidCall, Rates, Spend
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


def spend_of_call(call: PaidCall) -> Spend:
    """Each of its passes pays the price of its own model."""
    first, *others = map(_spend_of_pass, call.as_billed)
    spend = sum(others, first)
    return spend._replace(
        calls=1,
        unpriced_calls=min(1, spend.unpriced_calls),
        estimated_calls=int(call.is_estimate or call.output is None),
        fast_calls=int(call.is_fast),
    )


def _spend_of_pass(call: PaidCall) -> Spend:
    output = call.output or 0
    rates = rates_for(call.model, call.time, call.uncached + call.cache_read + call.cache_write)
    cost = None
    if rates is not None:
        cost = (
            call.uncached * rates.input
            + call.cache_read * rates.cache_read
            + _writing_cost(call, rates)
            + output * rates.output
        )
    return Spend(
        calls=1,
        input=call.uncached,
        cache_read=call.cache_read,
        cache_write=call.cache_write,
        output=output,
        cost=cost,
        unpriced_calls=1 if cost is None else 0,
    )


def spend_of(calls: Iterable[PaidCall]) -> Spend:
    """Each call counts once, as its fullest copy. Those that a fork inherited do not count."""
    by_id: dict[object, Spend] = {}
    for position, call in enumerate(calls):
        if not call.is_inherited:
            spend = spend_of_call(call)
            key = call.key or position
            if key not in by_id or spend.completeness > by_id[key].completeness:
                by_id[key] = spend
    return sum(by_id.values(), Spend())


def miss_rate(call: PaidCall, rates: Rates) -> float:
    """What this call paid, on average, for a token that it did not read from the cache."""
    missed = call.uncached + call.cache_write
    if not missed:
        return rates.input
    return (call.uncached * rates.input + _writing_cost(call, rates)) / missed


def _writing_cost(call: PaidCall, rates: Rates) -> float:
    for_an_hour = min(call.cache_write_hour or 0, call.cache_write)
    for_minutes = call.cache_write - for_an_hour
    return for_minutes * rates.cache_write + for_an_hour * rates.cache_write_hour
