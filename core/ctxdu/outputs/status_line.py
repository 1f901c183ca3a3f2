"""The status line's text."""

from unicodedata import east_asian_width

from ctxdu.compaction.verdict import Reading, action_words
from ctxdu.model.amounts import thousands
from ctxdu.model.spend import CacheState, dollars
from ctxdu.model.text import one_line
from ctxdu.outputs.wording import utc_time

USUAL_WIDTH = 80
_LABEL_WIDTHS = (48, 32, 20)


def status_line(reading: Reading | None, now: float, width: int = USUAL_WIDTH) -> str:
    """The most important part comes first. Each takes its longest form that fits, if any does."""
    parts = _parts(reading, now) if reading else [["ctxdu: no usage yet"]]
    first, *rest = filter(None, parts)
    line = first[0][:width]
    for forms in rest:
        longer = (f"{line} · {form}" for form in forms)
        line = next((one for one in longer if _columns(one) <= width), line)
    return line


def _columns(text: str) -> int:
    return sum(2 if east_asian_width(character) in "WF" else 1 for character in text)


def _parts(reading: Reading, now: float) -> list[list[str]]:
    verdict, label = reading.verdict, reading.largest_label
    mark = "~" if reading.is_estimate else ""
    percent = f"{mark}{reading.used * 100 // reading.window}%"
    labels = [one_line(label, width) for width in _LABEL_WIDTHS] if label else []
    return [
        [action_words(verdict)] if verdict else [],
        [f"{percent} of {thousands(reading.window)}", percent],
        [f"{mark}{thousands(reading.until_compaction)} until compaction"],
        _cache_forms(verdict.cache, now) if verdict and verdict.cache else [],
        [f"largest: {one} (~{thousands(reading.largest_size)})" for one in labels],
    ]


def _cache_forms(cache: CacheState, now: float) -> list[str]:
    """A time of day, not a countdown: a status line is not redrawn while its user is away."""
    until = utc_time(cache.expires_at)
    if until is None:
        return []
    is_warm = cache.is_warm(now)
    state = f"cached until {until.astimezone():%H:%M}" if is_warm else "cache expired"
    if cache.expired_cost is None:
        return [state]
    price = dollars(cache.expired_cost, "~")
    return [f"{state}, {'then' if is_warm else 'next call'} {price}", state]
