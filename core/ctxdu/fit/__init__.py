"""`fit`: the only place that decides what stays. See docs/architecture.md for its guarantees."""

from collections.abc import Mapping
from functools import partial

from ctxdu.fit.draft import Draft
from ctxdu.fit.result import build_fit
from ctxdu.fit.scale import Scale
from ctxdu.fit.shares import resolve_shares
from ctxdu.model import Choices, Context, Item
from ctxdu.model.fitted import Fit


def fit(context: Context, choices: Choices | None = None) -> Fit:
    """Cuts a context to its shares and its budget, in rank order and no further than needed."""
    choices = choices or Choices()
    scale = Scale(context)
    draft = Draft(context, choices, scale)
    budget = context.budget if choices.budget is None else choices.budget
    requested = scale.split(draft.renditions)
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
                draft.cut(component.items, size, max(0, share - margin))
        if budget is not None and is_enforced:
            draft.cut(_cut_by_the_budget(context), scale.total, budget)
        if not _joins_break_a_share(scale, draft, shares):
            break
    draft.drop_spoiled()
    return build_fit(context, choices, budget, shares, draft, scale)


def _cut_by_the_budget(context: Context) -> list[Item]:
    components = [each for each in context.components if not each.needs_a_share_to_cut]
    return [item for component in components for item in component.items]


def _joins_break_a_share(scale: Scale, draft: Draft, shares: Mapping[str, int]) -> bool:
    sizes = scale.split(draft.renditions, shares)
    return any(
        scale.component(component, draft.renditions) <= share < sizes[component.name]
        for component in scale.context.components
        if (share := shares.get(component.name)) is not None
    )
