"""What the inspector's keys work with, and the keys that change what is kept."""

import asyncio
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from textual.app import App
from textual.screen import Screen

from ctxdu.inspection import Inspection
from ctxdu.inspection.live import LiveInspection
from ctxdu.inspection.snapshots import Snapshot
from ctxdu.model.facts import Link
from ctxdu_tui.ui.screens.dialogs import BudgetEditor, CopyByHand, deliver
from ctxdu_tui.ui.widgets.browser import Browser
from ctxdu_tui.ui.widgets.footer import Notices
from ctxdu_tui.ui.widgets.header import TitleBar
from ctxdu_tui.ui.widgets.table import AllocationTable

if TYPE_CHECKING:
    from ctxdu_tui.ui.screens.compaction import GateDraft

Keys = tuple[tuple[str, str, Callable[["Workbench"], object]], ...]
"""Each key with its description, and what it does."""
_MOST_PINNED_UNASKED = 5  # Chosen: about as many as the `/compact` line has room to name.


@dataclass(frozen=True)
class Workbench:
    screen: Screen[None]
    live: LiveInspection
    browser: Browser
    notices: Notices
    title_bar: TitleBar
    move_to: Callable[[Link], None]
    drafts: "dict[object, GateDraft]" = field(default_factory=dict)
    """What the user has made of the Compact dialog, for each source."""

    @property
    def app(self) -> App[object]:
        return self.screen.app

    @property
    def table(self) -> AllocationTable:
        return self.browser.table

    def say(self, message: str) -> None:
        self.notices.say(message)

    def change(self, inspection: Inspection, *, undoable: bool = True) -> None:
        """Asks for a new fit. It reaches the screen later, as a snapshot."""
        self.live.change(inspection, undoable=undoable)
        self.title_bar.set_busy(self.live.is_busy)
        self.say("")

    def change_options(self, **changes: object) -> None:
        """Options say what is looked at, not what is kept, so undo passes over them."""
        self.change(self.live.inspection.with_options(**changes), undoable=False)

    async def settled(self) -> Snapshot | None:
        """The snapshot for the latest choices, once it is ready."""
        return await asyncio.to_thread(self.live.settled)

    async def copy(self, text: str, what: str) -> None:
        self.say(f"Copying {what}…")
        delivery = await deliver(self.app, text)
        message = delivery.describe(what)
        if delivery.confirmed:
            self.say(message)
        else:
            self.say("")
            self.app.push_screen(CopyByHand("Copy by hand", message=message, text=text))


def _cycle_verbosity(bench: Workbench) -> None:
    bench.change(bench.live.inspection.with_next_verbosity(bench.live.context))


def _pin_or_tick(bench: Workbench) -> None:
    row = bench.table.selected
    if row and row.findings:
        ids = frozenset(finding.id for finding in row.findings)
        bench.change(bench.live.inspection.toggling_remedies(ids))
    elif (question := _question_before_pinning(bench)) not in ("", bench.notices.message):
        bench.say(question)
    else:
        _toggle_selected(bench, bench.live.inspection.toggling_pins)


def _question_before_pinning(bench: Workbench) -> str:
    """Empty for a few items. A press while the question still shows is the answer."""
    row = bench.table.selected
    if row is None or not row.has_items_in_total:
        return ""
    pins = bench.live.inspection.choices.pins
    new = [one.item for one in row.items if one.item.id not in pins and not one.is_frame]
    if len(new) <= _MOST_PINNED_UNASKED:
        return ""
    dead = sum(item.waste is not None for item in new)
    waste = f", {dead} of them dead weight" if dead else ""
    return f"Pin {len(new)} items of {row.name}{waste}? Press Space again."


def _drop(bench: Workbench) -> None:
    _toggle_selected(bench, bench.live.inspection.toggling_drops)


def _toggle_selected(bench: Workbench, toggling: Callable[[frozenset[str]], Inspection]) -> None:
    row = bench.table.selected
    if row is None or not row.has_items_in_total:
        bench.say("Select an item or a component first.")
        return
    ids = frozenset(member.item.id for member in row.items)
    bench.change(toggling(ids))
    bench.table.mark(bench.live.inspection.choices)


def _undo(bench: Workbench) -> None:
    was_undone = bench.live.undo()
    bench.say("Undone." if was_undone else "Nothing to undo.")


async def _edit_budget(bench: Workbench) -> None:
    result = bench.table.fit
    row = bench.table.selected
    if result is None or row is None:
        return
    by_name = {one.name: one for one in result.components}
    component = by_name[row.component] if row.has_items_in_total else None
    editor = BudgetEditor(result, bench.live.inspection.choices, component)
    if choices := await bench.app.push_screen_wait(editor):
        bench.change(replace(bench.live.inspection, choices=choices))


KEYS: Keys = (
    ("v", "Cycle verbosity", _cycle_verbosity),
    ("space", "Pin or unpin; on a finding, tick its remedy", _pin_or_tick),
    ("d", "Drop or restore", _drop),
    ("e", "Edit a budget", _edit_budget),
    ("z", "Undo", _undo),
)
