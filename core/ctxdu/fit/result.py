"""Turns a finished draft into a `Fit` whose figures add up."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from ctxdu.fit.draft import Draft
from ctxdu.fit.scale import Scale
from ctxdu.model import Basis, Choices, Component, Context, Item, Renditions
from ctxdu.model.amounts import within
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
    scale: Scale,
) -> Fit:
    whole = {item.id: item.text for item in context.items()}
    states = (whole, draft.requested, draft.renditions)
    splits = [scale.split(renditions, shares) for renditions in states]
    components = []
    for component in context.components:
        totals = _Figures(*(split[component.name] for split in splits))
        figures = _item_figures(component, states, totals, scale)
        rows = [
            _row(item, own, context, choices, draft)
            for item, own in zip(component.items, figures, strict=True)
        ]
        frame = _left_over(totals, figures)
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


def _item_figures(
    component: Component, states: Sequence[Renditions], totals: _Figures, scale: Scale
) -> list[_Figures]:
    """Counted apart, the items can exceed their component. They then shrink in proportion."""
    columns: list[list[int]] = []
    for renditions, total in zip(states, totals, strict=True):
        sizes = [scale.item(item, renditions.get(item.id, "")) for item in component.items]
        if columns:
            # An item is never shown as larger after a cut than before it.
            sizes = [min(size, before) for size, before in zip(sizes, columns[-1], strict=True)]
        columns.append(within(total, sizes))
    return [_Figures(*row) for row in zip(*columns, strict=True)]


def _left_over(totals: _Figures, items: Sequence[_Figures]) -> _Figures:
    """What belongs to no item: headers, markers and joins."""
    return _Figures(
        used=totals.used - sum(item.used for item in items),
        requested=totals.requested - sum(item.requested for item in items),
        fitted=totals.fitted - sum(item.fitted for item in items),
    )


def _row(
    item: Item, figures: _Figures, context: Context, choices: Choices, draft: Draft
) -> FittedItem:
    text = draft.renditions.get(item.id, "")
    default_basis: Basis = "counted" if context.tokenizer.exact else "estimated"
    return FittedItem(
        item=item,
        text=text,
        tokens=figures.used,
        requested=figures.requested,
        fitted=figures.fitted,
        basis=item.basis or default_basis,
        action=_action(item, text),
        reason=draft.reasons.get(item.id, ""),
        pinned=item.id in choices.pins,
    )


def _action(item: Item, kept: str) -> Action:
    if kept == item.text:
        return "keep"
    return "shorten" if kept else "drop"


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
