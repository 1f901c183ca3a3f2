import shutil
from pathlib import Path

import pytest

from ctxdu.inspection.plugin import runs_plugin
from support import DEMO
from support.logs import ClaudeLog
from support.pilot import in_event_loop, opened


@pytest.fixture
def log():
    return Path(shutil.copytree(DEMO / "claude-code", "logs")) / "session.jsonl"


def copies_in(home):
    return list(home.glob(".claude/projects/*/*.jsonl"))


@in_event_loop
async def test_the_copy_that_t_writes_is_what_p_previewed(log, home):
    original = log.read_bytes()
    async with opened(log) as user:
        await user.press("p")
        await user.sees("t trims it to")
        preview = user.fit
        assert preview.fitted < preview.used / 2
        await user.press("t")
        await user.sees("Wrote a lean copy")
        (copy,) = copies_in(home)
        assert f"claude --resume {copy.stem}" in user.screen()
        await user.press("enter")
        await user.sees("Carry on")
        assert user.fit.context.name == str(copy)
        assert user.fit.used == pytest.approx(preview.fitted, rel=0.01)
    assert log.read_bytes() == original


@in_event_loop
async def test_the_preview_is_over_no_budget_that_nobody_set(log):
    async with opened(log, (120, 50)) as user:
        await user.press("p")
        await user.sees("t trims it to")
        (total,) = (line for line in user.screen().splitlines() if line.split()[:1] == ["total"])
        assert "over" not in total


@in_event_loop
async def test_a_second_p_shows_the_window_as_it_stands(log):
    async with opened(log) as user:
        await user.press("p")
        await user.sees("After")
        await user.press("p")
        await user.sees("After", present=False)


@in_event_loop
async def test_the_dialog_compares_three_ways_on_a_small_screen(log, home):
    async with opened(log, (80, 24)) as user:
        await user.press("c")
        await user.sees("▸ Trim (t)")
        for words in ("cache rewrite", "text recallable", "Hand off (b)", "/compact focus="):
            assert words in user.screen()
        await user.press("escape")
        assert not copies_in(home)
        await user.press("c")
        await user.sees("Skip")
        await user.press("t")
        await user.sees("Wrote a lean copy")


@in_event_loop
async def test_nothing_is_written_when_a_trim_would_free_nothing(home):
    log = ClaudeLog()
    log.ask("Hello")
    log.say("Hello")
    async with opened(log.save()) as user:
        await user.press("t")
        await user.sees("would free nothing")
        await user.press("c")
        await user.sees("frees little")
    assert not copies_in(home)


@in_event_loop
async def test_only_a_transcript_is_trimmed():
    async with opened(DEMO / "release-planner") as user:
        await user.press("t")
        await user.sees("Only a transcript can be trimmed")


@in_event_loop
async def test_with_the_plugin_t_copies_a_line_and_writes_no_copy(log, home):
    runs_plugin(log.stem).write()
    async with opened(log) as user:
        await user.press("t")
        await user.sees("/compact ctxdu-trim ")
    assert not copies_in(home)
