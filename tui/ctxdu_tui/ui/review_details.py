"""What the pane says about a review's findings and its other asides."""

from collections.abc import Iterator

from rich.text import Text

from ctxdu.model.fitted import Fit
from ctxdu.model.review import Finding
from ctxdu.outputs.remedies import by_saving, remedies_text, ticked
from ctxdu.outputs.table import listing_rows
from ctxdu.outputs.wording import figure
from ctxdu_tui.cells import clipped
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.look import Palette
from ctxdu_tui.ui.widgets.pane import PaneLine, plain_lines


def finding_lines(
    result: Fit, finding: Finding, palette: Palette, width: int
) -> Iterator[PaneLine]:
    yield PaneLine(f"{finding.message}.")
    yield PaneLine(
        f"{figure(finding.tokens, result.is_estimate)} tokens {finding.kind}", palette.muted
    )
    yield PaneLine(finding.remedy, palette.accent)
    if finding.saving < 0:
        yield PaneLine("By itself it saves nothing: cut text takes its place.", palette.warning)
    if finding.settings:
        yield from plain_lines(remedies_text(result, [finding]), palette.muted)
    for _, text in finding.cuts:
        lines = plain_lines(result.context.hide(text).strip(), palette.bad)
        yield from (line._replace(gutter="- ") for line in lines)


def remedy_lines(result: Fit, palette: Palette, width: int) -> Iterator[PaneLine]:
    if findings := ticked(result):
        before = figure(result.used, result.is_estimate)
        after = figure(result.fitted, result.is_estimate)
        yield PaneLine(
            f"{before} → {after} tokens after the ticked remedies; A copies a patch.", palette.good
        )
        if any(finding.raises_cap for finding in findings):
            yield PaneLine("Raising a cap saves nothing: it sends what is lost.", palette.warning)
        yield from plain_lines(remedies_text(result, findings))
        return
    yield PaneLine("Space ticks a remedy, and the total shows what it would save.", palette.muted)
    for finding in by_saving(result.context.facts.findings):
        yield PaneLine(
            f"{finding.place}: {finding.message}.",
            palette.bad if finding.kind == "lost" else palette.warning,
        )
        yield PaneLine(finding.remedy, gutter="  ")


def listing_lines(result: Fit, palette: Palette, width: int) -> Iterator[Text]:
    yield Text(f"{'Predicted':>9}{'Sent':>9}", palette.muted)
    for row in listing_rows(result, None):
        name = clipped(safe_line(row.name), min(40, width - 20))
        yield Text.assemble(
            "".join(cell.rjust(9) for cell in row.figures), f"  {name}", (row.note, palette.muted)
        )
