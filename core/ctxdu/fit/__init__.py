"""`fit`: the only place that decides what stays. See docs/architecture.md for its guarantees."""

from collections.abc import Mapping
from dataclasses import replace
from functools import partial

from ctxdu.fit.draft import Draft, start_of
from ctxdu.fit.result import build_fit
from ctxdu.fit.scale import Weights, with_sampled_count
from ctxdu.fit.shares import resolve_shares
from ctxdu.model.context import Choices, Context, Item
from ctxdu.model.fitted import Fit
from ctxdu.model.text import title_of


def fit(context: Context, choices: Choices | None = None) -> Fit:
    """Cuts a context to its shares and its budget, in rank order and no further than needed."""
    choices = choices or Choices()
    budget = context.budget if choices.budget is None else choices.budget
    context = with_sampled_count(context, budget)
    start = start_of(context, choices.level(context))
    scale = start.scale
    draft = Draft(context, choices, start)
    is_untouched = draft.renditions == start.renditions
    requested = (start.weights if is_untouched else scale.weigh(draft.renditions)).split()
    shares = resolve_shares(context.components, budget, choices.shares, requested)
    # A window exists already, so only limits that the user sets can cut it.
    is_enforced = choices.budget is not None or not context.is_window

    # Counts are not additive: the joins between components can cost a token or two that belong
    # to none of them. If no share has room for those, cut again with a margin.
    for margin in range(2 * len(shares) + 1):
        for component in context.components:
            share = shares.get(component.name)
            if share is not None and (is_enforced or component.name in choices.shares):
                size = partial(scale.component, component)
                cause = _share_as_cause(component.name, share, budget)
                draft.cut(component.items, size, max(0, share - margin), cause)
        if budget is not None and is_enforced:
            draft.cut(_cut_by_the_budget(context), scale.total, budget)
        weights = scale.weigh(draft.renditions)
        if not _joins_break_a_share(weights, shares):
            break
    if context.spoiled:
        draft.drop_spoiled()
        weights = scale.weigh(draft.renditions)
    if choices.trims(context) and any(draft.renditions.get(id) == "" for id in choices.pins):
        return _uncut(context, choices)
    return build_fit(context, choices, budget, shares, draft, start, weights)


def _uncut(context: Context, choices: Choices) -> Fit:
    """In a trim a pin always holds, even on an item that any cut would spoil."""
    warning = "nothing is cut: any cut would make the pinned thinking invalid; unpin it to trim"
    everything = frozenset(item.id for item in context.items())
    context = replace(context, warnings=(*context.warnings, warning), spoiled=None)
    return fit(context, replace(choices, spared=everything))


def _cut_by_the_budget(context: Context) -> list[Item]:
    components = [each for each in context.components if not each.needs_a_share_to_cut]
    return [item for component in components for item in component.items]


def _share_as_cause(name: str, share: int, budget: int | None) -> str:
    if budget is not None and share >= budget:
        return ""
    is_plural = name.endswith("s") and not name.endswith("ss")
    is_over = "are over their" if is_plural else "is over its"
    return f"; {title_of(name)} {is_over} share of {share:,}"


def _joins_break_a_share(weights: Weights, shares: Mapping[str, int]) -> bool:
    sizes = weights.split(shares)
    return any(weights.components[name] <= share < sizes[name] for name, share in shares.items())
