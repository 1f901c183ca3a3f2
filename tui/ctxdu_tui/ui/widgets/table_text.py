"""How the allocation table's header and rows are written, at a given width."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from rich.text import Text

from ctxdu.model.context import Choices, Item
from ctxdu.model.fitted import Fit, FittedComponent, FittedItem
from ctxdu.model.review import Finding
from ctxdu.outputs import wording
from ctxdu.outputs.recall import clock
from ctxdu_tui.cells import clipped, clipped_label
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.look import Palette
from ctxdu_tui.ui.tree import MEASURES, WHOLE_LOG, Aside, TreeRow, is_pruned
from ctxdu_tui.ui.widgets.bars import bar

# Widths in cells, chosen so that every column shows on a terminal of 80.
_NARROWEST_NAME = 17
_WIDEST_NAME = 52
_NARROWEST_BAR = 5
_WIDEST_BAR = 24
_STANDING_WIDTH = 13
_PERCENT_WIDTH = 5
_CARRIED_WIDTH = 8
_ROOM_FOR_CARRIED = 40
_ROOMY_TABLE = 96
_CURSOR_AND_SCROLLBAR = 2
_TIME_WIDTH = 16
_MATCH_NOTE_WIDTH = 14
_GAP = "  "
Cell = TypeVar("Cell")


@dataclass(frozen=True)
class LeadingCells:
    """The start of a row, padded to the widths of the columns."""

    name: str
    figures: str
    room_left: int


@dataclass(frozen=True)
class TableText:
    fit: Fit
    palette: Palette
    width: int
    line_width: int
    """The width less the scrollbar, if there is one."""
    pending: Choices | None
    """Choices that the fit does not reflect yet."""
    sort: str
    shows_times: bool

    def header(self, note: str) -> Text:
        cells = self._cells("  Component", wording.columns(self.fit), wording.CARRIED)
        return Text(f" {cells.name}{cells.figures}{_GAP}{note}", self.palette.muted, no_wrap=True)

    def header_of_matches(self, note: str) -> Text:
        return Text(f"   {'Time':<{_TIME_WIDTH}}{_GAP}{note}", self.palette.muted, no_wrap=True)

    def row(self, row: TreeRow) -> Text:
        subject = row.subject
        if isinstance(subject, Aside):
            name = self._name(row).ljust(_NARROWEST_NAME)
            return Text.assemble((name, "bold"), (subject.summary, self.palette.muted))
        if isinstance(subject, Finding):
            return self._finding(subject, row)
        if row.parent == WHOLE_LOG:
            return self._match(row.items[0].item)
        figures = wording.figures(self.fit, subject)
        if row.is_outside:
            figures = [figures[0], *("" for _ in figures[1:])]
        carried = wording.carried(subject) if wording.has_carried(self.fit) else ""
        cells = self._cells(self._name(row), figures, carried)
        if isinstance(subject, FittedItem):
            return self._item(subject, row, cells)
        return self._component_or_total(subject, cells)

    @cached_property
    def _figure_widths(self) -> list[int]:
        widest = max(len(total) for total in wording.figures(self.fit, self.fit))
        gap = 2 if self.width >= _ROOMY_TABLE else 1
        return [max(widest, len(title)) + gap for title in wording.columns(self.fit)]

    def _useful(self, cells: list[Cell]) -> list[Cell]:
        """Without the columns for budgets and for the size after pruning, if they say nothing."""
        *useful, budget, after = cells
        if any(component.budget is not None for component in self.fit.components):
            useful.append(budget)
        if is_pruned(self.fit):
            useful.append(after)
        return useful

    def _cells(self, name: str, figures: list[str], carried: str) -> LeadingCells:
        widths = self._useful(self._figure_widths)
        pairs = zip(self._useful(figures), widths, strict=True)
        shown = [figure.rjust(width) for figure, width in pairs]
        room = self.width - _CURSOR_AND_SCROLLBAR - sum(widths)
        if room < _NARROWEST_NAME and len(shown) > 2:
            # Keep only what is used and what is left after pruning.
            shown = [shown[0], shown[-1]]
            room += sum(widths[1:-1])
        is_wanted = self.sort == "carried" or self.width >= _ROOMY_TABLE
        if wording.has_carried(self.fit) and is_wanted and room >= _ROOM_FOR_CARRIED:
            shown.append(carried.rjust(_CARRIED_WIDTH))
            room -= _CARRIED_WIDTH
        wanted = max(
            _NARROWEST_NAME, min(_WIDEST_NAME, room * 3 // 5 if self._is_plain else room // 2)
        )
        name_width = min(room, wanted)
        return LeadingCells(
            name=clipped_label(name, name_width),
            figures="".join(shown),
            room_left=room - name_width - len(_GAP),
        )

    def _name(self, row: TreeRow) -> str:
        return f"{'  ' * row.depth}{self._symbol(row)} {safe_line(row.name)}"

    def _symbol(self, row: TreeRow) -> str:
        if row.members is not None or row.can_open:
            return "▾" if row.is_open else "▸"
        subject = row.subject
        if not isinstance(subject, FittedItem):
            return " "
        is_pinned = subject.pinned
        is_dropped = subject.action == "drop"
        if self.pending:
            is_pinned = subject.item.id in self.pending.pins
            is_dropped = is_dropped or subject.item.id in self.pending.drops
        if is_pinned:
            return "●"
        return "×" if is_dropped else " "

    def _item(self, item: FittedItem, row: TreeRow, cells: LeadingCells) -> Text:
        palette = self.palette
        colours = {"keep": palette.muted, "shorten": palette.warning, "drop": palette.bad}
        style = palette.muted if item.is_frame or item.action == "drop" else ""
        time = item.item.time if self.shows_times else None
        when = f"{clock(time, with_date=False)} " if time else ""
        share = Text()
        if self._is_plain and not row.is_outside and self._bar_width(cells) >= _NARROWEST_BAR:
            amount = sum(map(self._measure, row.members or [item]))
            share = self._share_bar(row.component, amount, self._bar_width(cells))
            share.rstrip()
            share.append(" ")
        room = cells.room_left - len(share)
        fate = clipped(when + safe_line(wording.fate(item, room - len(when))), room)
        fate_colour = palette.good if item.pinned else colours[item.action]
        line = Text.assemble((cells.name + cells.figures, style), _GAP, share, (fate, fate_colour))
        if item.pinned:
            line.stylize(palette.good, 0, len(cells.name))
        return line

    def _match(self, item: Item) -> Text:
        when = clock(item.time).ljust(_TIME_WIDTH)
        room = self.width - _CURSOR_AND_SCROLLBAR - _TIME_WIDTH - _MATCH_NOTE_WIDTH - 3 * len(_GAP)
        name = clipped_label(safe_line(item.label), max(_NARROWEST_NAME, room))
        muted = self.palette.muted
        return Text.assemble(_GAP, (when, muted), _GAP, name, _GAP, (item.note, muted))

    def _component_or_total(self, subject: Fit | FittedComponent, cells: LeadingCells) -> Text:
        line = Text.assemble((cells.name, "bold"), (cells.figures, "bold"), _GAP)
        if isinstance(subject, FittedComponent):
            line.stylize(self.palette.colour(subject.name), 0, len(cells.name))
            if subject.budget is None:
                return line + self._share(subject, cells)
        standing = wording.standing(self.fit, subject)
        bar_width = min(_WIDEST_BAR, cells.room_left - _STANDING_WIDTH)
        if bar_width >= _NARROWEST_BAR and len(standing) < _STANDING_WIDTH:
            line.append(self._bar(subject, bar_width))
            line.append(" ")
        if len(standing) <= cells.room_left:  # Half a figure would mislead.
            line.append(standing, self.palette.bad if subject.excess else self.palette.muted)
        return line

    @cached_property
    def _is_plain(self) -> bool:
        """With no budgets and no cuts to tell of, the room goes to names and bars."""
        has_budgets = any(component.budget is not None for component in self.fit.components)
        return self.fit.context.is_window and not has_budgets and not is_pruned(self.fit)

    @property
    def _measure(self) -> Callable[[FittedItem], int]:
        return MEASURES.get(self.sort, MEASURES["size"])

    @cached_property
    def _amounts(self) -> dict[str, int]:
        return {one.name: sum(map(self._measure, one.items)) for one in self.fit.components}

    def _bar_width(self, cells: LeadingCells) -> int:
        return min(_WIDEST_BAR, cells.room_left - _PERCENT_WIDTH)

    def _share_bar(self, component: str, amount: int, width: int) -> Text:
        """Of what the rows are sorted by, to one scale for components and items."""
        scale = max(self._amounts.values())
        return bar(
            [(component, amount)], limit=None, scale=scale, width=width, palette=self.palette
        )

    def _share(self, component: FittedComponent, cells: LeadingCells) -> Text:
        amount, width = self._amounts[component.name], self._bar_width(cells)
        percent = f"{amount * 100 // max(1, sum(self._amounts.values()))}%"
        line = self._share_bar(component.name, amount, width) if width >= _NARROWEST_BAR else Text()
        return line.append(percent.rjust(_PERCENT_WIDTH) if width >= 0 else "", self.palette.muted)

    def _bar(self, subject: Fit | FittedComponent, width: int) -> Text:
        if isinstance(subject, Fit):
            return Text(" " * width)  # The total has its own bar, above the table.
        scale = 2 * (subject.budget or 0)  # So that every component's limit stands in the middle.
        parts = [(subject.name, subject.requested)]
        return bar(parts, limit=subject.budget, scale=scale, width=width, palette=self.palette)

    def _finding(self, finding: Finding, row: TreeRow) -> Text:
        palette = self.palette
        ticks = [part.id in self.fit.choices.remedies for part in finding.each]
        tick = "x" if all(ticks) else "-" if any(ticks) else " "
        box = f"{self._symbol(row)} [{tick}] ".rjust(4 + 2 * row.depth)
        colour = palette.bad if finding.kind == "lost" else palette.warning
        size = wording.figure(finding.tokens, self.fit.is_estimate) if finding.tokens else ""
        start = Text.assemble(box, (finding.kind.ljust(6), colour), size.rjust(8), _GAP)
        first, second = finding.message, finding.place
        if row.depth > 1:  # The parts of one finding differ mostly by their places.
            first, second = second, first
        rest = Text.assemble(safe_line(first), (_GAP + safe_line(second), palette.muted))
        rest.truncate(max(1, self.line_width - 1 - len(start)), overflow="ellipsis")
        return start + rest
