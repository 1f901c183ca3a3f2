"""How each screen and dialog looks. After a change that you meant: `pytest --snapshot-update`."""

import shutil
import time

import pytest

from ctxdu.model.options import Options
from ctxdu.tokens import tokenizer_named
from ctxdu_tui.cli.demo import EXAMPLES
from support import DEMO
from support.pilot import User, app_for

PLANNER, TRANSCRIPT = "release-planner", "claude-code/session.jsonl"


def picture(name, source, keys="", shows="total", size=(80, 24)):
    """`shows` is text to wait for, since a dialog opens a moment after its key."""
    return pytest.param(source, keys.split(), shows, size, id=name)


PICTURES = [
    picture("orchestrator", PLANNER),
    picture("preview", PLANNER, "enter j space k p", "Preview: pdf-parser"),
    picture("filter", PLANNER, "slash r o l l", "/roll"),
    picture("light", PLANNER, "T p", "Preview"),
    picture("transcript", TRANSCRIPT, shows="Trim now"),
    picture("timeline", TRANSCRIPT, "i", "compacted"),
    picture("trim", TRANSCRIPT, "p", "t trims it to"),
    picture("wide", TRANSCRIPT, "{ g", "▲ call", size=(150, 30)),
    picture("trace", "agent-loop/trace.jsonl", "[ {", "cache broke", size=(100, 30)),
    picture("project", "project", "space", "1 of 3 ticked"),
    picture("task", "work-folder"),
    picture("gate", TRANSCRIPT, "c", "Skip"),
    picture("prompt", PLANNER, "c a", "name a thing"),
    picture("copy_by_hand", PLANNER, "c enter", "save to a file"),
    picture("receipt", TRANSCRIPT, "r", "Receipt for"),
    picture("budget", PLANNER, "e", "Edit budget"),
    picture("picker", "work-folder", "o", "enter open"),
    picture("help", PLANNER, "question_mark", "Cycle verbosity"),
]


@pytest.fixture
def in_utc():
    """The timeline shows local times."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("TZ", "UTC")
        time.tzset()
        yield
    time.tzset()


@pytest.mark.usefixtures("in_utc")
@pytest.mark.parametrize(("source", "keys", "shows", "size"), PICTURES)
def test_looks(snap_compare, source, keys, shows, size):
    # A copy, opened by a relative path, keeps this machine's folders out of the picture.
    folder = source.partition("/")[0]
    shutil.copytree(DEMO / folder, folder)
    options = Options(
        # Claude's tokenizer depends on the version of Python; this one does not.
        tokenizer=tokenizer_named("o200k_base"),
        task="TASK-003" if source == "work-folder" else None,
        user=False,
        now=EXAMPLES["transcript"].inspection.options.now,
    )

    async def act(pilot):
        user = User(pilot)
        await user.waits()
        await user.press(*keys)
        await user.sees(shows)
        for field in user.app.screen.query("Input"):
            field.cursor_blink = False

    assert snap_compare(app_for(source, options=options), terminal_size=size, run_before=act)
