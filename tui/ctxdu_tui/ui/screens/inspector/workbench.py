"""What the inspector's keys work with, and the keys that change what is kept."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, replace

from textual.screen import Screen

from ctxdu.inspection import Inspection
from ctxdu.inspection.live import LiveInspection
from ctxdu.inspection.snapshots import Snapshot
from ctxdu.model.context import Choices
from ctxdu_tui.ui.keyboard import Shortcut
from ctxdu_tui.ui.screens.dialogs import BudgetEditor, CopyByHand, deliver
from ctxdu_tui.ui.widgets.browser import Browser
from ctxdu_tui.ui.widgets.footer import Notices
from ctxdu_tui.ui.widgets.header import TitleBar

_MOST_PINNED_UNASKED = 5  # Chosen: about as many as the `/compact` line has room to name.


@dataclass(frozen=True)
class Workbench:
    screen: Screen[None]
    live: LiveInspection
    browser: Browser
    notices: Notices
    title_bar: TitleBar

    def change(self, inspection: Inspection, *, undoable: bool = True) -> None:
        """Asks for a new fit. It reaches the screen later, as a snapshot."""
        self.live.change(inspection, undoable=undoable)
        self.title_bar.set_busy(self.live.is_busy)
        self.notices.say("")

    def change_options(self, **changes: object) -> None:
        """Options say what is looked at, not what is kept, so undo passes over them."""
        self.change(self.live.inspection.with_options(**changes), undoable=False)

    async def settled(self) -> Snapshot | None:
        """The snapshot for the latest choices, once it is ready."""
        return await asyncio.to_thread(self.live.settled)

    async def copy(self, text: str, what: str) -> None:
        self.notices.say(f"Copying {what}…")
        delivery = await deliver(self.screen.app, text)
        message = delivery.describe(what)
        if delivery.confirmed:
            self.notices.say(message)
        else:
            self.notices.say("")
            self.screen.app.push_screen(CopyByHand("Copy by hand", message=message, text=text))


class Chooser:
    def __init__(self, bench: Workbench) -> None:
        self._bench = bench
        self._live = bench.live
        self._table = bench.browser.table

    def shortcuts(self) -> list[Shortcut]:
        return [
            Shortcut("v", "Cycle verbosity", self._cycle_verbosity),
            Shortcut("space", "Pin or unpin; on a finding, tick its remedy", self._pin_or_tick),
            Shortcut("d", "Drop or restore", self._drop),
            Shortcut("e", "Edit a budget", self._edit_budget),
            Shortcut("z", "Undo", self._undo),
        ]

    def _cycle_verbosity(self) -> None:
        self._bench.change(self._live.inspection.with_next_verbosity(self._live.context))

    def _pin_or_tick(self) -> None:
        row = self._table.selected
        if row and row.findings:
            ids = frozenset(finding.id for finding in row.findings)
            self._bench.change(self._live.inspection.toggling_remedies(ids))
        elif (question := self._question_before_pinning()) not in ("", self._bench.notices.message):
            self._bench.notices.say(question)
        else:
            self._toggle_selected(self._live.inspection.toggling_pins)

    def _question_before_pinning(self) -> str:
        """Empty for a few items. A press while the question still shows is the answer."""
        row = self._table.selected
        if row is None or not row.has_items_in_total:
            return ""
        pins = self._live.inspection.choices.pins
        new = [one.item for one in row.items if one.item.id not in pins and not one.is_frame]
        if len(new) <= _MOST_PINNED_UNASKED:
            return ""
        dead = sum(item.waste is not None for item in new)
        waste = f", {dead} of them dead weight" if dead else ""
        return f"Pin {len(new)} items of {row.name}{waste}? Press Space again."

    def _drop(self) -> None:
        self._toggle_selected(self._live.inspection.toggling_drops)

    def _toggle_selected(self, toggling: Callable[[frozenset[str]], Inspection]) -> None:
        row = self._table.selected
        if row is None or not row.has_items_in_total:
            self._bench.notices.say("Select an item or a component first.")
            return
        ids = frozenset(member.item.id for member in row.items)
        self._bench.change(toggling(ids))
        self._table.mark(self._live.inspection.choices)

    def _undo(self) -> None:
        was_undone = self._live.undo()
        self._bench.notices.say("Undone." if was_undone else "Nothing to undo.")

    def _edit_budget(self) -> None:
        result = self._table.fit
        row = self._table.selected
        if result is None or row is None:
            return
        by_name = {one.name: one for one in result.components}
        component = by_name[row.component] if row.has_items_in_total else None
        editor = BudgetEditor(result, self._live.inspection.choices, component)
        self._bench.screen.app.push_screen(editor, self._apply_budget)

    def _apply_budget(self, choices: Choices | None) -> None:
        if choices:
            self._bench.change(replace(self._live.inspection, choices=choices))
