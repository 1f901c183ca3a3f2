"""Which rows the table shows: a `Fit` as a tree, filtered, sorted and folded."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import cast

from ctxdu.model import Item
from ctxdu.model.fitted import Fit, FittedItem
from ctxdu.model.review import Finding
from ctxdu.model.text import title_of
from ctxdu.outputs import wording
from ctxdu.outputs.masking import outgoing
from ctxdu.outputs.table import listing_rows
from ctxdu_tui.ui.rows import (
    CUT_EARLIER,
    FINDINGS,
    LISTING,
    ON_DEMAND,
    SORTS,
    TOTAL,
    Aside,
    TreeRow,
    View,
)


def visible_rows(result: Fit, view: View) -> Iterator[TreeRow]:
    words = view.filter.casefold().split()
    yield from _component_rows(result, view, words)
    # A window's total stands in its bar already, and its many components need the row.
    if words or result.has_pruning:
        yield TreeRow(key=TOTAL, name="total", subject=result)
    yield from _finding_rows(result, view, words)
    yield from _aside_rows(result, view, words)
    if not words and (listing := listing_rows(result, 1)):
        predicted, sent = listing[0].figures
        summary = Aside(f"{predicted} predicted, {sent} really sent")
        yield TreeRow(key=LISTING, name="skill listing", subject=summary)


def _component_rows(result: Fit, view: View, words: list[str]) -> Iterator[TreeRow]:
    for component in result.components:
        name = title_of(component.name)
        members = _matching(component.items, name, words)
        if not members and (words or result.context.is_window):
            continue
        heading = TreeRow(
            key=component.name,
            name=name,
            subject=component,
            component=component.name,
            members=members,
            is_open=bool(words) or component.name in view.expanded,
        )
        yield heading
        yield from _rows_under(heading, view)


def _finding_rows(result: Fit, view: View, words: list[str]) -> Iterator[TreeRow]:
    findings = tuple(
        finding
        for finding in result.context.facts.findings
        if _has_all(words, f"findings {finding.kind} {finding.place} {finding.message}")
    )
    if not findings:
        return
    is_open = bool(words) or FINDINGS in view.expanded
    summary = Aside(_tally(findings, result))
    yield TreeRow(
        key=FINDINGS, name="findings", subject=summary, is_open=is_open, findings=findings
    )
    if not is_open:
        return
    for finding in findings:
        yield TreeRow(
            key=finding.id,
            name=finding.place,
            subject=finding,
            parent=FINDINGS,
            depth=1,
            findings=(finding,),
        )


def _tally(findings: Sequence[Finding], result: Fit) -> str:
    parts = []
    for kind in ("lost", "wasted"):
        if sizes := [finding.tokens for finding in findings if finding.kind == kind]:
            total = wording.figure(sum(sizes), result.is_estimate)
            size = f" ({total} tokens)" if any(sizes) else ""
            parts.append(f"{len(sizes)} {kind}{size}")
    return ", ".join(parts)


def _aside_rows(result: Fit, view: View, words: list[str]) -> Iterator[TreeRow]:
    context = result.context
    asides = (
        (ON_DEMAND, "on demand", "tokens, outside the total", context.on_demand),
        (CUT_EARLIER, "cut", "tokens, before this call was sent", context.cut_earlier),
    )
    for key, name, remark, items in asides:
        members = _matching(tuple(_outside_the_total(item, result) for item in items), name, words)
        if not members:
            continue
        total = wording.figure(sum(member.tokens for member in members), result.is_estimate)
        heading = TreeRow(
            key=key,
            name=name,
            subject=Aside(f"{total} {remark}"),
            members=members,
            is_open=bool(words) or key in view.expanded,
            is_outside=True,
        )
        yield heading
        for row in _rows_under(heading, view):
            yield replace(row, is_outside=True)


def _outside_the_total(item: Item, result: Fit) -> FittedItem:
    return FittedItem(
        item=item,
        text=item.text,
        tokens=item.size or 0,
        requested=0,
        fitted=0,
        basis="estimated" if result.is_estimate else "counted",
        action="keep",
    )


def _rows_under(heading: TreeRow, view: View) -> Iterator[TreeRow]:
    """Its items and groups of items, and under each open group, the items of that."""
    if not heading.is_open:
        return
    order = SORTS[view.sort]
    rows = _items_and_groups(heading, view)
    for row in sorted(rows, key=lambda row: order(cast(FittedItem, row.subject))):
        yield row
        if row.is_open:
            for member in sorted(row.members or (), key=order):
                name = member.item.label.removeprefix(f"{row.name} › ")
                yield _item_row(member, name, parent=row)


def _items_and_groups(heading: TreeRow, view: View) -> Iterator[TreeRow]:
    groups = defaultdict(list)
    for member in heading.members or ():
        if name := member.item.facets.get(view.grouping):
            groups[name].append(member)
        else:
            yield _item_row(member, member.item.label, parent=heading)
    for name, members in groups.items():
        key = f"{heading.key} {view.grouping} {name}"
        yield TreeRow(
            key=key,
            name=name,
            subject=wording.summed(members, name),
            component=heading.component,
            parent=heading.key,
            members=tuple(members),
            is_open=bool(view.filter) or key in view.expanded,
            depth=1,
        )


def _item_row(member: FittedItem, name: str, parent: TreeRow) -> TreeRow:
    return TreeRow(
        key=member.item.id,
        name=name,
        subject=member,
        component=parent.component,
        parent=parent.key,
        depth=parent.depth + 1,
    )


def _matching(
    members: tuple[FittedItem, ...], heading: str, words: list[str]
) -> tuple[FittedItem, ...]:
    if not words:
        return members
    return tuple(
        one
        for one in members
        if _has_all(words, f"{heading} {one.item.label} {one.item.origin} {wording.fate(one)}")
    )


def _has_all(words: list[str], text: str) -> bool:
    """A masked secret does not match. Only text that matches is masked, since that takes time."""
    folded = text.casefold()
    if not all(word in folded for word in words):
        return False
    shown = outgoing(text).casefold() if words else ""
    return all(word in shown for word in words)
