"""The allocation table as rows of text, for a terminal or for Markdown."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ctxdu.amounts import counted
from ctxdu.fit import Fit
from ctxdu.outputs import wording

_MARKDOWN_SYNTAX = re.compile(r"([\\`*_\[\]<>|&~#@$])")


@dataclass(frozen=True)
class TableRow:
    name: str
    figures: list[str]
    note: str
    is_item: bool = False


def table_rows(result: Fit, top: int | None) -> Iterator[TableRow]:
    """Each component and its `top` largest items, then the total."""
    for component in result.components:
        if result.context.is_window and not component.items:
            continue
        name, cells = wording.title_of(component.name), wording.figures(result, component)
        yield TableRow(name, cells, wording.standing(result, component))
        rows = wording.largest_first(component)
        shown = len(rows) if top is None or len(rows) == top + 1 else top
        for row in rows[:shown]:
            yield TableRow(row.item.label, wording.figures(result, row), wording.fate(row), True)
        if shown and (rest := rows[shown:]):
            name = f"… {counted(len(rest), 'more item')}"
            yield TableRow(name, wording.figures(result, wording.summed(rest, name)), "", True)
    yield TableRow("total", wording.figures(result, result), wording.standing(result, result))


def markdown_report(result: Fit, top: int | None) -> str:
    body = [
        [
            f"&emsp;{escaped(row.name)}" if row.is_item else f"**{row.name}**",
            *map(escaped, row.figures),
            escaped(row.note),
        ]
        for row in table_rows(result, top)
    ]
    table = markdown_table(["Component", *wording.columns(result), "Note"], body)
    heading = f"### Context budget: {escaped(result.context.name)}"
    about = " · ".join(filter(None, [*wording.settings(result), wording.window_summary(result)]))
    return f"{heading}\n\n{escaped(about)}\n\n{table}"


def markdown_table(header: Sequence[str], body: Sequence[Sequence[str]]) -> str:
    """The first and last columns are text, and the others figures."""
    rule = ["---", *["--:"] * (len(header) - 2), "---"]
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *body))


def escaped(text: str) -> str:
    """Text that Markdown shows as it is, on one line."""
    return _MARKDOWN_SYNTAX.sub(r"\\\1", " ".join(text.split()))
