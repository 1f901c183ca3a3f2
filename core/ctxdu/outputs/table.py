"""The report as tables of text, for a terminal or for Markdown."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ctxdu.model.amounts import counted
from ctxdu.model.fitted import Fit
from ctxdu.model.text import title_of
from ctxdu.outputs import wording

_MARKDOWN_SYNTAX = re.compile(r"([\\`*_\[\]<>|&~#@$])")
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


def tables(result: Fit, top: int | None) -> list[Table]:
    """The allocation, with each component's `top` largest items; then a review's tables."""
    found = [Table("Component", wording.columns(result), list(_allocation(result, top)))]
    mark, findings = result.is_estimate, result.context.facts.findings
    rows = [
        TableRow(
            one.id,
            [wording.figure(one.tokens, mark)],
            f"{one.kind}: {one.message}. {one.remedy}",
            True,
        )
        for one in findings
    ]
    found.append(
        Table(
            f"Findings ({len(findings)})",
            ["Tokens"],
            _first(rows, top if top is None else _MOST_FINDINGS),
        )
    )
    later = sorted(result.context.on_demand, key=lambda item: -(item.size or 0))
    rows = [
        TableRow(item.label, [wording.figure(item.size, mark)], item.note, True) for item in later
    ]
    found.append(Table("On demand, outside the total", ["Tokens"], _first(rows, top)))
    found.append(Table("Skill listing", ["Predicted", "Sent"], listing_rows(result, top)))
    return [table for table in found if table.rows]


def _allocation(result: Fit, top: int | None) -> Iterator[TableRow]:
    for component in result.components:
        if result.context.is_window and not component.items:
            continue
        name, cells = title_of(component.name), wording.figures(result, component)
        yield TableRow(name, cells, wording.standing(result, component))
        rows = wording.largest_first(component)
        shown = len(rows) if top is None or len(rows) == top + 1 else top
        for row in rows[:shown]:
            yield TableRow(row.item.label, wording.figures(result, row), wording.fate(row), True)
        if shown and (rest := rows[shown:]):
            name = f"… {counted(len(rest), 'more item')}"
            yield TableRow(name, wording.figures(result, wording.summed(rest, name)), "", True)
    yield TableRow("total", wording.figures(result, result), wording.standing(result, result))


def listing_rows(result: Fit, top: int | None) -> list[TableRow]:
    """The predicted listing beside the one that was sent, the largest differences first."""
    review, mark = result.context.facts.review, result.is_estimate
    skills = sorted(
        review.listing if review else (), key=lambda s: -abs((s.predicted or 0) - (s.sent or 0))
    )
    if not skills or top == 0:
        return []
    rows = [
        TableRow(
            skill.name,
            [wording.figure(skill.predicted, mark), wording.figure(skill.sent, mark)],
            "not sent"
            if skill.sent is None
            else "built in, or since removed" * (skill.predicted is None),
            True,
        )
        for skill in skills
    ]
    totals = (
        sum(skill.predicted or 0 for skill in skills),
        sum(skill.sent or 0 for skill in skills),
    )
    return [
        TableRow(
            "all skills", [wording.figure(n, mark) for n in totals], "in the latest transcript"
        ),
        *_first(rows, top),
    ]


def _first(rows: list[TableRow], top: int | None) -> list[TableRow]:
    if top is None or len(rows) <= top:
        return rows
    more = TableRow(
        f"… {len(rows) - top:,} more", [""] * len(rows[0].figures), "--all lists them", True
    )
    return [*rows[:top], more] if top else []


def markdown_report(result: Fit, shown: Sequence[Table], verdict: Sequence[str] = ()) -> str:
    about = " · ".join(filter(None, [*wording.settings(result), wording.window_summary(result)]))
    lines = [f"### Context budget: {escaped(result.context.name)}", escaped(about)]
    lines += (f"**{escaped(line)}**" for line in verdict)
    return "\n\n".join([*lines, *map(_markdown_table, shown)]) + "\n"


def _markdown_table(table: Table) -> str:
    body = (
        [
            f"&emsp;{escaped(row.name)}" if row.is_item else f"**{row.name}**",
            *map(escaped, (*row.figures, row.note)),
        ]
        for row in table.rows
    )
    header, rule = (
        [escaped(table.title), *table.columns, "Note"],
        ["---", *["--:"] * len(table.columns), "---"],
    )
    return "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *body))


def escaped(text: str) -> str:
    """Text that Markdown shows as it is, on one line."""
    return _MARKDOWN_SYNTAX.sub(r"\\\1", " ".join(text.split()))
