"""Turns each component's share into a number of tokens."""

from collections.abc import Mapping, Sequence

from ctxdu.model import Component, Share
from ctxdu.model.amounts import apportion, within


def resolve_shares(
    components: Sequence[Component],
    total: int | None,
    chosen: Mapping[str, int],
    requested: Mapping[str, int],
) -> dict[str, int]:
    shares = {
        c.name: Share(tokens=chosen[c.name]) if c.name in chosen else c.share for c in components
    }
    sizes = {name: share.tokens for name, share in shares.items() if share.tokens is not None}
    if total is None:
        return sizes
    given = set(sizes)
    fractions = {n: s.fraction for n, s in shares.items() if n not in given and s.fraction}
    takers = [name for name, share in shares.items() if share.rest and name not in given]
    # With no component to take the rest, the defaults grow so that no budget lies idle.
    whole = 1 if takers or given else sum(fractions.values())
    for name, fraction in fractions.items():
        sizes[name] = max(round(total * fraction / whole), min(shares[name].least, total // 3))
    for name in takers:
        # The least rest guards against given shares; default ones already leave room.
        sizes[name] = max(total - sum(sizes.values()), shares[name].least if given else 0)
    sizes = dict(zip(sizes, within(total, list(sizes.values())), strict=True))

    lenders = {name: sizes.pop(name) for name in shares if shares[name].lends and name not in given}
    pool = total - sum(min(size, requested[name]) for name, size in sizes.items())
    if sum(requested[name] for name in lenders) > pool:
        sizes |= _lend(pool, lenders, requested)
    return sizes


def _lend(pool: int, weights: Mapping[str, int], requested: Mapping[str, int]) -> dict[str, int]:
    """Divides the pool by weight; what one component does not need goes to the others."""
    offers = dict(zip(weights, apportion(pool, list(weights.values())), strict=True))
    content = {name: requested[name] for name in weights if requested[name] <= offers[name]}
    if not content:
        return offers
    others = {name: weight for name, weight in weights.items() if name not in content}
    return content | _lend(pool - sum(content.values()), others, requested)
