"""A model's list prices, taken from the data that ships inside genai-prices. Nothing is fetched.

That library takes 0.3 s to import, so what it says is kept in the cache folder as plain numbers.
"""

import json
import re
from contextlib import suppress
from datetime import UTC, datetime, time
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple
from zlib import crc32

from ctxdu.io import files
from ctxdu.io.folders import cache_folder
from ctxdu.model.errors import InputError
from ctxdu.model.spend import Rates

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


@cache
def periods_of(model: str) -> list[Period]:
    """Later ones take precedence. Empty for a model that has no known price."""
    if not model:
        return []
    path = cache_folder() / "prices" / f"{_checksum(model)}.json"
    key = [_FORMAT_VERSION, model, library_stamp()]
    # Recorded apart, so that a screen does not watch this file as one of its sources.
    with files.recording():
        periods = _read(path, key)
    if periods is None:
        periods = _ask_library(model)
        # Without the file, the next run is only slower.
        with suppress(OSError, InputError):
            path.parent.mkdir(parents=True, exist_ok=True)
            stored = {"key": key, "periods": periods, "checksum": _checksum(periods)}
            files.write_atomically(path, json.dumps(stored))
    return periods


def _checksum(value: object) -> int:
    return crc32(json.dumps(value).encode())


@cache
def library_stamp() -> str:
    """Changes when genai-prices is upgraded, and is known without importing it."""
    library = find_spec("genai_prices")
    origin = library.origin if library else None
    return f"{origin} {Path(origin).stat().st_mtime_ns}" if origin else ""


def _read(path: Path, key: list[Any]) -> list[Period] | None:
    try:
        with files.opened(path) as stream:
            stored = json.loads(files.read_stream(stream, path))
        if stored["key"] != key or stored["checksum"] != _checksum(stored["periods"]):
            return None
        return [
            Period([PriceTier(above, Rates(*rates)) for above, rates in tiers], *when)
            for tiers, *when in stored["periods"]
        ]
    except (InputError, ValueError, TypeError, KeyError, RecursionError):
        return None


def _ask_library(model: str) -> list[Period]:
    found = _model_named(model) or _model_named(_GATEWAY_WRAPPING.sub("", model))
    if found is None:
        return []
    if isinstance(found.prices, list):
        return [_period(conditional) for conditional in found.prices]
    return [Period(_tiers(found.prices))]


def _model_named(name: str) -> "ModelInfo | None":
    from genai_prices.data import providers
    from genai_prices.data_snapshot import DataSnapshot

    # Not the library's shared snapshot, which the program around ctxdu may have set to download.
    bundled = DataSnapshot(providers=providers, from_auto_update=False)
    try:
        return bundled.find_provider_model(name, None, None, None)[1]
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
