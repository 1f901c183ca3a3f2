"""The keys that copy.

What compacts is imported only when its key is pressed, since it would delay the first screen.
"""

import asyncio
from typing import TYPE_CHECKING

from ctxdu.model.errors import CtxduError
from ctxdu.outputs.command import COPIED, NOT_COPIED
from ctxdu.outputs.remedies import remedies_text
from ctxdu.outputs.wording import size_of
from ctxdu_tui.ui.keyboard import holding_keys
from ctxdu_tui.ui.screens.dialogs import CopyByHand, deliver, where_it_went
from ctxdu_tui.ui.screens.inspector.trimming import trim
from ctxdu_tui.ui.screens.inspector.workbench import Keys, Workbench

if TYPE_CHECKING:
    from ctxdu.compaction.command import Phrase
    from ctxdu.compaction.gate import PasteSteps


_STEPS = (
    "the command. Paste it into your agent and run it.",
    "the follow-up message. Once the compaction ends, paste it and send it.",
)


async def _copy_bundle(bench: Workbench) -> None:
    if snapshot := await bench.settled():
        bundle = await asyncio.to_thread(snapshot.inspection.bundle, snapshot.fit)
        name = snapshot.fit.context.bundle_name
        await bench.copy(bundle.text, f"the {name} ({size_of(bundle)})")


async def _copy_selected(bench: Workbench) -> None:
    row = bench.table.selected
    if row and row.findings and bench.table.fit:
        await bench.copy(remedies_text(bench.table.fit, row.findings), "the remedy")
    elif row and row.items and bench.table.fit:
        text = "\n".join(member.item.text for member in row.items)
        await bench.copy(bench.table.fit.context.hide(text), row.name)


async def _copy_command_line(bench: Workbench) -> None:
    line = bench.live.inspection.command_line(bench.live.context)
    await bench.copy(line, "the command line")


async def _open_gate(bench: Workbench) -> None:
    from ctxdu.compaction.gate import PasteSteps
    from ctxdu_tui.ui.screens.compaction import GateDialog, GateDraft

    # Only the present can be compacted, wherever the timeline stands.
    bench.change_options(at=None)
    bench.say("The Compact dialog opens once the counting is done…")
    with holding_keys(bench.app):
        snapshot = await bench.settled()
        preview = await asyncio.to_thread(snapshot.trim) if snapshot and snapshot.verdict else None
    bench.say("")
    if snapshot is None:
        return
    try:
        presets = snapshot.inspection.presets()
    except CtxduError as error:
        presets = {}
        bench.say(f"No presets: {error}")
    draft = bench.drafts.setdefault(snapshot.place, GateDraft())
    answer = await bench.app.push_screen_wait(GateDialog(snapshot, presets, draft, preview))
    if answer == "bundle":
        await _copy_bundle(bench)
    elif answer == "trim":
        await trim(bench)
    elif isinstance(answer, PasteSteps):
        await _copy_step_by_step(bench, answer)
    elif answer:
        await _go_to_origin(bench, answer)


async def _copy_step_by_step(bench: Workbench, wanted: "PasteSteps") -> None:
    pastes = wanted.pastes
    for step, paste in enumerate(pastes, start=1):
        sent = await deliver(bench.app, paste)
        title = where_it_went(sent, "Compact")
        message = COPIED if sent.confirmed else NOT_COPIED
        if len(pastes) > 1:
            title = f"Step {step} of {len(pastes)} · {title}"
            verb = "Copied" if sent.confirmed else "Copy"
            message = f"{verb} {_STEPS[step - 1]}"
        is_last = step == len(pastes)
        dialog = CopyByHand(
            title,
            message=message,
            text=paste,
            reminder=wanted.reminder if is_last else "",
            next_step="" if is_last else "copy the follow-up message",
        )
        dialog.ends_with_compaction = len(pastes) == 1
        if not await bench.app.push_screen_wait(dialog):
            return


async def _go_to_origin(bench: Workbench, phrase: "Phrase") -> None:
    """To its item, or if that has left the window, to the call that still held it."""
    is_found = bench.browser.reveal(phrase.item)
    if not is_found and phrase.call:
        bench.change_options(at=phrase.call)
        if snapshot := await bench.settled():
            bench.table.show(snapshot.shown)
            bench.browser.reveal(phrase.item)
    elif not is_found:
        bench.say("Its source has left the window. c returns to the Compact dialog.")
        return
    bench.say("It came from here. c returns to the Compact dialog.")


async def _show_receipt(bench: Workbench) -> None:
    from ctxdu.compaction.receipt import receipt_of
    from ctxdu.outputs.receipt import headline
    from ctxdu_tui.ui.screens.compaction import ReceiptDialog

    snapshot = await bench.settled()
    receipt = receipt_of(snapshot.fit) if snapshot else None
    if receipt is None:
        bench.say(headline(None))
        return
    answer = await bench.app.push_screen_wait(ReceiptDialog(receipt))
    if answer == "copy":
        await _copy_missing(bench)
    elif answer == "unpin":
        pins = frozenset(check.pin.id for check in receipt.checks if check.pin)
        bench.change(bench.live.inspection.toggling_pins(pins))


async def _copy_missing(bench: Workbench) -> None:
    from ctxdu.compaction.receipt import receipt_of, restoration
    from ctxdu.outputs.receipt import headline

    snapshot = await bench.settled()
    receipt = receipt_of(snapshot.fit) if snapshot else None
    if snapshot and receipt and receipt.missing:
        redact = snapshot.inspection.options.redact
        text = restoration(snapshot.fit, receipt.missing, redact=redact)
        await bench.copy(text, "what was lost")
    else:
        bench.say(headline(receipt))


KEYS: Keys = (
    ("t", "Trim a transcript, and copy the command for it", trim),
    ("c", "Open the Compact dialog", _open_gate),
    ("b", "Copy the bundle, or a transcript's handoff", _copy_bundle),
    ("y", "Copy the selected item", _copy_selected),
    ("x", "Copy the command line for these choices", _copy_command_line),
    ("r", "Show the receipt for the last compaction", _show_receipt),
    ("m", "Copy what the last compaction lost", _copy_missing),
)
