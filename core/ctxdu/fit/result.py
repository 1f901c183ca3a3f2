"""Turns a finished draft into a `Fit` whose figures add up."""

from collections.abc import Mapping

from ctxdu.fit.draft import Draft
from ctxdu.fit.scale import Scale
from ctxdu.model import Basis, Choices, Component, Context, Item, Renditions
from ctxdu.model.amounts import within
from ctxdu.model.fitted import Action, Fit, FittedComponent, FittedItem


def build_fit(
    context: Context,
    choices: Choices,
    budget: int | None,
    shares: Mapping[str, int],
    draft: Draft,
    scale: Scale,
) -> Fit:
    states = ({item.id: item.text for item in context.items()}, draft.requested, draft.renditions)
    splits = [scale.split(renditions, shares) for renditions in states]
    components = []
    for component in context.components:
        used, asked, fitted = totals = [split[component.name] for split in splits]
        columns = _item_sizes(component, states, totals, scale)
        rows = [
            _row(item, sizes, context, choices, draft)
            for item, *sizes in zip(component.items, *columns, strict=True)
        ]
        joins = [total - sum(column) for total, column in zip(totals, columns, strict=True)]
        if any(joins):
            rows.append(_frame_row(component, joins, context))
        share = shares.get(component.name)
        components.append(FittedComponent(component.name, share, used, asked, fitted, tuple(rows)))
    return Fit(
        context, choices, choices.level(context), budget, tuple(components), draft.renditions
    )


def _item_sizes(
    component: Component, states: tuple[Renditions, ...], totals: list[int], scale: Scale
) -> list[list[int]]:
    """Each item's size in each state. Counted apart they can exceed the whole, and then shrink."""
    columns: list[list[int]] = []
    for renditions, total in zip(states, totals, strict=True):
        sizes = [scale.item(item, renditions.get(item.id, "")) for item in component.items]
        columns.append(within(total, list(map(min, sizes, columns[-1])) if columns else sizes))
    return columns


def _row(
    item: Item, sizes: list[int], context: Context, choices: Choices, draft: Draft
) -> FittedItem:
    text = draft.renditions.get(item.id, "")
    action: Action = "keep" if text == item.text else "shorten" if text else "drop"
    basis = item.basis or ("counted" if context.tokenizer.exact else "estimated")
    tokens, requested, fitted = sizes
    reason, pinned = draft.reasons.get(item.id, ""), item.id in choices.pins
    return FittedItem(item, text, tokens, requested, fitted, basis, action, reason, pinned)


def _frame_row(component: Component, sizes: list[int], context: Context) -> FittedItem:
    item = Item(f"{component.name}/(frame)", "headers and joins", "")
    basis: Basis = "counted" if context.tokenizer.exact and not context.frame else "estimated"
    tokens, requested, fitted = sizes
    return FittedItem(item, "", tokens, requested, fitted, basis, "keep", is_frame=True)
