"""Notices when any file behind a context changes."""

import threading
from collections.abc import Callable, Mapping
from pathlib import Path

import watchfiles

from ctxdu.io import files
from ctxdu.io.folders import is_reachable

_SETTLE_MS = 25  # One save is several events, a few milliseconds apart.
_LONGEST_BURST_MS = 150  # A file that never stops growing is still shown.
_RECHECK_MS = 1000


class Watcher:
    """Events only prompt a look at the stamps, so a missed event costs a second at most."""

    def __init__(self, on_change: Callable[[], None]) -> None:
        self._on_change = on_change
        self._stamps: Mapping[Path, files.Stamp] = {}
        self._reported: Mapping[Path, files.Stamp] = {}
        self._folders: frozenset[Path] = frozenset()
        self._interrupt = threading.Event()
        self._stopped = False
        self._thread = threading.Thread(target=self._run, name="ctxdu-watch", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def follow(self, stamps: Mapping[Path, files.Stamp]) -> None:
        """Watches these paths for any change from these stamps."""
        self._stamps = stamps
        # Editors save by renaming, which only a watch on the folder sees.
        near = {place for path in stamps for place in (path, path.parent)}
        near |= {
            path.resolve().parent for path, stamp in stamps.items() if stamp and is_reachable(path)
        }
        folders = frozenset(filter(files.is_folder, near))
        if folders != self._folders:
            self._folders = folders
            self._interrupt.set()

    def stop(self) -> None:
        self._stopped = True
        self._interrupt.set()
        self._thread.join(timeout=1)

    def _run(self) -> None:
        while True:
            self._interrupt.clear()
            if self._stopped:
                return
            self._check()
            try:
                self._watch()
            except (OSError, RuntimeError):
                # A folder vanished or the system is out of watches: the stamps still tell.
                self._interrupt.wait(_RECHECK_MS / 1000)

    def _watch(self) -> None:
        if not self._folders:
            self._interrupt.wait(_RECHECK_MS / 1000)
            return
        for _ in watchfiles.watch(
            *self._folders,
            watch_filter=None,
            debounce=_LONGEST_BURST_MS,
            step=_SETTLE_MS,
            stop_event=self._interrupt,
            rust_timeout=_RECHECK_MS,
            yield_on_timeout=True,
            recursive=False,
        ):
            self._check()

    def _check(self) -> None:
        stamps = self._stamps
        if stamps is self._reported:
            return
        if any(files.stamp(path) != stamp for path, stamp in stamps.items()):
            self._reported = stamps
            self._on_change()
