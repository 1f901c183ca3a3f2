"""Spares a fit the count of a huge text that cannot possibly be kept whole."""

from dataclasses import replace
from functools import lru_cache

from ctxdu.model import Context, Count, Tokenizer
from ctxdu.model.text import HUGE, sample_of

_FAR_OVER = 10  # Times the budget: far more than a sample can be wrong by.


def with_sampled_count(context: Context, budget: int | None) -> Context:
    """If it is one huge text far over the budget, its size becomes an estimate, and says so.

    Whatever could fit is still counted whole.
    """
    items = list(context.items())
    if budget is None or context.is_window or len(items) != 1:
        return context
    if _estimate(items[0].text, context.tokenizer.count) <= _FAR_OVER * budget:
        return context
    return replace(context, tokenizer=_sampling(context.tokenizer, budget))


def _estimate(text: str, count: Count) -> int:
    """0 for a text that is quick to count."""
    if len(text) <= HUGE:
        return 0
    sample = sample_of(text)
    return count(sample) * len(text) // len(sample)


@lru_cache(16)  # Ladders are kept by their counting function.
def _sampling(tokenizer: Tokenizer, budget: int) -> Tokenizer:
    def count(text: str) -> int:
        estimate = _estimate(text, tokenizer.count)
        return estimate if estimate > _FAR_OVER * budget else tokenizer.count(text)

    return replace(tokenizer, count=count, exact=False)
