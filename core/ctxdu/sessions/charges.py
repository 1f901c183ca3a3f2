"""Adds up spend over many logs, which may hold copies of one another's calls."""

import math
from collections.abc import Iterable, Sequence

import msgspec

from ctxdu.clients.events import Call
from ctxdu.model.spend import Spend
from ctxdu.model.text import well_formed


class Charges(msgspec.Struct, frozen=True):
    """The calls of one conversation."""

    total: Spend
    keys: list[str]
    """The key of each call. Empty where the log gives no id."""
    each: msgspec.Raw
    """The spend of each call, left as JSON because few logs share a call with another."""


def charges_for(calls: Iterable[Call]) -> Charges:
    from ctxdu.spend.prices import spend_of_call

    by_id: dict[str | int, Spend] = {}
    for position, call in enumerate(calls):
        if not call.is_inherited:
            key = well_formed(call.key) or position
            spend = spend_of_call(call)
            by_id[key] = _fuller(spend, by_id.get(key))
    spends = list(by_id.values())
    return Charges(
        total=_sum_of(spends),
        keys=[key if isinstance(key, str) else "" for key in by_id],
        each=msgspec.Raw(msgspec.json.encode(spends)),
    )


def counted_once(conversations: Sequence[Charges]) -> Spend:
    """Of the copies of a call, the fullest counts."""
    shared = _shared_keys(conversations)
    spends = []
    fullest: dict[str, Spend] = {}
    for charges in conversations:
        if shared.isdisjoint(charges.keys):
            spends.append(charges.total)
            continue
        each = msgspec.json.decode(charges.each, type=list[Spend])
        for key, spend in zip(charges.keys, each, strict=True):
            if key in shared:
                fullest[key] = _fuller(spend, fullest.get(key))
            else:
                spends.append(spend)
    return _sum_of([*spends, *fullest.values()])


def _shared_keys(conversations: Sequence[Charges]) -> set[str]:
    seen: set[str] = set()
    shared: set[str] = set()
    for charges in conversations:
        shared |= seen.intersection(charges.keys)
        seen.update(charges.keys)
    return shared - {""}


def _fuller(spend: Spend, copy: Spend | None) -> Spend:
    return spend if copy is None or spend.completeness > copy.completeness else copy


def _sum_of(spends: Sequence[Spend]) -> Spend:
    """Unlike `+`, it gives the same cost to the last digit in any order."""
    costs = [spend.cost for spend in spends if spend.cost is not None]
    return Spend(
        calls=sum(spend.calls for spend in spends),
        input=sum(spend.input for spend in spends),
        cache_read=sum(spend.cache_read for spend in spends),
        cache_write=sum(spend.cache_write for spend in spends),
        output=sum(spend.output for spend in spends),
        cost=math.fsum(costs) if costs else None,
        unpriced_calls=sum(spend.unpriced_calls for spend in spends),
        estimated_calls=sum(spend.estimated_calls for spend in spends),
        fast_calls=sum(spend.fast_calls for spend in spends),
    )
