"""What it cost to carry one token through a run of calls."""

from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from ctxdu.model.spend import PaidCall
from ctxdu.spend.prices import miss_rate, rates_for


class Carriage(NamedTuple):
    calls: int
    unpriced_calls: int
    cost: float | None


class _TokenPrices(NamedTuple):
    """In one call, of a token that it is the first to send, and of one that was sent before."""

    new: float = 0
    old: float = 0
    is_unpriced: bool = False


class Carrying:
    """Of one window's calls. Summed over a prompt's tokens, the prices give its input's cost."""

    def __init__(self, calls: Sequence[PaidCall], is_counted: Sequence[bool]) -> None:
        sizes_before = [0, *(call.prompt for call in calls)]
        self._prices = [
            _token_prices(call, before) if counts else _TokenPrices()
            for call, before, counts in zip(calls, sizes_before, is_counted, strict=False)
        ]
        # Running totals, so that any run of calls takes one subtraction.
        self._calls = [0, *accumulate(map(int, is_counted))]
        self._unpriced = [0, *accumulate(int(one.is_unpriced) for one in self._prices)]
        self._costs = [0, *accumulate(one.old for one in self._prices)]

    def of_one_token(self, first: int, end: int | None = None) -> Carriage:
        """From the call at index `first` up to that at `end`, or through the last."""
        end = len(self._prices) if end is None else end
        if first >= end:
            return Carriage(calls=0, unpriced_calls=0, cost=None)
        calls = self._calls[end] - self._calls[first]
        unpriced = self._unpriced[end] - self._unpriced[first]
        cost = self._prices[first].new + self._costs[end] - self._costs[first + 1]
        return Carriage(
            calls=calls, unpriced_calls=unpriced, cost=cost if unpriced < calls else None
        )


def _token_prices(call: PaidCall, size_before: int) -> _TokenPrices:
    """A cache holds the start of a prompt, so the new tokens are the first to miss it."""
    rates = rates_for(call.model, call.time, call.prompt)
    if rates is None:
        return _TokenPrices(is_unpriced=True)
    old = min(size_before, call.prompt)
    old_read = min(old, call.cache_read)
    missing = miss_rate(call, rates)

    def mean(tokens: int, read: int) -> float:
        share_read = min(1, read / tokens) if tokens else 0
        return share_read * rates.cache_read + (1 - share_read) * missing

    return _TokenPrices(
        new=mean(call.prompt - old, call.cache_read - old_read), old=mean(old, old_read)
    )
