"""Puts prices on a context's calls."""

from dataclasses import replace

from ctxdu.model import Context
from ctxdu.model.spend import Bill, CacheState, CallLog
from ctxdu.spend.breaks import breaks_in
from ctxdu.spend.cache import cache_state, lifetime_after
from ctxdu.spend.prices import spend_of


def with_bill(context: Context) -> Context:
    """The context as it was, unless its source records calls."""
    log = context.facts.calls
    usage = context.facts.usage
    if log is None or usage is None:
        return context
    bill = Bill(spend=None, breaks=(), cache=_cache_of(log, usage.used))
    if log.in_file is not None:
        bill = bill._replace(spend=spend_of(log.in_file), breaks=tuple(breaks_in(log)))
    return replace(context, facts=context.facts._replace(bill=bill))


def _cache_of(log: CallLog, size: int) -> CacheState | None:
    """None before the first call of a window: nothing shows how much of it is cached."""
    if not log.shown or (log.shown in log.after_compaction and not log.is_looking_back):
        return None
    calls = log.on_branch[: log.shown]
    return cache_state(calls[-1], lifetime_after(calls), size)
