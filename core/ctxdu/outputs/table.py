"""The report as tables of text, ready to be laid out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from ctxdu.model.amounts import counted
from ctxdu.model.context import Item
from ctxdu.model.fitted import Fit, FittedComponent, FittedItem
from ctxdu.model.spend import Bill, dollars
from ctxdu.model.text import title_of
from ctxdu.outputs import wording
from ctxdu.outputs.wording import CAUSES, cost_note, cost_words, figure

if TYPE_CHECKING:
    from ctxdu.model.review import ListedSkill

_MOST_FINDINGS = 20


@dataclass(frozen=True)
class TableRow:
    name: str
    figures: list[str]
    note: str
    is_item: bool = False


@dataclass(frozen=True)
class Table:
    title: str
    columns: list[str]
    rows: list[TableRow]


def tables(result: Fit, top: int | None, *, by_carried: bool = False) -> list[Table]:
    """The allocation, with each component's `top` largest items; then a review's tables."""
    most_findings = None if top is None else _MOST_FINDINGS
    findings = _first_rows(_finding_rows(result, with_parts=top is None), most_findings)
    on_demand = _outside_rows(result, result.context.on_demand)
    cut_earlier = _outside_rows(result, result.context.cut_earlier)
    columns = wording.columns(result)
    if wording.has_carried(result):
        columns.append(wording.CARRIED)
    allocation = Table("Component", columns, list(_allocation(result, top, by_carried)))
    found = [
        _without_idle_columns(result, allocation),
        Table("First prompt", ["Tokens"], _first_prompt_rows(result, top)),
        Table(f"Findings ({len(result.context.facts.causes)})", ["Tokens"], findings),
        Table("On demand, outside the total", ["Tokens"], _first_rows(on_demand, top)),
        Table("Cut before sending", ["Saved"], _first_rows(cut_earlier, top)),
        Table("Cache breaks", ["Written again"], _first_rows(_cache_break_rows(result), top)),
        Table("Skill listing", ["Predicted", "Sent"], listing_rows(result, top)),
    ]
    return [table for table in found if table.rows]


def _figures(result: Fit, subject: Fit | FittedComponent | FittedItem) -> list[str]:
    figures = wording.figures(result, subject)
    return [*figures, wording.carried(subject)] if wording.has_carried(result) else figures


def _allocation(result: Fit, top: int | None, by_carried: bool) -> Iterator[TableRow]:
    def amount(row: FittedItem) -> int:
        return (row.item.carried or 0) if by_carried else row.tokens

    for component in result.components:
        if result.context.is_window and not component.items:
            continue
        cells = _figures(result, component)
        share = " of the total" if component.budget is None else ""
        yield TableRow(title_of(component.name), cells, wording.standing(result, component) + share)
        rows = sorted(component.items, key=amount, reverse=True)
        shown = len(rows) if top is None or len(rows) == top + 1 else top
        for row in rows[:shown]:
            yield TableRow(row.item.label, _figures(result, row), _note_for(row), True)
        if shown and (rest := rows[shown:]):
            name = f"… {counted(len(rest), 'more item')}"
            yield TableRow(name, _figures(result, wording.summed(rest, name)), "", True)
    note = (
        wording.fullness(result) if _is_as_it_stands(result) else wording.standing(result, result)
    )
    yield TableRow("total", _figures(result, result), note)


def _note_for(row: FittedItem) -> str:
    """No compaction shrinks the fixed part, so its rows say what does."""
    if row.item.role == "system" and row.item.remedy:
        return " · ".join(filter(None, (row.item.note, row.item.remedy)))
    return wording.fate(row)


def _is_as_it_stands(result: Fit) -> bool:
    """A transcript of which the user has asked no cut."""
    return result.context.facts.transcript is not None and not result.has_pruning


def _without_idle_columns(result: Fit, table: Table) -> Table:
    if _is_as_it_stands(result):
        kept = [0, table.columns.index(wording.CARRIED)]
    else:
        kept = [
            index
            for index in range(len(table.columns))
            if any(row.figures[index] not in ("", figure(None)) for row in table.rows)
        ]
    rows = [replace(row, figures=[row.figures[index] for index in kept]) for row in table.rows]
    return Table(table.title, [table.columns[index] for index in kept], rows)


def _first_prompt_rows(result: Fit, top: int | None) -> list[TableRow]:
    review = result.context.facts.review
    if review is None or review.own_part is None:
        return []
    own = review.own_part
    pieces = [
        TableRow(item.label, [figure(item.size, is_estimate=True)], "", is_item=True)
        for item in sorted(own.items, key=lambda item: -(item.size or 0))
    ]
    whole = figure(result.used + own.tokens, is_estimate=True)
    return [
        TableRow("client's own part", [figure(own.tokens, is_estimate=True)], own.origin),
        *_first_rows(pieces, top),
        TableRow("whole first prompt", [whole], "that and the total above"),
    ]


def _finding_rows(result: Fit, *, with_parts: bool) -> list[TableRow]:
    rows = []
    for finding in result.context.facts.causes:
        tokens = figure(finding.tokens, result.is_estimate)
        note = f"{finding.kind}: {finding.message}. {finding.remedy}"
        if finding.parts and not with_parts:
            note += " --all lists them."
        rows.append(TableRow(finding.id, [tokens], note, is_item=True))
        for part in finding.parts if with_parts else ():
            tokens = figure(part.tokens, result.is_estimate)
            rows.append(TableRow(f"· {part.id}", [tokens], part.message, is_item=True))
    return rows


def _cache_break_rows(result: Fit) -> list[TableRow]:
    rows = []
    for number, call in enumerate(result.context.facts.trace, start=1):
        if found := call.cache_break:
            tokens = figure(found.tokens, result.is_estimate)
            rows.append(TableRow(f"call {number}", [tokens], f"from {found.place}", is_item=True))
    return rows


def _outside_rows(result: Fit, items: Sequence[Item]) -> list[TableRow]:
    largest_first = sorted(items, key=lambda item: -(item.size or 0))
    return [
        TableRow(item.label, [figure(item.size, result.is_estimate)], item.note, is_item=True)
        for item in largest_first
    ]


def listing_rows(result: Fit, top: int | None) -> list[TableRow]:
    """The predicted listing beside the one that was sent, the largest differences first."""
    review = result.context.facts.review
    if review is None or not review.listing or top == 0:
        return []

    def figures(*sizes: int | None) -> list[str]:
        return [figure(size, result.is_estimate) for size in sizes]

    skills = sorted(review.listing, key=lambda one: -abs((one.predicted or 0) - (one.sent or 0)))
    rows = [
        TableRow(skill.name, figures(skill.predicted, skill.sent), _note_on(skill), is_item=True)
        for skill in skills
    ]
    predicted = sum(skill.predicted or 0 for skill in skills)
    sent = sum(skill.sent or 0 for skill in skills)
    total = TableRow("all skills", figures(predicted, sent), "in the latest transcript")
    return [total, *_first_rows(rows, top)]


def _note_on(skill: "ListedSkill") -> str:
    if skill.sent is None:
        return "not sent"
    return "built in, or since removed" if skill.predicted is None else ""


def _first_rows(rows: list[TableRow], top: int | None) -> list[TableRow]:
    if top is None or len(rows) <= top:
        return rows
    if top == 0:
        return []
    blanks = [""] * len(rows[0].figures)
    more = TableRow(f"… {len(rows) - top:,} more", blanks, "--all lists them", is_item=True)
    return [*rows[:top], more]


def spend_tables(result: Fit, top: int | None) -> list[Table]:
    bill = result.context.facts.bill
    if bill is None:
        return []
    found = [
        Table("Spend", ["Whole log"], _spend_rows(bill)),
        Table("Cache breaks", ["Paid again", "Extra cost"], _first_rows(_break_rows(bill), top)),
    ]
    return [table for table in found if table.rows]


def _spend_rows(bill: Bill) -> list[TableRow]:
    spend = bill.spend
    if spend is None:
        return [TableRow("not read", [figure(None)], "--spend reads all of a long log", True)]
    if not spend.calls:
        return []
    tokens = {
        "uncached input": figure(spend.input),
        "cache reads": figure(spend.cache_read),
        "cache writes": figure(spend.cache_write),
        "output": ("~" if spend.estimated_calls else "") + figure(spend.output),
    }
    rows = [TableRow(name, [count], "", is_item=True) for name, count in tokens.items()]
    total = f"cost of {counted(spend.calls, 'call')}"
    return [*rows, TableRow(total, [cost_words(spend)], cost_note(spend))]


def _break_rows(bill: Bill) -> list[TableRow]:
    costliest_first = sorted(bill.breaks, key=lambda found: (-(found.cost or 0), -found.tokens))
    return [
        TableRow(
            f"call {found.call}",
            [figure(found.tokens), dollars(found.cost)],
            CAUSES[found.cause],
            is_item=True,
        )
        for found in costliest_first
    ]
