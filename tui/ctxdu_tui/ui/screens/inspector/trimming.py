"""The key that trims a transcript. What it needs is imported late, as for the keys that copy."""

import asyncio
from collections.abc import Callable

from ctxdu.inspection.snapshots import Snapshot
from ctxdu.model.amounts import thousands
from ctxdu.model.errors import CtxduError
from ctxdu.model.facts import Link
from ctxdu.model.fitted import Fit
from ctxdu_tui.ui.keyboard import holding_keys
from ctxdu_tui.ui.screens.dialogs import CopyByHand, deliver, where_it_went
from ctxdu_tui.ui.screens.inspector.workbench import Workbench


class Trimmer:
    def __init__(self, bench: Workbench, open_copy: Callable[[Link], None]) -> None:
        self._bench = bench
        self._open_copy = open_copy

    async def trim(self) -> None:
        notices = self._bench.notices
        if not self._bench.live.context.facts.transcript:
            notices.say("Only a transcript can be trimmed. b copies the fitted bundle.")
            return
        # Only the present can be trimmed, wherever the timeline stands.
        self._bench.change_options(at=None)
        notices.say("Trimming…")
        with holding_keys(self._bench.screen.app):
            snapshot = await self._bench.settled()
            if snapshot is None:
                return
            preview = await asyncio.to_thread(snapshot.trim)
        if not preview.cuts:
            notices.say("A trim would free nothing here, so nothing was done.")
            return
        try:
            await self._carry_out(snapshot, preview)
        except CtxduError as error:
            notices.say(str(error))

    async def _carry_out(self, snapshot: Snapshot, preview: Fit) -> None:
        from ctxdu.inspection.plugin import plugin_line
        from ctxdu.inspection.trimming import write_copy

        if line := await asyncio.to_thread(plugin_line, snapshot.inspection, snapshot.fit):
            message = f"Paste this into your agent. It trims the session to {_sizes(preview)}."
            await self._hand_over(line, message, preview)
            return
        copy = await asyncio.to_thread(write_copy, snapshot.inspection, preview, None)
        done = f"Wrote a lean copy: {_sizes(preview)}. The original is unchanged."
        instruction = "Quit your agent, and run this to resume the copy."
        if await self._hand_over(copy.resume, f"{done}\n{instruction}", preview, "open the copy"):
            self._open_copy(Link(str(copy.path)))

    async def _hand_over(self, command: str, message: str, preview: Fit, onward: str = "") -> bool:
        """Copies the command and shows it. True if the user goes on with Enter."""
        from ctxdu.compaction.trim import frees_little

        app = self._bench.screen.app
        sent = await deliver(app, command)
        self._bench.notices.say("")
        dialog = CopyByHand(
            where_it_went(sent, "Trim"),
            message=message,
            text=command,
            reminder="This trim frees little, and rewrites the cache."
            if frees_little(preview)
            else "",
            next_step=onward,
        )
        dialog.ends_with_compaction = not onward
        return bool(await app.push_screen_wait(dialog))


def _sizes(preview: Fit) -> str:
    return f"~{thousands(preview.fitted)} tokens, from {thousands(preview.used)}"
