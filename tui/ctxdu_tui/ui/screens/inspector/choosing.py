"""The keys that change what is kept."""

from collections.abc import Callable
from dataclasses import replace

from textual.binding import Binding

from ctxdu.inspection import Inspection
from ctxdu.model import Choices
from ctxdu_tui.ui.screens.budget import BudgetEditor
from ctxdu_tui.ui.screens.inspector.view import InspectorView


class Choosing(InspectorView):
    BINDINGS = [
        Binding("v", "verbosity", "Cycle verbosity"),
        Binding("space", "pin", "Pin or unpin; on a finding, tick its remedy"),
        Binding("d", "drop", "Drop or restore"),
        Binding("e", "edit_budget", "Edit a budget"),
        Binding("z", "undo", "Undo"),
    ]

    def action_verbosity(self) -> None:
        self.change(self.session.inspection.with_next_verbosity(self.session.context))

    def action_pin(self) -> None:
        if (row := self.table.selected) and row.findings:
            ids = frozenset(finding.id for finding in row.findings)
            self.change(self.session.inspection.toggling_remedies(ids))
        else:
            self._toggle(self.session.inspection.toggling_pins)

    def action_drop(self) -> None:
        self._toggle(self.session.inspection.toggling_drops)

    def _toggle(self, toggling: Callable[[frozenset[str]], Inspection]) -> None:
        if (row := self.table.selected) and row.items and not row.is_outside:
            self.change(toggling(frozenset(member.item.id for member in row.items)))
            self.table.mark(self.session.inspection.choices)
        else:
            self.notices.say("Select an item or a component first.")

    def action_undo(self) -> None:
        self.notices.say("Undone." if self.session.undo() else "Nothing to undo.")

    def action_edit_budget(self) -> None:
        def apply(choices: Choices | None) -> None:
            if choices:
                self.change(replace(self.session.inspection, choices=choices))

        if (result := self.table.fit) and (row := self.table.selected):
            component = (
                result.components[row.component] if row.items and not row.is_outside else None
            )
            editor = BudgetEditor(result, self.session.inspection.choices, component)
            self.app.push_screen(editor, apply)
