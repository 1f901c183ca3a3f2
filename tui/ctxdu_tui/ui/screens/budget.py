"""Edits the total budget and the selected component's share."""

from dataclasses import replace

from textual.app import ComposeResult
from textual.containers import Horizontal
from textual.widgets import Input

from ctxdu.model import Choices
from ctxdu.model.amounts import parse_amount
from ctxdu.model.fitted import Fit, FittedComponent
from ctxdu.model.text import title_of
from ctxdu_tui.ui.screens.dialog import Dialog, label
from ctxdu_tui.ui.widgets.key_hints import KeyHints


class BudgetEditor(Dialog[Choices]):
    def __init__(self, result: Fit, choices: Choices, component: FittedComponent | None) -> None:
        super().__init__(classes="small")
        self._choices = choices
        self._limits: dict[str, int | None] = {"total": result.budget}
        if component and len(result.components) > 1:
            self._limits = {component.name: component.budget, **self._limits}

    def compose(self) -> ComposeResult:
        with self.frame("Edit budget"):
            for name in self._limits:
                with Horizontal(classes="field"):
                    yield label(title_of(name))
                    yield Input(self._shown(name), placeholder="no limit", name=name, compact=True)
            yield label("Tokens, as 2000 or 8k. Empty restores the default.", classes="muted")
            yield label(id="problem", classes="problem")
            yield KeyHints("tab next", "enter apply", "esc cancel")

    def _shown(self, name: str) -> str:
        return "" if self._limits[name] is None else str(self._limits[name])

    def on_input_submitted(self, event: Input.Submitted) -> None:
        event.stop()
        limits = {**self._choices.shares, "total": self._choices.budget}
        try:
            for field in self.query(Input):
                if field.name and field.value != self._shown(field.name):
                    limits[field.name] = parse_amount(field.value) if field.value.strip() else None
        except ValueError as error:
            self.set_label("problem", str(error))
            return
        budget = limits.pop("total")
        shares = {name: tokens for name, tokens in limits.items() if tokens is not None}
        self.dismiss(replace(self._choices, budget=budget, shares=shares))
