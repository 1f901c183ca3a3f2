"""What cost most to carry: the first few of each kind, or all of one kind."""

from collections.abc import Hashable, Iterator, Sequence

from rich.text import Text

from ctxdu.model.amounts import counted
from ctxdu.outputs.sessions import KIND_NAMES, estimated_price, price
from ctxdu.sessions.rows import Expense
from ctxdu_tui.safe_text import safe_line
from ctxdu_tui.ui.keyboard import following
from ctxdu_tui.ui.look import Palette
from ctxdu_tui.ui.screens.sessions.wording import tokens_in_brief
from ctxdu_tui.ui.widgets.bars import gauge
from ctxdu_tui.ui.widgets.lists import Column, ColumnList
from ctxdu_tui.ui.widgets.pane import PaneLine

_HUES = {
    "file": "tool_results",
    "command": "conversation",
    "tool": "instructions",
    "server": "tools",
    "skill": "skill_index",
}
_WIDTH_FOR_LEVERS = 104  # With less, the pane shows the lever.
_SCREEN_ROWS_AN_ENTRY = 8  # So that the first few of all five kinds fit above the pane.


class ExpenseTable(ColumnList[Expense]):
    def __init__(self) -> None:
        super().__init__()
        self.kind = ""
        """Empty for every kind."""
        self._expenses: Sequence[Expense] = ()
        self._leaders: dict[str, Expense] = {}

    def show(self, expenses: Sequence[Expense], *, from_the_top: bool = False) -> None:
        self._expenses = expenses
        first_few = max(1, self.screen.size.height // _SCREEN_ROWS_AN_ENTRY)
        shown = []
        for kind in [self.kind] if self.kind else KIND_NAMES:
            members = [expense for expense in expenses if expense.kind == kind]
            shown += members if self.kind else members[:first_few]
        self._leaders = {expense.kind: expense for expense in reversed(shown)}
        self.show_entries(shown, from_the_top=from_the_top)

    def show_kind(self, kind: str, *, from_the_top: bool = False) -> None:
        self.kind = kind
        self.show(self._expenses, from_the_top=from_the_top)

    def show_next_kind(self) -> None:
        present = {expense.kind for expense in self._expenses}
        kinds = ["", *(kind for kind in KIND_NAMES if kind in present)]
        self.show_kind(following(self.kind, kinds), from_the_top=True)

    def key_of(self, entry: Expense) -> Hashable:
        return entry.kind, entry.name

    @property
    def _gauge_width(self) -> int:
        return self.size.width // 10

    def columns(self) -> list[Column]:
        has_levers = self.size.width >= _WIDTH_FOR_LEVERS
        columns = [
            Column("Kind", 11),
            Column("Name", self.size.width // 5 if has_levers else 0, has_paths=True),
            Column("Carried", 7, is_figure=True),
            Column("", self._gauge_width),
            Column("Cost", 8, is_figure=True),
            Column("Logs", 4, is_figure=True),
        ]
        return [*columns, Column(" Lever", 0)] if has_levers else columns

    def cells(self, entry: Expense) -> dict[str, Text]:
        palette = self.palette
        colour = palette.colour(_HUES[entry.kind])
        largest = max(leader.carried for leader in self._leaders.values())
        share = entry.carried / max(1, largest)
        leader = self._leaders[entry.kind]
        is_leader = entry is leader
        is_lever_new = is_leader or entry.lever != leader.lever
        return {
            "Kind": Text(KIND_NAMES[entry.kind] if is_leader else "", f"bold {colour}"),
            "Name": Text(safe_line(entry.name)),
            "Carried": Text(f"~{tokens_in_brief(entry.carried)}", "bold"),
            "": gauge(share, width=self._gauge_width, colour=colour, palette=palette, track=False),
            "Cost": Text(estimated_price(entry)),
            "Logs": Text(str(entry.transcripts), palette.muted),
            " Lever": Text(f" {safe_line(entry.lever)}", "" if is_lever_new else palette.muted),
        }


def expense_lines(expense: Expense, palette: Palette, width: int) -> Iterator[PaneLine]:
    yield PaneLine(f"To reduce it, {expense.lever}.", palette.accent)
    cost = "No list price is known."
    if expense.cost is not None:
        cost = f"About {price(expense.cost)} at list price."
    sessions = counted(expense.transcripts, "transcript")
    yield PaneLine(f"~{expense.carried:,} tokens carried in {sessions}. {cost}")
