"""Notices when a file behind a context changes, or a transcript begins beside the open one."""

import contextlib
import threading
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import watchfiles

from ctxdu.clients import client_named, client_names
from ctxdu.clients.discovery import Found, found_file
from ctxdu.inspection import Inspection
from ctxdu.io import files
from ctxdu.io.files import is_reachable, working_folder
from ctxdu.model.context import Context
from ctxdu.model.errors import CtxduError

_SETTLE_MS = 25  # One save is several events, a few milliseconds apart.
_LONGEST_BURST_MS = 150  # A file that never stops growing is still shown.
_RECHECK_MS = 1000

# A system stamps files by a coarse clock, so two changes within one tick leave the same stamp.
_CLOCK_TICK_NS = 50_000_000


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


@dataclass(frozen=True)
class _Listing:
    """One client's transcripts, and what would have to change for there to be another."""

    found: Sequence[Found]
    stamps: Mapping[Path, files.Stamp]
    begun_ns: int

    @property
    def is_current(self) -> bool:
        return all(
            files.stamp(path) == stamp and not self._could_hide_a_change(stamp)
            for path, stamp in self.stamps.items()
        )

    def _could_hide_a_change(self, stamp: files.Stamp) -> bool:
        if stamp is None:
            return False
        _, _, modified_ns = stamp
        return self.begun_ns - _CLOCK_TICK_NS < modified_ns <= time.time_ns()


class Neighbours:
    """The transcripts of the folder that one source is about. Not for the screen's thread.

    A newcomer is an agent's first, or one after /clear. A client is asked again only when a place
    that it looked in has changed.
    """

    def __init__(self, inspection: Inspection, context: Context, *, was_named: bool) -> None:
        self._folders = _working_folders(inspection, context, was_named=was_named)
        self._open = inspection.source.path
        self._transcript = context.facts.transcript
        self._listings: dict[str, _Listing] = {}
        present = self._everything()
        if not was_named and context.facts.review:
            # The folder was opened for want of a transcript, so any that would do began since.
            wanted = inspection.options.client
            present = [found for found in present if wanted not in (None, found.client)]
        self._known = set(map(_identity, present))

    def newcomer(self) -> Found | None:
        """The latest of those that were not there at first."""
        new = (found for found in self._everything() if _identity(found) not in self._known)
        return max(new, key=lambda found: found.modified, default=None)

    def _everything(self) -> list[Found]:
        for client in client_names():
            if client not in self._listings or not self._listings[client].is_current:
                self._listings[client] = _list(client, self._folders)
        found = [one for listing in self._listings.values() for one in listing.found]
        here = self._open.absolute() if self._open and is_reachable(self._open) else None
        if not any(Path(one.link.path) == here for one in found):
            found += self._siblings()
        return [one for one in found if not one.is_subagent]

    def _siblings(self) -> list[Found]:
        """For a transcript that is kept where its client would not look."""
        if self._open is None or self._transcript is None:
            return []
        paths = []
        with contextlib.suppress(CtxduError):
            paths = files.children(self._open.parent)
        alike = (path for path in paths if path.suffix == self._open.suffix)
        return [found for path in alike for found in found_file(path, self._transcript.client)]


def _identity(found: Found) -> tuple[str, str | None]:
    return found.link.path, found.link.session


def _working_folders(inspection: Inspection, context: Context, *, was_named: bool) -> list[Path]:
    path = inspection.source.path
    here = None if was_named else working_folder()
    folders = files.up_to_repository(here.resolve()) if here else []
    if context.facts.transcript and context.facts.folder:
        folders.append(Path(context.facts.folder).resolve())
    if context.facts.review and path and is_reachable(path):
        folders.append(path.resolve())
    return list(dict.fromkeys(folders))


def _list(client: str, folders: Sequence[Path]) -> _Listing:
    found: list[Found] = []
    begun_ns = time.time_ns()
    with files.recording() as stamps, contextlib.suppress(CtxduError):
        for folder in folders:
            found += client_named(client).transcripts(folder)
    watched = {path: stamp for path, stamp in stamps.items() if not _is_begun_log(path, stamp)}
    return _Listing(found=found, stamps=watched, begun_ns=begun_ns)


def _is_begun_log(path: Path, stamp: files.Stamp) -> bool:
    """A log grows all the time, but never into a second transcript."""
    if stamp is None or ".jsonl" not in path.suffixes:
        return False
    _, size, _ = stamp
    return size > 0
