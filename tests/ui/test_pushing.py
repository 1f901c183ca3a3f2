"""The inspector over another screen, as when it is opened from a list."""

import asyncio
import threading

from textual.screen import Screen

from ctxdu.inspection import Inspection, Source
from ctxdu_tui.ui.screens.inspector.screen import Inspector
from support import DEMO
from support.pilot import in_event_loop, opened
from support.tmux import eventually


def own_threads():
    return {thread for thread in threading.enumerate() if thread.name.startswith("ctxdu")}


@in_event_loop
async def test_escape_steps_out_to_the_screen_beneath_and_stops_the_threads():
    async with opened(DEMO / "work-folder/limits/plans.py") as user:
        beneath = Screen()
        await user.app.push_screen(beneath)
        before = own_threads()
        inspection = Inspection(Source(str(DEMO / "release-planner")))
        await user.app.push_screen(Inspector(*inspection.preload()))
        await user.sees("working memory")
        started = own_threads() - before
        assert len(started) == 2

        await user.press("v")
        await user.sees("verbosity: detailed")
        await user.press("enter", "escape")
        assert user.app.screen is not beneath
        await user.press("escape")
        assert user.app.screen is beneath
        assert await asyncio.to_thread(eventually, lambda: not started & own_threads())


@in_event_loop
async def test_escape_stays_when_nothing_is_beneath():
    async with opened(DEMO / "release-planner") as user:
        await user.press("escape", "escape")
        await user.sees("working memory")
