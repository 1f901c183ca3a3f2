"""The working folder is deleted while the screen is open, as a finished worktree often is."""

import shutil
from pathlib import Path

import pytest

from support import DEMO
from support.pilot import in_event_loop, opened

SOURCES = {
    "context file": ("release-planner", "ctxdu.yaml"),
    "project": ("project", "."),
}


@pytest.mark.parametrize(("example", "source"), SOURCES.values(), ids=SOURCES)
@in_event_loop
async def test_no_key_ends_the_screen(example, source, monkeypatch):
    folder = shutil.copytree(DEMO / example, Path("gone").absolute())
    monkeypatch.chdir(folder)
    async with opened(source) as user:
        shutil.rmtree(folder)
        await user.sees("has been deleted")
        for key in sorted(user.app.inspector.shortcuts.keys() - {"q", "ctrl+p"}):
            await user.press(key)
            while user.app.screen is not user.app.inspector and not user.app.crash:
                await user.press("escape")
            if user.app.crash:
                raise user.app.crash
        assert user.app.is_running
