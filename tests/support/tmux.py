"""A real terminal: a tmux server on a socket of its own."""

import os
import shlex
import signal
import subprocess
import sys
import time

CTXDU = shlex.join([sys.executable, "-m", "ctxdu_tui"])


def heed_signals():
    """For `preexec_fn`. Under `nohup` or `&` these are ignored, and a child would inherit that."""
    for number in (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT):
        signal.signal(number, signal.SIG_DFL)


def eventually(check, seconds=30):
    """The first true result of `check`. The time is a give-up point, not a measurement."""
    deadline = time.monotonic() + seconds
    while not (result := check()) and time.monotonic() < deadline:
        time.sleep(0.05)
    return result


class Tmux:
    def __init__(self, socket):
        self._base = ["tmux", "-u", "-S", str(socket), "-f", "/dev/null"]

    def call(self, *arguments):
        # Not the inherited environment: readline puts LINES and COLUMNS there, unseen by os.environ,
        # and the app would draw at that size whatever the terminal's.
        done = subprocess.run(
            [*self._base, *arguments],
            capture_output=True,
            check=False,
            preexec_fn=heed_signals,
            env=os.environ,
        )
        return done.stdout.decode()

    def start(self, command, size=(100, 30)):
        shell = f"{command}; echo exit=$?; sleep 600"
        self.call("new-session", "-d", "-x", str(size[0]), "-y", str(size[1]), shell)

    def press(self, *keys):
        self.call("send-keys", *keys)

    def screen(self):
        return self.call("capture-pane", "-p")

    def buffer(self):
        return self.call("show-buffer")

    def wait_for(self, text):
        assert eventually(lambda: text in self.screen()), f"no {text!r} in:\n{self.screen()}"

    def wait_until_gone(self, text):
        assert eventually(lambda: text not in self.screen()), f"{text!r} in:\n{self.screen()}"
