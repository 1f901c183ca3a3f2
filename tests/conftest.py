import gc
import json
import os
import sys
import tarfile
from dataclasses import dataclass

import pytest
from hypothesis import HealthCheck, settings

from ctxdu_tui.__main__ import run
from support import CORPUS

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=HealthCheck
)
settings.load_profile("seeded")

# These need tmux, pseudo-terminals, signals or a POSIX shell, and cannot even be imported elsewhere.
collect_ignore = ["terminal", "cli/test_probe.py"] if sys.platform == "win32" else []
# These run real clients, and so only in the box that `make conformance` makes.
collect_ignore += [] if os.environ.get("CTXDU_IN_BOX") else ["conformance"]

OUTSIDE = (
    "CLAUDE",
    "CODEX",
    "GEMINI",
    "OPENCODE",
    "PI_",
    "XDG_",
    "SSH_",
    "TMUX",
    "DISPLAY",
    "WAYLAND",
)
OUTSIDE += (
    "COLUMNS",
    "LINES",
    "GIT_",
    "DISABLE_",
    "SLASH_",
    "TICKETS_",
    "NO_COLOR",
    "COLORFGBG",
    "TEXTUAL_THEME",
    "VISUAL",
    "EDITOR",
)


def pytest_collection_finish():
    """All that the tests import lasts for the whole run, so the collector need not search it."""
    gc.freeze()
    gc.set_threshold(100_000, 20, 100)


@pytest.fixture(autouse=True)
def home(tmp_path_factory, tmp_path, monkeypatch):
    """Every test runs in an empty folder, far from the real home, clipboard and agent files."""
    for name in list(os.environ):
        if name.startswith(OUTSIDE):
            monkeypatch.delenv(name)
    scratch = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HOME", str(scratch))
    monkeypatch.setenv("USERPROFILE", str(scratch))
    monkeypatch.setenv("WIN_PD_OVERRIDE_LOCAL_APPDATA", str(scratch / "AppData"))
    monkeypatch.setenv("CTXDU_SYSTEM_ROOT", str(scratch / "system"))
    # As if over SSH, so that not even macOS offers its clipboard.
    monkeypatch.setenv("SSH_CONNECTION", "test")
    monkeypatch.chdir(tmp_path)
    return scratch


@dataclass
class Outcome:
    status: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


@pytest.fixture
def ctxdu(capsys):
    def call(*arguments):
        status = run([str(argument) for argument in arguments])
        return Outcome(status, *capsys.readouterr())

    return call


@pytest.fixture(scope="session")
def projects(tmp_path_factory):
    if not CORPUS.is_dir():
        pytest.skip("the corpus of real files is not beside this checkout")
    folder = tmp_path_factory.mktemp("corpus")
    with tarfile.open(CORPUS / "projects.tar.gz") as archive:
        archive.extractall(folder, filter="tar")
    return folder / "projects"
