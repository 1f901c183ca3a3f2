"""The status line's text."""

from ctxdu.model.amounts import thousands
from ctxdu.model.reading import Reading
from ctxdu.model.text import one_line
from ctxdu.model.verdict import Verdict
from ctxdu.outputs.spend import cache_words
from ctxdu.outputs.verdict import action_words, payback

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
    cache = cache_words(verdict.cache, now) if verdict.cache else ""
    is_quick = (verdict.payback_calls or 0) <= _QUICK_PAYBACK
    repaid = payback(verdict) if is_quick or verdict.action == "compact" else ""
    return [cache, repaid, action_words(verdict).lower()]
