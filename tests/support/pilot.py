"""Drives the real app without a terminal."""

import asyncio
import contextlib
import functools

from ctxdu.inspection import Inspection
from ctxdu.sessions.rows import SessionQuery
from ctxdu.sources import Source
from ctxdu_tui.ui.app import CtxduApp, SessionsApp
from ctxdu_tui.ui.screens.inspector.screen import Inspector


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
        for screen in self.app.screen_stack:
            if isinstance(screen, Inspector):
                await asyncio.to_thread(screen.live.settled)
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


def opened(source, size=(100, 30), **settings):
    return driving(app_for(source, **settings), size)


@contextlib.asynccontextmanager
async def sessions_opened(size=(110, 30), **settings):
    async with driving(SessionsApp(SessionQuery(**settings)), size) as user:
        await user.sees("Looking", present=False)
        await user.sees("● live")
        yield user


@contextlib.asynccontextmanager
async def driving(app, size):
    async with app.run_test(size=size) as pilot:
        user = User(pilot)
        await user.waits()
        yield user
    if app.crash:
        raise app.crash
