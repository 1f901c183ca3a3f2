"""Spend, cache breaks and the cache's state, in words and as JSON data."""

from datetime import UTC, datetime
from typing import Any

from ctxdu.model.amounts import counted
from ctxdu.model.spend import Bill, BreakCause, CacheState, PricedBreak, Spend, rounded_cost

NO_PRICE = "no price"
LIST_PRICE = "list price, not a subscription's bill"
CAUSES: dict[BreakCause, str] = {
    "expired": "the cache had expired",
    "compaction": "after a compaction",
    "model_changed": "the model changed",
    "tools_changed": "the tools changed",
    "system_changed": "the system prompt changed",
    "messages_changed": "earlier messages changed",
    "unknown": "cause unknown",
}
_HOUR = 3600


def dollars(cost: float | None, mark: str = "") -> str:
    """`mark` goes before an estimate."""
    if cost is None:
        return NO_PRICE
    return "<$0.01" if 0 < cost < 0.005 else f"{mark}${cost:,.2f}"


def cost_words(spend: Spend) -> str:
    return marked(dollars(spend.cost), spend)


def marked(price: str, spend: Spend) -> str:
    """With a tilde where it is an estimate, and a plus where it leaves something out."""
    if spend.cost is None:
        return price
    before = "~" if spend.estimated_calls and not price.startswith("<") else ""
    return before + price + ("+" if spend.unpriced_calls or spend.fast_calls else "")


def cost_note(spend: Spend) -> str:
    if spend.cost is None:
        return "ctxdu knows no list price for this model"
    unpriced = [f"no price for {counted(spend.unpriced_calls, 'call')}"]
    return "; ".join([LIST_PRICE, *(unpriced if spend.unpriced_calls else []), *doubts(spend)])


def doubts(spend: Spend) -> list[str]:
    """Why the calls that have a price may have cost something else."""
    phrases = []
    if spend.estimated_calls:
        phrases.append(f"usage estimated for {counted(spend.estimated_calls, 'call')}")
    if spend.fast_calls:
        phrases.append(f"fast mode's surcharge left out for {counted(spend.fast_calls, 'call')}")
    return phrases


def break_words(found: PricedBreak) -> str:
    price = "" if found.cost is None else f"{dollars(found.cost)} extra, "
    return f"cache break: {price}{CAUSES[found.cause]}"


def bill_summary(bill: Bill) -> list[str]:
    """Phrases for the line above a timeline, the most important first."""
    phrases = []
    if bill.spend and bill.spend.cost is not None:
        phrases.append(f"{cost_words(bill.spend)} at list price")
    if bill.breaks:
        costs = [found.cost for found in bill.breaks if found.cost is not None]
        price = f", {dollars(sum(costs))}" if costs else ""
        phrases.append(counted(len(bill.breaks), "cache break") + price)
    return phrases


def next_message_words(cache: CacheState, now: float) -> str:
    """It leads with the price that applies at `now`."""
    if cache.warm_cost is None:
        return ""
    warm = dollars(cache.warm_cost, "~")
    expired = dollars(cache.expired_cost, "~")
    if cache.is_warm(now) is False:
        return f"cache cold: next call {expired}, then {warm}"
    if cache.lifetime is None:
        when = "uncached"
    elif cache.lifetime < _HOUR:
        when = f"after {cache.lifetime // 60} min idle"
    else:
        when = f"after {cache.lifetime // _HOUR} h idle"
    return f"next call {warm}, {expired} {when}"


def cache_words(cache: CacheState, now: float) -> str:
    """A time of day, not a countdown: a status line is not redrawn while its user is away."""
    price = "" if cache.expired_cost is None else dollars(cache.expired_cost, "~")
    if cache.expires_at is None:
        return f"next call {price} if uncached" if price else ""
    if not cache.is_warm(now):
        return f"cache expired, next call {price}" if price else "cache expired"
    until = utc_time(cache.expires_at)
    if until is None:
        return ""
    return f"cached until {until.astimezone():%H:%M}" + (f", then {price}" if price else "")


def spend_data(bill: Bill) -> dict[str, Any] | None:
    if bill.spend is None:
        return None
    breaks = [found._asdict() | {"cost": rounded_cost(found.cost)} for found in bill.breaks]
    return bill.spend.as_json() | {"cost_basis": LIST_PRICE, "cache_breaks": breaks}


def cache_data(cache: CacheState | None) -> dict[str, Any] | None:
    if cache is None:
        return None
    until = utc_time(cache.expires_at)
    return {
        "lifetime": cache.lifetime,
        "expires_at": until.isoformat(timespec="seconds") if until else None,
        "warm_cost": rounded_cost(cache.warm_cost),
        "expired_cost": rounded_cost(cache.expired_cost),
    }


def utc_time(seconds: float | None) -> datetime | None:
    """None also for a damaged time, beyond the calendar."""
    if seconds is None:
        return None
    try:
        return datetime.fromtimestamp(seconds, UTC)
    except (OverflowError, ValueError, OSError):
        return None
