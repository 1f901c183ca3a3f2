"""The key that trims a transcript. What it needs is imported late, as for the keys that copy."""

import asyncio

from ctxdu.inspection.snapshots import Snapshot
from ctxdu.model.amounts import thousands
from ctxdu.model.errors import CtxduError
from ctxdu.model.facts import Link
from ctxdu.model.fitted import Fit
from ctxdu_tui.ui.keyboard import holding_keys
from ctxdu_tui.ui.screens.dialogs import CopyByHand, deliver, where_it_went
from ctxdu_tui.ui.screens.inspector.workbench import Workbench


async def trim(bench: Workbench) -> None:
    if not bench.live.context.facts.transcript:
        bench.say("Only a transcript can be trimmed. b copies the fitted bundle.")
        return
    # Only the present can be trimmed, wherever the timeline stands.
    bench.change_options(at=None)
    bench.say("Trimming…")
    with holding_keys(bench.app):
        snapshot = await bench.settled()
        if snapshot is None:
            return
        preview = await asyncio.to_thread(snapshot.trim)
    if not preview.cuts:
        bench.say("A trim would free nothing here, so nothing was done.")
        return
    try:
        await _carry_out(bench, snapshot, preview)
    except CtxduError as error:
        bench.say(str(error))


async def _carry_out(bench: Workbench, snapshot: Snapshot, preview: Fit) -> None:
    from ctxdu.inspection.plugin import plugin_line
    from ctxdu.inspection.trimming import write_copy

    if line := await asyncio.to_thread(plugin_line, snapshot.inspection, snapshot.fit):
        message = f"Paste this into your agent. It trims the session to {_sizes(preview)}."
        await _hand_over(bench, line, message, preview)
        return
    copy = await asyncio.to_thread(write_copy, snapshot.inspection, preview, None)
    done = f"Wrote a lean copy: {_sizes(preview)}. The original is unchanged."
    instruction = "Quit your agent, and run this to resume the copy."
    if await _hand_over(bench, copy.resume, f"{done}\n{instruction}", preview, "open the copy"):
        bench.move_to(Link(str(copy.path)))


async def _hand_over(
    bench: Workbench, command: str, message: str, preview: Fit, onward: str = ""
) -> bool:
    """Copies the command and shows it. True if the user goes on with Enter."""
    from ctxdu.compaction.trim import frees_little

    sent = await deliver(bench.app, command)
    bench.say("")
    title = where_it_went(sent, "Trim")
    reminder = "This trim frees little, and rewrites the cache." if frees_little(preview) else ""
    dialog = CopyByHand(title, message=message, text=command, reminder=reminder, next_step=onward)
    dialog.ends_with_compaction = not onward
    return bool(await bench.app.push_screen_wait(dialog))


def _sizes(preview: Fit) -> str:
    return f"~{thousands(preview.fitted)} tokens, from {thousands(preview.used)}"
