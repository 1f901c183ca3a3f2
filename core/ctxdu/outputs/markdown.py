"""The report as Markdown."""

import re
from collections.abc import Sequence

from ctxdu.model.fitted import Fit
from ctxdu.outputs import wording
from ctxdu.outputs.masking import outgoing
from ctxdu.outputs.table import Table

_MARKDOWN_SYNTAX = re.compile(r"([\\`*_\[\]<>|&~#@$])")


def markdown_report(
    result: Fit, shown: Sequence[Table], conclusion: Sequence[str] = (), client: str = ""
) -> str:
    """`client` is named in the heading, to tell several reports on one project apart."""
    summary = wording.window_summary(result) or wording.assumption(result)
    about = " · ".join(filter(None, [*wording.settings(result), summary]))
    subject = f"{result.context.name} ({client})" if client else result.context.name
    lines = [f"### Context budget: {escaped(subject)}", escaped(about)]
    lines += (f"**{escaped(line)}**" for line in conclusion)
    return "\n\n".join([*lines, *map(_markdown_table, shown)]) + "\n"


def _markdown_table(table: Table) -> str:
    lines = [
        [escaped(table.title), *table.columns, "Note"],
        ["---", *("--:" for _ in table.columns), "---"],
    ]
    for row in table.rows:
        name = f"&emsp;{escaped(row.name)}" if row.is_item else f"**{escaped(row.name)}**"
        lines.append([name, *map(escaped, row.figures), escaped(row.note)])
    return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)


def escaped(text: str) -> str:
    """Text that Markdown shows as it is, on one line."""
    return _MARKDOWN_SYNTAX.sub(r"\\\1", " ".join(outgoing(text).split()))
