"""What the inspector's keys work with."""

import asyncio
from dataclasses import dataclass

from textual.screen import Screen

from ctxdu.inspection import Inspection
from ctxdu.inspection.live import LiveInspection, Snapshot
from ctxdu_tui.ui.screens.copy_by_hand import CopyByHand, deliver
from ctxdu_tui.ui.widgets.browser import Browser
from ctxdu_tui.ui.widgets.notices import Notices
from ctxdu_tui.ui.widgets.title_bar import TitleBar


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
