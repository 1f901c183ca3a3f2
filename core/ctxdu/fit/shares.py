"""Turns each component's share into a number of tokens."""

from collections.abc import Mapping, Sequence

from ctxdu.model.amounts import apportion, within
from ctxdu.model.context import Component, Share


def resolve_shares(
    components: Sequence[Component],
    total: int | None,
    chosen: Mapping[str, int],
    requested: Mapping[str, int],
) -> dict[str, int]:
    """The most tokens for each component. One that is not listed has no limit of its own.

    `chosen` holds the shares that the user set, and `requested` what each component would take.
    """
    shares = {component.name: component.share for component in components}
    shares |= {name: Share(tokens=tokens) for name, tokens in chosen.items() if name in shares}
    given = {name: share.tokens for name, share in shares.items() if share.tokens is not None}
    if total is None:
        return given
    defaults = {name: share for name, share in shares.items() if name not in given}
    limits = _shrunk_to(total, _with_defaults(given, defaults, total))
    lenders = [name for name, share in defaults.items() if share.lends]
    return _after_lending(limits, lenders, total, requested)


def _with_defaults(
    given: Mapping[str, int], defaults: Mapping[str, Share], total: int
) -> dict[str, int]:
    """The given shares, then those that are a fraction of the total, then the rest."""
    fractions = {name: share.fraction for name, share in defaults.items() if share.fraction}
    takers_of_the_rest = [name for name, share in defaults.items() if share.rest]
    # With no component to take the rest, the fractions grow so that no budget lies idle.
    whole = 1 if takers_of_the_rest or given else sum(fractions.values())
    limits = dict(given)
    for name, fraction in fractions.items():
        # In a small budget, one component's minimum must not crowd out the others.
        least = min(defaults[name].least, total // 3)
        limits[name] = max(round(total * fraction / whole), least)
    for name in takers_of_the_rest:
        # Given shares can use up the whole total. Default ones always leave room.
        least = defaults[name].least if given else 0
        limits[name] = max(total - sum(limits.values()), least)
    return limits


def _shrunk_to(total: int, limits: Mapping[str, int]) -> dict[str, int]:
    sizes = within(total, list(limits.values()))
    return dict(zip(limits, sizes, strict=True))


def _after_lending(
    limits: Mapping[str, int], lenders: Sequence[str], total: int, requested: Mapping[str, int]
) -> dict[str, int]:
    """Lenders pool what the others leave, and have no limit while they all fit in that."""
    firm = {name: limit for name, limit in limits.items() if name not in lenders}
    pool = total - sum(min(limit, requested[name]) for name, limit in firm.items())
    if sum(requested[name] for name in lenders) <= pool:
        return firm
    weights = {name: limits[name] for name in lenders}
    return firm | _divide_pool(pool, weights, requested)


def _divide_pool(
    pool: int, weights: Mapping[str, int], requested: Mapping[str, int]
) -> dict[str, int]:
    """Divides the pool by weight. What one component does not need goes to the others."""
    offers = dict(zip(weights, apportion(pool, list(weights.values())), strict=True))
    satisfied = {name: requested[name] for name in weights if requested[name] <= offers[name]}
    if not satisfied:
        return offers
    others = {name: weight for name, weight in weights.items() if name not in satisfied}
    return satisfied | _divide_pool(pool - sum(satisfied.values()), others, requested)
