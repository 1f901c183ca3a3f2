"""What the pane says about the selected row, with and without the pruning preview."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from rich.text import Text

from ctxdu.model.amounts import counted
from ctxdu.model.fitted import Fit, FittedItem
from ctxdu.model.review import Finding
from ctxdu.model.text import title_of
from ctxdu.outputs import wording
from ctxdu_tui.cells import clipped
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.diff import ADDED, KEPT, REMOVED, diff_lines
from ctxdu_tui.ui.look import Palette
from ctxdu_tui.ui.review_details import finding_lines, listing_lines, remedy_lines
from ctxdu_tui.ui.rows import FINDINGS, LISTING, Row
from ctxdu_tui.ui.widgets.bars import bar
from ctxdu_tui.ui.widgets.pane import Line, Writer, plain_lines

_LINES_AROUND_A_CUT = 2
_BASES = {
    "measured": "measured from the provider's usage",
    "counted": "counted",
    "estimated": "estimated",
}


def describe(result: Fit, row: Row, previewing: bool) -> tuple[str, Writer]:
    """The pane's title and its lines."""
    subject = row.subject
    if isinstance(subject, Finding):
        return subject.place, partial(finding_lines, result, subject)
    if row.key == FINDINGS:
        return "Remedies", partial(remedy_lines, result)
    if row.key == LISTING:
        return "Predicted beside the latest transcript", partial(listing_lines, result)
    previewing = previewing and not row.is_outside
    if isinstance(subject, FittedItem) and row.members is None:
        if not previewing:
            return row.name, partial(_content, subject)
        saving = wording.figure(subject.saving, subject.basis == "estimated")
        outcome = "kept whole" if subject.action == "keep" else f"saves {saving}"
        return f"Preview: {row.name} · {outcome}", partial(_difference, subject)
    if previewing:
        saving = wording.figure(result.used - result.fitted, result.is_estimate)
        title = f"Preview: {counted(len(result.cuts), 'cut')} · saves {saving}"
        return title, partial(_cuts, result, row)
    members = list(result.items()) if row.members is None else row.members
    items = counted(sum(not member.is_frame for member in members), "item")
    return f"{row.name} · {items}, largest first", partial(_largest, members, row.component)


def _content(row: FittedItem, palette: Palette, width: int) -> Iterator[Line]:
    facts = (f"{row.tokens:,} tokens, {_BASES[row.basis]}", wording.fate(row), row.item.origin)
    yield Line(" · ".join(filter(None, facts)), palette.muted)
    if row.is_frame:
        yield Line("Headings, separators, and the markers that stand for what was cut.")
    else:
        yield from plain_lines(row.item.text)


def _difference(row: FittedItem, palette: Palette, width: int) -> Iterator[Line]:
    yield Line(
        f"{row.tokens:,} → {row.fitted:,} tokens · {wording.fate(row) or 'kept'}", palette.muted
    )
    if row.item.remedy:
        yield Line(f"To realise it: {row.item.remedy}", palette.accent)
    styles = {KEPT: "", REMOVED: palette.bad, ADDED: palette.good}
    for sign, run in groupby(diff_lines(row.item.text, row.text), key=lambda line: line[0]):
        texts = [text for _, text in run]
        if sign == KEPT and row.action != "keep" and len(texts) > 2 * _LINES_AROUND_A_CUT:
            yield Line(f"⋯ {len(texts) - _LINES_AROUND_A_CUT:,} lines kept", palette.muted, "  ")
            texts = texts[-_LINES_AROUND_A_CUT:]
        yield from (Line(text, styles[sign], f"{sign} ") for text in texts)


def _cuts(result: Fit, selected: Row, palette: Palette, width: int) -> Iterator[Line | Text]:
    """Every cut, those of the selected component first."""
    name_width = min(60, max(12, (width - 12) // 2, width - 50))
    fate_width = width - name_width - 12
    if not result.cuts:
        yield Line("Nothing would be cut: everything fits.", palette.good)
    levers: Counter[str] = Counter()
    for row in result.cuts:
        levers[row.item.remedy.partition(";")[0]] += row.saving
    for lever, saving in levers.most_common():
        if lever:
            yield Line(f"{saving:,} by {lever}", palette.accent)
    components = sorted(
        enumerate(result.components),
        key=lambda c: (c[0] != selected.component, c[1].fitted - c[1].used),
    )
    for index, component in components:
        cuts = [row for row in component.items if row.action != "keep"]
        if cuts:
            heading = f"{title_of(component.name)} · {counted(len(cuts), 'cut')}"
            yield Line(heading, f"bold {palette.colour(index)}")
        for row in sorted(cuts, key=lambda row: -row.saving):
            yield Text.assemble(
                (f"−{wording.figure(row.saving, row.basis == 'estimated')}".rjust(8), "bold"),
                f"  {clipped(safe_line(row.item.label), name_width)}  ",
                (
                    clipped(safe_line(wording.fate(row, fate_width)), fate_width),
                    palette.bad if row.action == "drop" else palette.warning,
                ),
            )


def _largest(
    members: Sequence[FittedItem], component: int, palette: Palette, width: int
) -> Iterator[Line | Text]:
    rows = sorted(members, key=lambda row: (row.is_frame, -row.tokens))
    total = max(1, sum(row.tokens for row in rows))
    if not rows:
        yield Line("Nothing here yet.", palette.muted)
    for row in rows:
        yield Text.assemble(
            wording.figure(row.tokens, row.basis == "estimated").rjust(8),
            (f"{row.tokens * 100 // total:>4}% ", palette.muted),
            bar([(component, row.tokens)], None, rows[0].tokens, min(16, width // 5), palette),
            f" {safe_line(row.item.label)}",
        )
