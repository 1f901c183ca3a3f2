"""Trim, compact and hand off, side by side."""

from collections.abc import Sequence

from rich.table import Table
from rich.text import Text
from textual.content import Content
from textual.widget import Widget

from ctxdu.compaction.verdict import Verdict, headline
from ctxdu.compaction.ways import Outcome
from ctxdu.model.amounts import thousands
from ctxdu.model.spend import dollars
from ctxdu_tui.ui.look import palette_for

_NAMES = {"trim": "Trim (t)", "compact": "Compact (enter)", "handoff": "Hand off (b)"}


class WaysTable(Widget):
    """The verdict is its title, and marks the way that it names."""

    def __init__(self, outcomes: Sequence[Outcome], verdict: Verdict) -> None:
        super().__init__()
        self._outcomes = outcomes
        self._advised = verdict.way
        self.border_title = Content(f" {headline(verdict)} ")

    def render(self) -> Table:
        palette = palette_for(self.app.current_theme)
        table = Table(box=None, pad_edge=False, header_style=palette.muted)
        table.add_column(no_wrap=True)
        table.add_column("After", justify="right", no_wrap=True)
        table.add_column("Costs once", no_wrap=True)
        table.add_column("Loses", no_wrap=True)
        for outcome in self._outcomes:
            is_advised = outcome.way == self._advised
            price = "" if outcome.cost is None else f"{dollars(outcome.cost, '~')} "
            table.add_row(
                Text(f"{'▸' if is_advised else ' '} {_NAMES[outcome.way]}"),
                Text(f"~{thousands(outcome.size_after)}"),
                Text(price + outcome.pays_for),
                Text(outcome.loses),
                style=f"bold {palette.good}" if is_advised else "",
            )
        return table
