"""The keys that copy."""

import asyncio

from textual import work
from textual.binding import Binding

from ctxdu.outputs.wording import figure
from ctxdu_tui.screens.copy_by_hand import CopyByHand, deliver
from ctxdu_tui.screens.gate import Gate
from ctxdu_tui.screens.inspector.view import InspectorView


class Copying(InspectorView):
    BINDINGS = [
        Binding("c", "compact", "Compact: open the gate"),
        Binding("b", "copy_bundle", "Copy the bundle"),
        Binding("y", "copy_item", "Copy the selected item"),
        Binding("x", "copy_command", "Copy the command line for these choices"),
    ]

    @work
    async def action_copy_bundle(self) -> None:
        if snapshot := await asyncio.to_thread(self.session.settled):
            size = figure(snapshot.fit.fitted, snapshot.fit.is_estimate)
            await self._copy(snapshot.fit.text, f"the bundle ({size} tokens)")

    @work
    async def action_copy_item(self) -> None:
        if (row := self.table.selected) and row.items:
            await self._copy("\n".join(member.item.text for member in row.items), row.name)

    @work
    async def action_copy_command(self) -> None:
        line = self.session.inspection.command_line(self.session.context)
        await self._copy(line, "the command line")

    @work
    async def action_compact(self) -> None:
        snapshot = await asyncio.to_thread(self.session.settled)
        if snapshot and (line := await self.app.push_screen_wait(Gate(snapshot.fit))):
            await self._copy(line, "the command")

    async def _copy(self, text: str, what: str) -> None:
        self.notices.say(f"Copying {what}…")
        delivery = await deliver(self.app, text)
        self.notices.say(delivery.describe(what) if delivery.confirmed else "")
        if not delivery.confirmed:
            self.app.push_screen(CopyByHand("Copy by hand", delivery.describe(what), text))
