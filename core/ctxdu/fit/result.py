"""Turns a finished draft into a `Fit` whose figures add up."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ctxdu.fit.draft import Draft, Start
from ctxdu.fit.scale import Weights
from ctxdu.model.amounts import within
from ctxdu.model.context import Basis, Choices, Component, Context, Item
from ctxdu.model.fitted import Action, Fit, FittedComponent, FittedItem


class _Figures(NamedTuple):
    """The size of one thing: whole, after verbosity, and after every cut."""

    used: int
    requested: int
    fitted: int


def build_fit(
    context: Context,
    choices: Choices,
    budget: int | None,
    shares: Mapping[str, int],
    draft: Draft,
    start: Start,
    fitted: Weights,
) -> Fit:
    is_as_started = draft.requested == start.renditions
    requested = start.weights if is_as_started else start.scale.weigh(draft.requested)
    splits = [weights.split(shares) for weights in (start.whole_weights, requested, fitted)]
    states = (start.whole_sizes, draft.requested_sizes, draft.sizes)
    components = []
    for component in context.components:
        totals = _Figures(*(split[component.name] for split in splits))
        columns = _item_columns(component, states, totals, draft.grown)
        rows = _rows(component, columns, context, choices, draft)
        # What belongs to no item: headers, markers and joins.
        left_over = (total - sum(column) for total, column in zip(totals, columns, strict=True))
        frame = _Figures(*left_over)
        if any(frame):
            rows.append(_frame_row(component, frame, context))
        components.append(
            FittedComponent(
                name=component.name,
                budget=shares.get(component.name),
                used=totals.used,
                requested=totals.requested,
                fitted=totals.fitted,
                items=tuple(rows),
            )
        )
    return Fit(
        context=context,
        choices=choices,
        verbosity=choices.level(context),
        budget=budget,
        components=tuple(components),
        renditions=draft.renditions,
    )


def _item_columns(
    component: Component, states: Sequence[Mapping[str, int]], totals: _Figures, grown: set[str]
) -> list[list[int]]:
    """Counted apart, the items can exceed their component. They then shrink in proportion."""
    ids = [item.id for item in component.items]
    columns: list[list[int]] = []
    for state, total in zip(states, totals, strict=True):
        sizes = [state[id] for id in ids]
        if columns:
            # An item is never shown as larger after a cut than before it.
            rows = zip(ids, sizes, columns[-1], strict=True)
            sizes = [size if id in grown or size < before else before for id, size, before in rows]
        columns.append(within(total, sizes))
    return columns


def _rows(
    component: Component,
    columns: Sequence[Sequence[int]],
    context: Context,
    choices: Choices,
    draft: Draft,
) -> list[FittedItem]:
    default_basis: Basis = "counted" if context.tokenizer.exact else "estimated"
    rows = []
    for item, used, requested, fitted in zip(component.items, *columns, strict=True):
        text = draft.renditions.get(item.id, "")
        row = FittedItem(
            item=item,
            text=text,
            tokens=used,
            requested=requested,
            fitted=fitted,
            basis=item.basis or default_basis,
            action=_action(item, text, draft),
            reason=draft.reasons.get(item.id, ""),
            pinned=item.id in choices.pins,
        )
        rows.append(row)
    return rows


def _action(item: Item, kept: str, draft: Draft) -> Action:
    if kept == item.text or (kept and item.id in draft.grown):
        return "keep"
    return "shorten" if kept and item.id not in draft.stubbed else "drop"


def _frame_row(component: Component, figures: _Figures, context: Context) -> FittedItem:
    is_counted = context.tokenizer.exact and not context.frame
    return FittedItem(
        item=Item(id=f"{component.name}/(frame)", label="headers and joins", text=""),
        text="",
        tokens=figures.used,
        requested=figures.requested,
        fitted=figures.fitted,
        basis="counted" if is_counted else "estimated",
        action="keep",
        is_frame=True,
    )
