"""What the pane says about the selected row, with and without the pruning preview."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby

from rich.text import Text

from ctxdu.model.amounts import counted
from ctxdu.model.fitted import Fit, FittedComponent, FittedItem
from ctxdu.model.review import Finding
from ctxdu.model.text import title_of
from ctxdu.outputs import wording
from ctxdu.outputs.masking import outgoing, outgoing_excerpt
from ctxdu.outputs.remedies import by_saving, remedies_text, ticked
from ctxdu.outputs.table import listing_rows
from ctxdu.text.phrases import Query, folded
from ctxdu_tui.cells import clipped, clipped_label
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.diff import ADDED, KEPT, REMOVED, diff_lines
from ctxdu_tui.ui.look import Palette
from ctxdu_tui.ui.tree import FINDINGS, LISTING, OWN_PART, WHOLE_LOG, TreeRow
from ctxdu_tui.ui.widgets.bars import bar
from ctxdu_tui.ui.widgets.pane import PaneLine, Writer, plain_lines

_LINES_AROUND_A_CUT = 2
# Widths in the list of cuts, in cells.
_SAVING_AND_GAPS = 12
_NARROWEST_NAME = 12
_WIDEST_NAME = 60
_USUAL_FATE = 38
_CLEARED_BY_COMPACTING = ("request", "notice", "reply", "thinking", "call", "result")
_ABOUT_THE_WHOLE_LOG = (
    "Every window, the subagents, and the original of a trimmed copy. "
    "Ctrl+R goes back to searching the context alone."
)
_BASES = {
    "measured": "measured from the provider's usage",
    "counted": "counted",
    "estimated": "estimated",
}


def describe(
    result: Fit, row: TreeRow, *, previewing: bool, search: str = ""
) -> tuple[str, Writer]:
    """The pane's title and its lines."""
    subject = row.subject
    if isinstance(subject, Finding):
        return subject.place, partial(finding_lines, result, subject)
    if row.key == FINDINGS:
        return "Remedies", partial(remedy_lines, result)
    if row.key == LISTING:
        return "Predicted beside the latest transcript", partial(listing_lines, result)
    if row.key == WHOLE_LOG:
        return "Whole log", lambda palette, width: plain_lines(_ABOUT_THE_WHOLE_LOG, palette.muted)
    previewing = previewing and not row.is_outside
    if isinstance(subject, FittedItem) and row.members is None:
        if not previewing:
            return row.name, partial(_content, result, subject, Query(search))
        saving = wording.figure(subject.saving, subject.basis == "estimated")
        outcome = "kept whole" if subject.action == "keep" else f"saves {saving}"
        return f"Preview: {row.name} · {outcome}", partial(_difference, subject)
    if previewing:
        saving = wording.figure(result.used - result.fitted, result.is_estimate)
        title = f"Preview: {counted(len(result.cuts), 'cut')} · saves {saving}"
        return title, partial(_cuts, result, row)
    members = list(result.items()) if row.members is None else row.members
    items = counted(sum(not member.is_frame for member in members), "item")
    title = f"{row.name} · {items}"
    advice = "" if row.is_outside else _lever(result, members)
    review = result.context.facts.review
    if row.key == OWN_PART and review and review.own_part:
        advice = f"An estimate, {review.own_part.origin}. Budgets leave it out."
    return title, partial(_largest, members, row.component, advice)


def _content(
    result: Fit, row: FittedItem, query: Query, palette: Palette, width: int
) -> Iterator[PaneLine]:
    size = f"{row.tokens:,} tokens, {_BASES[row.basis]}" if row.tokens else ""
    facts = (size, wording.fate(row), row.item.origin)
    yield PaneLine(" · ".join(filter(None, facts)), palette.muted)
    if query.words:
        yield from _match(outgoing(result.context.hide(row.item.text)), query, palette)
    if row.item.remedy and not row.pinned:
        yield PaneLine(f"To shrink it: {row.item.remedy}", palette.accent)
    if row.is_frame:
        yield PaneLine("Headings, separators, and the markers that stand for what was cut.")
    else:
        # Items outside the total are not among the rows that come masked.
        yield from plain_lines(result.context.hide(row.item.text))


def _match(text: str, query: Query, palette: Palette) -> Iterator[PaneLine]:
    """It comes before the item's text, in which it may be far down."""
    if not query.score(text) or (excerpt := query.excerpt(text)) == text.strip("\n"):
        return
    for line in plain_lines(excerpt):
        has_a_word = any(word in folded(line.text) for word in query.words)
        yield line._replace(style=f"bold {palette.accent}" if has_a_word else "", gutter="▎ ")
    yield PaneLine("The whole item:", palette.muted)


def _difference(row: FittedItem, palette: Palette, width: int) -> Iterator[PaneLine]:
    yield PaneLine(
        f"{row.tokens:,} → {row.fitted:,} tokens · {wording.fate(row) or 'kept'}", palette.muted
    )
    if row.item.remedy and not row.pinned:
        yield PaneLine(f"To realise it: {row.item.remedy}", palette.accent)
    styles = {KEPT: "", REMOVED: palette.bad, ADDED: palette.good}
    lines = diff_lines(outgoing(row.item.text), outgoing_excerpt(row.text, row.item.text))
    for sign, run in groupby(lines, key=lambda line: line[0]):
        texts = [text for _, text in run]
        if sign == KEPT and row.action != "keep" and len(texts) > 2 * _LINES_AROUND_A_CUT:
            yield PaneLine(
                f"⋯ {len(texts) - _LINES_AROUND_A_CUT:,} lines kept", palette.muted, gutter="  "
            )
            texts = texts[-_LINES_AROUND_A_CUT:]
        yield from (PaneLine(text, styles[sign], gutter=f"{sign} ") for text in texts)


def _cuts(
    result: Fit, selected: TreeRow, palette: Palette, width: int
) -> Iterator[PaneLine | Text]:
    """Every cut, those of the selected component first."""

    def prominence(component: FittedComponent) -> tuple[bool, int]:
        return component.name == selected.component, component.used - component.fitted

    if not result.cuts:
        yield PaneLine("Nothing would be cut: everything fits.", palette.good)
    savings: Counter[str] = Counter()
    for row in result.cuts:
        if remedy := row.item.remedy.partition(";")[0]:
            savings[remedy] += row.saving
    for remedy, saving in savings.most_common():
        yield PaneLine(f"{saving:,} of that is dead weight, freed by {remedy}", palette.accent)
    for component in sorted(result.components, key=prominence, reverse=True):
        cuts = [row for row in component.items if row.action != "keep"]
        if cuts:
            heading = f"{title_of(component.name)} · {counted(len(cuts), 'cut')}"
            yield PaneLine(heading, f"bold {palette.colour(component.name)}")
        for row in sorted(cuts, key=lambda row: -row.saving):
            yield _cut_line(row, palette, width)


def _cut_line(row: FittedItem, palette: Palette, width: int) -> Text:
    room = width - _SAVING_AND_GAPS
    name_width = max(_NARROWEST_NAME, room // 2, room - _USUAL_FATE)
    name_width = min(_WIDEST_NAME, name_width)
    fate_width = room - name_width
    saving = "−" + wording.figure(row.saving, row.basis == "estimated")
    name = clipped_label(safe_line(row.item.label), name_width)
    fate = clipped(safe_line(wording.fate(row, fate_width)), fate_width)
    colour = palette.bad if row.action == "drop" else palette.warning
    return Text.assemble((saving.rjust(8), "bold"), f"  {name}  ", (fate, colour))


def _largest(
    members: Sequence[FittedItem], component: str, advice: str, palette: Palette, width: int
) -> Iterator[PaneLine | Text]:
    rows = sorted(members, key=lambda row: (row.is_frame, -row.tokens))
    total = max(1, sum(row.tokens for row in rows))
    if not rows:
        yield PaneLine("Nothing here yet.", palette.muted)
    if advice:
        yield PaneLine(advice, palette.accent)
    bar_width = min(16, width // 8)
    for row in rows:
        parts = [(component, row.tokens)]
        line = Text.assemble(
            wording.figure(row.tokens, row.basis == "estimated").rjust(8),
            (f"{row.tokens * 100 // total:>4}% ", palette.muted),
            bar(parts, limit=None, scale=rows[0].tokens, width=bar_width, palette=palette),
            " ",
        )
        line.append(clipped_label(safe_line(row.item.label), width - len(line)).rstrip())
        line.append(f"  {row.item.waste.value}" if row.item.waste else "", palette.muted)
        line.truncate(width, overflow="ellipsis")
        yield line


def _lever(result: Fit, members: Sequence[FittedItem]) -> str:
    """What shrinks these items most, in one sentence. Empty if nothing is known to."""
    if not result.context.is_window:
        saving = sum(row.saving for row in members)
        amount = wording.figure(saving, result.is_estimate)
        return f"Pruning takes {amount} tokens from these; p shows what." if saving > 0 else ""
    is_estimate = any(row.basis == "estimated" for row in members)
    if members and all(row.item.role in _CLEARED_BY_COMPACTING for row in members):
        dead = sum(row.tokens for row in members if row.item.waste and not row.pinned)
        if dead:
            amount = wording.figure(dead, is_estimate)
            return f"{amount} is dead weight, which a trim (t) cuts first."
        return "These stay until a trim (t), a compaction or a handoff."
    remedies: Counter[str] = Counter()
    for row in members:
        if row.item.remedy and not row.pinned:
            remedies[row.item.remedy] += row.tokens
    if not remedies:
        return ""
    remedy, tokens = remedies.most_common(1)[0]
    return f"To shrink {wording.figure(tokens, is_estimate)} of it: {remedy}"


def finding_lines(
    result: Fit, finding: Finding, palette: Palette, width: int
) -> Iterator[PaneLine]:
    yield PaneLine(f"{finding.message}.")
    size = wording.figure(finding.tokens, result.is_estimate)
    yield PaneLine(f"{size} tokens {finding.kind}", palette.muted)
    yield PaneLine(finding.remedy, palette.accent)
    if finding.saving < 0:
        yield PaneLine("By itself it saves nothing: cut text takes its place.", palette.warning)
    if finding.parts or finding.settings:
        yield from plain_lines(remedies_text(result, finding.each), palette.muted)
    for _, text in finding.cuts:
        lines = plain_lines(result.context.hide(text).strip(), palette.bad)
        yield from (line._replace(gutter="- ") for line in lines)


def remedy_lines(result: Fit, palette: Palette, width: int) -> Iterator[PaneLine]:
    if findings := ticked(result):
        before = wording.figure(result.used, result.is_estimate)
        after = wording.figure(result.fitted, result.is_estimate)
        yield PaneLine(
            f"{before} → {after} tokens after the ticked remedies; A copies a patch.", palette.good
        )
        if any(finding.raises_cap for finding in findings):
            yield PaneLine("Raising a cap saves nothing: it sends what is lost.", palette.warning)
        yield from plain_lines(remedies_text(result, findings))
        return
    yield PaneLine("Space ticks a remedy, and the total shows what it would save.", palette.muted)
    for finding in by_saving(result.context.facts.causes):
        colour = palette.bad if finding.kind == "lost" else palette.warning
        yield PaneLine(f"{finding.place}: {finding.message}.", colour)
        yield PaneLine(finding.remedy, gutter="  ")


def listing_lines(result: Fit, palette: Palette, width: int) -> Iterator[Text]:
    yield Text(f"{'Predicted':>9}{'Sent':>9}", palette.muted)
    for row in listing_rows(result, None):
        name = clipped(safe_line(row.name), min(40, width - 20))
        yield Text.assemble(
            "".join(cell.rjust(9) for cell in row.figures), f"  {name}", (row.note, palette.muted)
        )
