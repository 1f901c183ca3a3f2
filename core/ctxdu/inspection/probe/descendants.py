"""Ends every process that this one started, however far down."""

import contextlib
import ctypes
import os
import signal
import sys

import psutil

_PR_SET_CHILD_SUBREAPER = 36  # From linux/prctl.h.
_GRACE_SECONDS = 0.5  # Chosen: time to pass a signal on, as `docker run` does.
_MOST_ROUNDS = 10  # Chosen: a process may start another while it is being ended.


class Descendants:
    def __init__(self) -> None:
        self._seen: set[psutil.Process] = set()
        self._groups: set[int] = set()
        if sys.platform == "linux":
            # A process whose parent has gone then becomes this one's child, and can be found.
            ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)

    def note_server(self) -> None:
        """The SDK makes the server the leader of a process group, which may outlive it."""
        self._groups = {child.pid for child in psutil.Process().children()}

    def living(self) -> list[psutil.Process]:
        """They are remembered, because on other systems an orphan cannot be found again."""
        self._seen.update(psutil.Process().children(recursive=True))
        return [process for process in self._seen if _is_alive(process)]

    def end(self) -> None:
        for attempt in range(_MOST_ROUNDS):
            living = self.living()
            if not living:
                break
            for process in living:
                with contextlib.suppress(psutil.Error):
                    if attempt == 0:
                        process.terminate()
                    else:
                        process.kill()
            psutil.wait_procs(living, timeout=_GRACE_SECONDS)
        if sys.platform not in ("linux", "win32"):
            for group in self._groups:
                with contextlib.suppress(OSError):
                    os.killpg(group, signal.SIGKILL)


def _is_alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.Error:
        return False
