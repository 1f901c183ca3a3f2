"""The status line's text."""

from ctxdu.compaction.verdict import Reading, Verdict, action_words, payback
from ctxdu.model.amounts import thousands
from ctxdu.model.spend import (
    CacheState,
    dollars,
)
from ctxdu.model.text import one_line
from ctxdu.outputs.wording import utc_time

_LABEL_WIDTH = 48
_QUICK_PAYBACK = 10  # Chosen: within one ordinary turn, so worth the room even with no hurry.


def status_line(reading: Reading | None, now: float) -> str:
    """`now` is in seconds since the epoch."""
    if reading is None:
        return "ctxdu: no usage yet"
    mark = "~" if reading.is_estimate else ""
    parts = [
        f"{mark}{reading.used * 100 // reading.window}% of {thousands(reading.window)} used",
        f"{mark}{thousands(reading.until_compaction)} until compaction",
    ]
    if reading.largest_label is not None:
        label = one_line(reading.largest_label, _LABEL_WIDTH)
        parts.append(f"largest: {label} (~{thousands(reading.largest_size)})")
    if reading.verdict:
        parts += _advice(reading.verdict, now)
    return " · ".join(filter(None, parts))


def _advice(verdict: Verdict, now: float) -> list[str]:
    cache = _cache_words(verdict.cache, now) if verdict.cache else ""
    is_quick = (verdict.payback_calls or 0) <= _QUICK_PAYBACK
    repaid = payback(verdict) if is_quick or verdict.way == "compact" else ""
    return [cache, repaid, action_words(verdict).lower()]


def _cache_words(cache: CacheState, now: float) -> str:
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
