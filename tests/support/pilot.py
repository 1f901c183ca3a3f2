"""Drives the real app without a terminal."""

import asyncio
import contextlib
import functools

from ctxdu.inspection import Inspection
from ctxdu.sources import Source
from ctxdu_tui.ui.app import CtxduApp


def in_event_loop(test):
    @functools.wraps(test)
    def run(*args, **kwargs):
        asyncio.run(test(*args, **kwargs))

    return run


class User:
    def __init__(self, pilot):
        self.pilot, self.app = pilot, pilot.app

    @property
    def fit(self):
        return self.app.inspector.browser.table.fit

    @property
    def selected(self):
        return self.app.inspector.browser.table.selected.name

    async def waits(self):
        """Until the figures for the latest choices are on the screen."""
        await asyncio.to_thread(self.app.inspector.live.settled)
        await self.pilot.pause()

    async def press(self, *keys):
        for key in keys:
            await self.pilot.press(key)
            await self.waits()

    def screen(self):
        strips = self.app.screen._compositor.render_strips()
        return "\n".join(strip.text for strip in strips)

    async def sees(self, text, present=True):
        for _ in range(400):
            await self.pilot.pause(0.02)
            if (text in self.screen()) == present:
                return
        raise AssertionError(f"{text!r} {'is not' if present else 'is'} in:\n{self.screen()}")


def app_for(source, **settings):
    return CtxduApp(*Inspection(Source(str(source)), **settings).preload())


@contextlib.asynccontextmanager
async def opened(source, size=(100, 30), **settings):
    app = app_for(source, **settings)
    async with app.run_test(size=size) as pilot:
        user = User(pilot)
        await user.waits()
        yield user
    if app.crash:
        raise app.crash
