"""The keys that copy.

What compacts is imported only when its key is pressed, since it would delay the first screen.
"""

import asyncio
from typing import TYPE_CHECKING

from ctxdu.model.errors import CtxduError
from ctxdu.outputs.command import COPIED, NOT_COPIED
from ctxdu.outputs.remedies import remedies_text
from ctxdu.outputs.wording import size_of
from ctxdu_tui.ui.keyboard import Shortcut, holding_keys
from ctxdu_tui.ui.screens.dialogs import CopyByHand, deliver, where_it_went
from ctxdu_tui.ui.screens.inspector.trimming import Trimmer
from ctxdu_tui.ui.screens.inspector.workbench import Workbench

if TYPE_CHECKING:
    from ctxdu.compaction.command import Phrase
    from ctxdu_tui.ui.screens.compaction import CommandWanted, GateDraft


class Copier:
    def __init__(self, bench: Workbench, trimmer: Trimmer) -> None:
        self._trimmer = trimmer
        self._bench = bench
        self._live = bench.live
        self._table = bench.browser.table
        self._drafts: dict[object, GateDraft] = {}

    def shortcuts(self) -> list[Shortcut]:
        return [
            Shortcut("t", "Trim a transcript, and copy the command for it", self._trimmer.trim),
            Shortcut("c", "Open the Compact dialog", self._open_gate),
            Shortcut("b", "Copy the bundle, or a transcript's handoff", self._copy_bundle),
            Shortcut("y", "Copy the selected item", self._copy_selected),
            Shortcut("x", "Copy the command line for these choices", self._copy_command_line),
            Shortcut("r", "Show the receipt for the last compaction", self._show_receipt),
            Shortcut("m", "Copy what the last compaction lost", self._copy_missing),
        ]

    async def _copy_bundle(self) -> None:
        if snapshot := await self._bench.settled():
            bundle = await asyncio.to_thread(snapshot.inspection.bundle, snapshot.fit)
            name = snapshot.fit.context.bundle_name
            await self._bench.copy(bundle.text, f"the {name} ({size_of(bundle)})")

    async def _copy_selected(self) -> None:
        row = self._table.selected
        if row and row.findings and self._table.fit:
            await self._bench.copy(remedies_text(self._table.fit, row.findings), "the remedy")
        elif row and row.items and self._table.fit:
            text = "\n".join(member.item.text for member in row.items)
            await self._bench.copy(self._table.fit.context.hide(text), row.name)

    async def _copy_command_line(self) -> None:
        line = self._live.inspection.command_line(self._live.context)
        await self._bench.copy(line, "the command line")

    async def _open_gate(self) -> None:
        from ctxdu_tui.ui.screens.compaction import (
            CommandWanted,
            GateDialog,
            GateDraft,
            OriginWanted,
        )

        # Only the present can be compacted, wherever the timeline stands.
        self._bench.change_options(at=None)
        self._bench.notices.say("The Compact dialog opens once the counting is done…")
        with holding_keys(self._bench.screen.app):
            snapshot = await self._bench.settled()
            trim = await asyncio.to_thread(snapshot.trim) if snapshot and snapshot.verdict else None
        self._bench.notices.say("")
        if snapshot is None:
            return
        try:
            presets = snapshot.inspection.presets()
        except CtxduError as error:
            presets = {}
            self._bench.notices.say(f"No presets: {error}")
        draft = self._drafts.setdefault(snapshot.place, GateDraft())
        gate = GateDialog(snapshot, presets, draft, trim)
        answer = await self._bench.screen.app.push_screen_wait(gate)
        if answer == "bundle":
            await self._copy_bundle()
        elif answer == "trim":
            await self._trimmer.trim()
        elif isinstance(answer, CommandWanted):
            await self._copy_step_by_step(answer)
        elif isinstance(answer, OriginWanted):
            await self._go_to_origin(answer.phrase)

    async def _copy_step_by_step(self, wanted: "CommandWanted") -> None:
        app = self._bench.screen.app
        pastes = wanted.delivery.pastes
        for step, paste in enumerate(pastes, start=1):
            sent = await deliver(app, paste.text)
            title = where_it_went(sent, "Compact")
            message = COPIED if sent.confirmed else NOT_COPIED
            if len(pastes) > 1:
                title = f"Step {step} of {len(pastes)} · {title}"
                verb = "Copied" if sent.confirmed else "Copy"
                message = f"{verb} {paste.name}. {paste.instruction}"
            is_last = step == len(pastes)
            dialog = CopyByHand(
                title,
                message=message,
                text=paste.text,
                reminder=wanted.reminder if is_last else "",
                next_step="" if is_last else f"copy {pastes[step].name}",
            )
            dialog.ends_with_compaction = len(pastes) == 1
            if not await app.push_screen_wait(dialog):
                return

    async def _go_to_origin(self, phrase: "Phrase") -> None:
        """To its item, or if that has left the window, to the call that still held it."""
        is_found = self._bench.browser.reveal(phrase.item)
        if not is_found and phrase.call:
            self._bench.change_options(at=phrase.call)
            if snapshot := await self._bench.settled():
                self._table.show(snapshot.shown)
                self._bench.browser.reveal(phrase.item)
        elif not is_found:
            self._bench.notices.say(
                "Its source has left the window. c returns to the Compact dialog."
            )
            return
        self._bench.notices.say("It came from here. c returns to the Compact dialog.")

    async def _show_receipt(self) -> None:
        from ctxdu.compaction.receipt import receipt_of
        from ctxdu.outputs.receipt import headline
        from ctxdu_tui.ui.screens.compaction import ReceiptDialog

        snapshot = await self._bench.settled()
        receipt = receipt_of(snapshot.fit) if snapshot else None
        if receipt is None:
            self._bench.notices.say(headline(None))
            return
        answer = await self._bench.screen.app.push_screen_wait(ReceiptDialog(receipt))
        if answer == "copy":
            await self._copy_missing()
        elif answer == "unpin":
            pins = frozenset(check.pin.id for check in receipt.checks if check.pin)
            self._bench.change(self._live.inspection.toggling_pins(pins))

    async def _copy_missing(self) -> None:
        from ctxdu.compaction.receipt import receipt_of, restoration
        from ctxdu.outputs.receipt import headline

        snapshot = await self._bench.settled()
        receipt = receipt_of(snapshot.fit) if snapshot else None
        if snapshot and receipt and receipt.missing:
            redact = snapshot.inspection.options.redact
            text = restoration(snapshot.fit, receipt.missing, redact=redact)
            await self._bench.copy(text, "what was lost")
        else:
            self._bench.notices.say(headline(receipt))
