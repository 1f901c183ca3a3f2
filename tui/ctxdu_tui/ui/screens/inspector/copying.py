"""The keys that copy."""

import asyncio

from textual import work
from textual.binding import Binding

from ctxdu.inspection.compacting import receipt_of, restoration
from ctxdu.io.secrets import masked
from ctxdu.model.errors import CtxduError
from ctxdu.outputs import command as words
from ctxdu.outputs.bundle import size_of
from ctxdu.outputs.receipt import headline
from ctxdu.outputs.remedies import remedies_text
from ctxdu_tui.ui.screens.copy_by_hand import CopyByHand, deliver
from ctxdu_tui.ui.screens.gate import Gate
from ctxdu_tui.ui.screens.inspector.view import InspectorView
from ctxdu_tui.ui.screens.receipt import ReceiptView


class Copying(InspectorView):
    BINDINGS = [
        Binding("c", "compact", "Compact: open the gate"),
        Binding("b", "copy_bundle", "Copy the bundle, or a transcript's handoff"),
        Binding("y", "copy_item", "Copy the selected item"),
        Binding("x", "copy_command", "Copy the command line for these choices"),
        Binding("r", "receipt", "Show the receipt for the last compaction"),
        Binding("m", "copy_missing", "Copy what the last compaction lost"),
    ]

    @work
    async def action_copy_bundle(self) -> None:
        if snapshot := await asyncio.to_thread(self.session.settled):
            bundle = await asyncio.to_thread(snapshot.inspection.bundle, snapshot.fit)
            name = "bundle" if bundle is snapshot.fit else "handoff"
            await self.copy(bundle.text, f"the {name} ({size_of(bundle)})")

    @work
    async def action_copy_item(self) -> None:
        if (row := self.table.selected) and row.findings and self.table.fit:
            await self.copy(remedies_text(self.table.fit, row.findings), "the remedy")
        elif row and row.items:
            text = "\n".join(member.item.text for member in row.items)
            await self.copy(
                masked(text) if self.session.inspection.options.redact else text, row.name
            )

    @work
    async def action_copy_command(self) -> None:
        line = self.session.inspection.command_line(self.session.context)
        await self.copy(line, "the command line")

    @work(exclusive=True, group="gate")
    async def action_compact(self) -> None:
        # Only the present can be compacted, wherever the timeline stands.
        self.change(self.session.inspection.with_options(at=None), undoable=False)
        if (snapshot := await asyncio.to_thread(self.session.settled)) is None:
            return
        try:
            presets = snapshot.inspection.presets()
        except CtxduError as error:
            presets = {}
            self.notices.say(f"No presets: {error}")
        gate = Gate(snapshot.fit, presets, redact=snapshot.inspection.options.redact)
        verdict = await self.app.push_screen_wait(gate)
        if verdict and not verdict.line:
            self.action_copy_bundle()
        elif verdict:
            delivery = await deliver(self.app, verdict.line)
            message = words.COPIED if delivery.confirmed else words.NOT_COPIED
            title = f"Sent to {delivery.route}" if delivery.route else "Compact"
            self.app.push_screen(CopyByHand(title, message, verdict.line, verdict.reminder))

    @work(exclusive=True, group="receipt")
    async def action_receipt(self) -> None:
        snapshot = await asyncio.to_thread(self.session.settled)
        if (receipt := receipt_of(snapshot.fit) if snapshot else None) is None:
            self.notices.say(headline(None))
            return
        wish = await self.app.push_screen_wait(ReceiptView(receipt))
        if wish == "copy":
            self.action_copy_missing()
        elif wish == "unpin":
            pins = frozenset(check.pin.id for check in receipt.checks if check.pin)
            self.change(self.session.inspection.toggling_pins(pins))

    @work
    async def action_copy_missing(self) -> None:
        snapshot = await asyncio.to_thread(self.session.settled)
        receipt = receipt_of(snapshot.fit) if snapshot else None
        if snapshot and receipt and receipt.missing:
            text = restoration(receipt.missing, redact=snapshot.inspection.options.redact)
            await self.copy(text, "what was lost")
        else:
            self.notices.say(headline(receipt))
