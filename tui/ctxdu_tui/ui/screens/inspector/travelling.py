"""Going to another source, and back from a subagent to its parent."""

import asyncio
from collections.abc import Sequence

from ctxdu.inspection import Inspection
from ctxdu.inspection.neighbours import Neighbours
from ctxdu.inspection.places import Destination, destinations_from, inspection_of
from ctxdu.model.errors import CtxduError
from ctxdu.model.facts import Link
from ctxdu_tui.ui.rows import View
from ctxdu_tui.ui.screens.inspector.workbench import Workbench
from ctxdu_tui.ui.screens.picker import Picker
from ctxdu_tui.ui.shortcuts import Shortcut

_NEWCOMER_NOTICE_SECONDS = 600  # The user is busy in the agent's window, and looks here later.


class Traveller:
    def __init__(self, bench: Workbench, examples: Sequence[Destination]) -> None:
        self._bench = bench
        self._live = bench.live
        self._examples = examples
        self._neighbours = Neighbours()
        self._parents: list[Inspection] = []

    def shortcuts(self) -> list[Shortcut]:
        return [Shortcut("o", "Open another transcript, task or file", self._pick)]

    def follow(self, link: Link) -> None:
        here = self._live.inspection
        self._go(inspection_of(link, here), parents=[*self._parents, here])

    def return_to_parent(self) -> bool:
        """False if there is none."""
        if not self._parents:
            return False
        self._go(self._parents[-1], parents=self._parents[:-1])
        return True

    def look_for_a_new_transcript(self) -> None:
        if self._neighbours.has_newcomer(self._live.inspection, self._live.context):
            message = "A new transcript has appeared beside this one; o lists it."
            self._bench.notices.say(message, seconds=_NEWCOMER_NOTICE_SECONDS)

    async def _pick(self) -> None:
        here = self._live.inspection
        offered = await asyncio.to_thread(
            destinations_from, here, self._live.context, self._examples
        )
        picked = await self._bench.screen.app.push_screen_wait(Picker(offered))
        if picked:
            parents = [*self._parents, here] if picked.is_subagent else []
            self._go(picked.inspection, parents=parents)

    def _go(self, inspection: Inspection, parents: list[Inspection]) -> None:
        self._bench.screen.run_worker(self._open(inspection, parents))

    async def _open(self, inspection: Inspection, parents: list[Inspection]) -> None:
        try:
            await asyncio.to_thread(self._live.open, inspection)
        except CtxduError as error:
            self._bench.notices.say(str(error))
            return
        self._parents = parents
        self._bench.browser.start_over(View.first_of(self._live.context))
        self._bench.notices.say("Esc goes back to its parent." if parents else "")
