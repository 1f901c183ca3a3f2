"""Times commands, and programs on a real pseudo-terminal."""

import contextlib
import fcntl
import os
import pty
import select
import shutil
import struct
import subprocess
import sys
import termios
import time
from pathlib import Path
from statistics import median

RUNS = 5
CTXDU = [Path(sys.executable).with_name("ctxdu")]


def clear_cache():
    shutil.rmtree(Path.home() / ".cache" / "ctxdu", ignore_errors=True)


def run_once(command, given=b""):
    """Seconds and peak megabytes."""
    start = time.perf_counter()
    # A child starts as a copy of this process, whose memory would hide its own; `time` is small.
    timed = ["/usr/bin/time", "-f", "%M", *map(str, command)]
    done = subprocess.run(
        timed, input=given, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, check=False
    )
    if done.returncode > 1:
        raise SystemExit(f"{command} failed: {done.stderr.decode()}")
    return time.perf_counter() - start, int(done.stderr.split()[-1]) / 1024


def side_by_side(*commands, before=lambda: None, given=b"", runs=RUNS):
    """The median seconds and megabytes of each, taking turns so that noise hits them alike."""
    rounds = []
    for _ in range(runs):
        before()
        rounds.append([run_once(command, given) for command in commands])
    return [tuple(map(median, zip(*results, strict=True))) for results in zip(*rounds, strict=True)]


class Terminal(contextlib.AbstractContextManager):
    def __init__(self, command, cwd=None):
        self._near, far = pty.openpty()
        fcntl.ioctl(far, termios.TIOCSWINSZ, struct.pack("HHHH", 40, 120, 0, 0))
        self._started = time.perf_counter()
        self._process = subprocess.Popen(
            list(map(str, command)), stdin=far, stdout=far, stderr=far, cwd=cwd
        )
        os.close(far)

    def __exit__(self, *_):
        self._process.kill()
        self._process.wait()
        os.close(self._near)

    def seconds_until(self, text, action=None):
        """From the action, or else from the start of the program."""
        start, seen = time.perf_counter() if action else self._started, b""
        if action:
            action()
        while text.encode() not in seen:
            left = start + 60 - time.perf_counter()  # A live screen never falls silent.
            if left < 0 or not select.select([self._near], [], [], left)[0]:
                raise SystemExit(f"{text!r} never appeared")
            seen += os.read(self._near, 1 << 16)
        return time.perf_counter() - start

    def press(self, keys):
        os.write(self._near, keys.encode())

    def settle(self, seconds=1.0):
        while select.select([self._near], [], [], seconds)[0]:
            os.read(self._near, 1 << 16)

    def share_of_a_core(self, seconds):
        def used():
            fields = Path(f"/proc/{self._process.pid}/stat").read_text().rpartition(")")[2].split()
            return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

        before = used()
        time.sleep(seconds)
        return (used() - before) / seconds
