"""List prices, from the data that ships inside genai-prices. Nothing is fetched.

That library takes 0.3 s to import, so what it says is kept in the cache as plain numbers.
"""

import json
import re
from datetime import UTC, datetime, time
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ctxdu.io.cache import Cache
from ctxdu.model.spend import PaidCall, Rates, Spend, total_of

if TYPE_CHECKING:
    from genai_prices.types import ConditionalPrice, ModelInfo, ModelPrice


DAY = 24 * 60 * 60
_FORMAT_VERSION = 1
_MILLION = 1_000_000
# As in `anthropic/claude-…`, `us.anthropic.claude-…-v1:0`, `claude-…@20250929` and `claude-…[1m]`.
_GATEWAY_WRAPPING = re.compile(r"^.*/|^(\w+\.)?anthropic\.|-v\d+:\d+$|@\d+$|\[\w+\]$")


class PriceTier(NamedTuple):
    above: int
    """A prompt larger than this pays these rates for all its tokens."""
    rates: Rates


class Period(NamedTuple):
    tiers: list[PriceTier]
    """From the smallest prompts to the largest."""
    since: float = 0
    daily_from: int = 0
    daily_for: int = DAY
    """For a price that holds during part of each day: seconds after midnight UTC, and how long."""

    def holds_at(self, moment: float) -> bool:
        return moment >= self.since and (moment - self.daily_from) % DAY < self.daily_for


def rates_for(model: str, time: float | None, prompt: int) -> Rates | None:
    """For a prompt of that size, sent then (None: today). None for a model with no known price."""
    periods = periods_of(model)
    if not periods:
        return None
    moment = datetime.now(UTC).timestamp() if time is None else time
    period = next((one for one in reversed(periods) if one.holds_at(moment)), periods[0])
    rates = None
    for tier in period.tiers:
        if rates is None or prompt > tier.above:
            rates = tier.rates
    return rates


def spend_of_call(call: PaidCall) -> Spend:
    """Each of its passes pays the price of its own model."""
    passes = [_spend_of_pass(one) for one in call.as_billed]
    spend = passes[0] if len(passes) == 1 else total_of(passes)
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


@cache
def periods_of(model: str) -> list[Period]:
    """Later ones take precedence. Empty for a model that has no known price."""
    if not model:
        return []
    known = Cache("prices", list[Period], edition=f"{_FORMAT_VERSION} {library_stamp()}")
    if stored := known.get_json(model):
        return [
            Period([PriceTier(above, Rates(*rates)) for above, rates in tiers], *when)
            for tiers, *when in json.loads(stored)
        ]
    periods = _ask_library(model)
    known.put(model, periods)
    return periods


@cache
def library_stamp() -> str:
    """Changes when genai-prices is upgraded, and is known without importing it."""
    library = find_spec("genai_prices")
    origin = library.origin if library else None
    return f"{origin} {Path(origin).stat().st_mtime_ns}" if origin else ""


def _ask_library(model: str) -> list[Period]:
    found = _model_named(model) or _model_named(_GATEWAY_WRAPPING.sub("", model))
    if found is None:
        return []
    if isinstance(found.prices, list):
        return [_period(conditional) for conditional in found.prices]
    return [Period(_tiers(found.prices))]


def _model_named(name: str) -> "ModelInfo | None":
    from genai_prices import Usage, calc_price

    try:
        return calc_price(Usage(), name).model
    except LookupError:
        return None


def _period(conditional: "ConditionalPrice") -> Period:
    from genai_prices.types import StartDateConstraint

    tiers = _tiers(conditional.prices)
    when = conditional.constraint
    if when is None:
        return Period(tiers)
    if isinstance(when, StartDateConstraint):
        return Period(tiers, since=datetime.combine(when.start_date, time(), UTC).timestamp())
    start = _seconds_after_midnight(when.start_time)
    end = _seconds_after_midnight(when.end_time)
    return Period(tiers, daily_from=start, daily_for=(end - start) % DAY)


def _seconds_after_midnight(clock: time) -> int:
    first_day = datetime.fromtimestamp(0, UTC)
    return round(datetime.combine(first_day, clock, clock.tzinfo or UTC).timestamp()) % DAY


def _tiers(price: "ModelPrice") -> list[PriceTier]:
    """Empty for a model that is not priced by the token."""
    if price.input_mtok is None:
        return []
    # As in the library, a kind of token with no rate of its own pays that of the wider kind.
    write = _first_given(price.cache_write_mtok, price.input_mtok)
    by_kind = [
        price.input_mtok,
        _first_given(price.cache_read_mtok, price.input_mtok),
        write,
        _first_given(price.cache_write_1h_mtok, write),
        _first_given(price.output_mtok, 0),
    ]
    starts = {tier.start for rate in by_kind for tier in getattr(rate, "tiers", ())}
    return [
        PriceTier(above, Rates(*(_per_token(rate, above) for rate in by_kind)))
        for above in sorted({0, *starts})
    ]


def _first_given(rate: object, fallback: object) -> object:
    return fallback if rate is None else rate


def _per_token(rate: Any, above: int) -> float:
    per_million = getattr(rate, "base", rate)
    for tier in getattr(rate, "tiers", ()):
        if tier.start <= above:
            per_million = tier.price
    return float(per_million) / _MILLION
