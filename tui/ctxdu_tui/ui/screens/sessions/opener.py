"""Opening the inspector over the sessions or their spend."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from textual.screen import Screen

from ctxdu.inspection import Inspection
from ctxdu.inspection.places import Destination, inspection_of
from ctxdu.model.errors import CtxduError
from ctxdu.model.facts import Link
from ctxdu_tui.ui.keyboard import holding_keys
from ctxdu_tui.ui.screens.dialogs import Picker
from ctxdu_tui.ui.screens.inspector.screen import Inspector
from ctxdu_tui.ui.widgets.footer import Notices


@dataclass(frozen=True, kw_only=True)
class Opener:
    screen: Screen[None]
    notices: Notices
    here: Inspection
    """Its options carry over to what is opened."""

    async def inspect(
        self, link: Link, *, at: int | None = None, is_subagent: bool = False, then_press: str = ""
    ) -> None:
        inspection = inspection_of(link, self.here).with_options(at=at)
        inspector = await self._open(inspection, is_subagent=is_subagent)
        if inspector and then_press:
            inspector.action_shortcut(then_press)

    async def pick(self, others: Callable[[], Sequence[Destination]]) -> None:
        picked = await self.screen.app.push_screen_wait(Picker(await asyncio.to_thread(others)))
        if isinstance(picked, Destination):
            await self._open(picked.inspection)

    async def _open(self, inspection: Inspection, *, is_subagent: bool = False) -> Inspector | None:
        self.notices.say("Opening…")
        with holding_keys(self.screen.app):
            try:
                inspection, context = await asyncio.to_thread(inspection.preload)
            except CtxduError as error:
                self.notices.say(str(error))
                return None
            self.notices.say("")
            if not self.screen.is_active:
                return None
            inspector = Inspector(inspection, context, is_subagent=is_subagent)
            await self.screen.app.push_screen(inspector)
            await inspector.has_figures.wait()
        return inspector
