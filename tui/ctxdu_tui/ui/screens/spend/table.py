"""One level of the breakdown, as ncdu lists a folder: a figure, a bar and a name."""

from collections.abc import Hashable, Sequence
from typing import Literal

from rich.text import Text

from ctxdu.model.spend import dollars
from ctxdu.outputs.sessions import row_price
from ctxdu.sessions.breakdown import Row
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.screens.spend.wording import name_of, share_of
from ctxdu_tui.ui.widgets.bars import gauge
from ctxdu_tui.ui.widgets.lists import Column, ColumnList

View = Literal["causes", "days", "projects", "models", "quota"]
_WIDTH_FOR_COMPARISONS = 72
_SUBAGENTS_BLOCK = "▂"


class SpendTable(ColumnList[Row]):
    """In the view of quota, a row's cost is in percent of its window."""

    def __init__(self) -> None:
        super().__init__()
        self.view: View = "causes"
        self.path: list[Row] = []
        """The rows that were entered, from the top."""
        self._top: Sequence[Row] = ()
        self._total = 0.0
        self._largest = 0.0

    def show(self, top: Sequence[Row], *, from_the_top: bool = False) -> None:
        """Stays at the same place, or as near to it as the new rows reach."""
        self._top = rows = top
        keys = [*map(self.key_of, self.path)]
        self.path = []
        for key in keys:
            entered = next((row for row in rows if self.key_of(row) == key), None)
            if entered is None:
                break
            self.path.append(entered)
            rows = entered.parts()
        self._total = sum(row.cost or 0 for row in rows)
        self._largest = max((row.cost or 0 for row in rows), default=0)
        self.show_entries(rows, from_the_top=from_the_top)

    def descend(self, row: Row) -> None:
        self.path.append(row)
        self.show(self._top, from_the_top=True)

    def ascend(self) -> None:
        left = self.key_of(self.path.pop())
        self.show(self._top)
        self.highlighted = [*map(self.key_of, self.entries)].index(left)

    def key_of(self, entry: Row) -> Hashable:
        return entry.name, entry.link, entry.call

    @property
    def _is_chart(self) -> bool:
        return self.view == "days" and not self.path

    @property
    def _bar_width(self) -> int:
        return self.size.width // (3 if self._is_chart else 7)

    def columns(self) -> list[Column]:
        bar = Column("", self._bar_width)
        if self.view == "quota":
            return [Column("Used", 6, is_figure=True), bar, Column(" ", 0)]
        has_files = self.view == "causes" and len(self.path) == 1
        figures = [Column("Cost ", 11, is_figure=True), Column("Share", 5, is_figure=True)]
        columns = [*figures, bar, Column(" ", 0, has_paths=has_files)]
        if self._is_chart:
            columns = [Column(" ", 15), *figures, bar]
        if self.size.width < _WIDTH_FOR_COMPARISONS:
            return columns
        if self.view != "causes" and any(row.subagents for row in self.entries):
            columns.append(Column("Subagents", 9, is_figure=True))
        if self.entries and self.entries[0].before is not None:
            columns.append(Column("Before", 9, is_figure=True))
        return columns

    def cells(self, entry: Row) -> dict[str, Text]:
        muted = self.palette.muted
        name = Text(safe_line(name_of(entry, is_day=self._is_chart)))
        if self.view == "quota":
            return self._quota_cells(entry, name)
        cost = row_price(entry) if entry.is_partly_unpriced else f"{row_price(entry)} "
        mark = "~" if entry.is_estimate else ""
        return {
            "Cost ": Text(cost, muted if entry.cost == 0 else "bold"),
            "Share": Text(share_of(entry.cost, self._total), muted),
            "": self._bar(entry),
            " ": name,
            "Subagents": Text(dollars(entry.subagents) if entry.subagents else "", muted),
            "Before": Text(dollars(entry.before, mark) if entry.before else "", muted),
        }

    def _bar(self, row: Row) -> Text:
        """Where subagents have a column, their part of the bar is lower."""
        if not (row.cost and self._largest):
            return Text()
        palette = self.palette
        share = max(0, row.cost / self._largest)
        bar = gauge(
            share, width=self._bar_width, colour=palette.accent, palette=palette, track=False
        )
        theirs = 0 if self.view == "causes" else round(len(bar) * row.subagents / row.cost)
        bar.plain = bar.plain[theirs:] + _SUBAGENTS_BLOCK * theirs
        return bar

    def _quota_cells(self, row: Row, name: Text) -> dict[str, Text]:
        palette = self.palette
        percent = row.cost or 0
        if row.is_estimate:
            return {"Used": Text(f"~{percent:.1f}%"), " ": Text.assemble("  ", name)}
        name.stylize("bold")
        bar = gauge(percent / 100, width=self._bar_width, colour=palette.accent, palette=palette)
        return {"Used": Text(f"{percent:.0f}%", "bold"), "": bar, " ": name}
