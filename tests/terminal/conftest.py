import os
import shutil
import subprocess
import tempfile

import pytest

from support.tmux import Tmux


@pytest.fixture
def tmux():
    if not shutil.which("tmux"):
        pytest.skip("tmux is not installed")
    # A socket's path must be short, so it cannot be under pytest's folder.
    with tempfile.TemporaryDirectory() as folder:
        server = Tmux(f"{folder}/socket")
        yield server
        server.call("kill-server")


@pytest.fixture
def desktop(monkeypatch):
    """An X display of the test's own."""
    if not (shutil.which("Xvfb") and shutil.which("xclip")):
        pytest.skip("Xvfb and xclip are not installed")
    reading, writing = os.pipe()
    command = ["Xvfb", "-displayfd", str(writing), "-nolisten", "tcp", "-noreset"]
    with subprocess.Popen(command, pass_fds=[writing], stderr=subprocess.DEVNULL) as server:
        os.close(writing)
        with os.fdopen(reading) as number:
            monkeypatch.setenv("DISPLAY", f":{number.readline().strip()}")
        yield
        server.terminate()
