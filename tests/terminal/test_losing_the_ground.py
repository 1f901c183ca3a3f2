"""The working folder is deleted, or the terminal closes."""

import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from support import DEMO
from support.tmux import CTXDU

GONE = "the working folder has been deleted"
TRANSCRIPT = DEMO / "claude-code/session.jsonl"


@pytest.fixture
def deleted(monkeypatch):
    folder = Path("gone").absolute()
    folder.mkdir()
    monkeypatch.chdir(folder)
    folder.rmdir()


@pytest.mark.parametrize(
    "words",
    ["", "report", "report .", "check", "bundle a.md", "bundle --task 1", "compact", "count a.md", "probe db"],
)  # fmt: skip
def test_what_needs_the_working_folder_says_that_it_is_gone(ctxdu, deleted, words):
    outcome = ctxdu(*words.split())
    assert (outcome.status, GONE in outcome.err) == (2, True)


@pytest.mark.parametrize(
    "arguments",
    [
        ["report", DEMO / "release-planner"],
        ["report", DEMO / "project"],
        ["report", DEMO / "agent-loop/trace.jsonl"],
        ["check", DEMO / "project", "--share", "instructions=9k"],
        ["bundle", DEMO / "work-folder", "--task", "TASK-003"],
        ["bundle", TRANSCRIPT],
        ["compact", TRANSCRIPT],
        ["count", TRANSCRIPT],
        ["sessions"],
        ["setup"],
        ["demo"],
    ],
)
def test_an_absolute_path_needs_no_working_folder(ctxdu, deleted, arguments):
    outcome = ctxdu(*arguments)
    assert outcome.status == 0, outcome.err


@pytest.mark.parametrize(
    ("words", "keys", "shown"),
    [
        (f"{CTXDU} {TRANSCRIPT}", ["o"], "Component"),
        (f"echo Hello | {CTXDU} -", ["o"], "Component"),
        (f"{CTXDU} sessions", [".", "Tab"], "essions"),
    ],
    ids=["inspector", "piped", "sessions"],
)
def test_the_screen_opens_in_a_deleted_folder(tmux, words, keys, shown):
    tmux.start(f"mkdir gone; cd gone; rmdir ../gone; {words}")
    tmux.wait_for(shown)
    tmux.press(*keys, "C-c")
    tmux.wait_for("exit=0")


@pytest.mark.parametrize("command", ["demo", "sessions"])
def test_the_screen_ends_with_its_terminal_though_hangups_are_ignored(command):
    near, far = pty.openpty()
    with subprocess.Popen(
        [sys.executable, "-m", "ctxdu_tui", command],
        stdin=far,
        stdout=far,
        stderr=far,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGHUP, signal.SIG_IGN),
    ) as child:
        os.close(far)
        drawn = b""
        while b"ctxdu" not in drawn:
            drawn += os.read(near, 65536)
        os.close(near)
        try:
            assert child.wait(30) == 129
        finally:
            child.kill()
