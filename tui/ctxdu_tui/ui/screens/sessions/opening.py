"""Opens the inspector over the sessions screen."""

import asyncio
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from textual.screen import Screen

from ctxdu.inspection import Inspection
from ctxdu.inspection.places import Destination, inspection_of
from ctxdu.model.errors import CtxduError
from ctxdu.model.sessions import SessionRow
from ctxdu_tui.ui.screens.inspector import Inspector
from ctxdu_tui.ui.screens.picker import Picker
from ctxdu_tui.ui.typeahead import holding_keys
from ctxdu_tui.ui.widgets.notices import Notices


@dataclass(frozen=True, kw_only=True)
class Opener:
    screen: Screen[None]
    notices: Notices
    here: Inspection
    """Its options carry over to what is opened."""
    others: Callable[[], Sequence[Destination]]
    """What can be opened apart from the sessions."""

    async def inspect(self, row: SessionRow, then_press: str = "") -> None:
        inspection = inspection_of(row.link, self.here)
        inspector = await self._open(inspection, is_subagent=row.parent is not None)
        if inspector and then_press:
            inspector.action_shortcut(then_press)

    async def pick(self) -> None:
        others = await asyncio.to_thread(self.others)
        picked = await self.screen.app.push_screen_wait(Picker(others))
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
