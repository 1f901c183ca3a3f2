"""Notices a transcript that begins while ctxdu is open: an agent's first, or one after /clear."""

import contextlib
import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ctxdu.clients import client_named, client_names
from ctxdu.clients.found import Found, found_file
from ctxdu.inspection import Inspection
from ctxdu.io import files
from ctxdu.io.folders import is_reachable, working_folder
from ctxdu.model import Context
from ctxdu.model.errors import CtxduError

# A system stamps files by a coarse clock, so two changes within one tick leave the same stamp.
_CLOCK_TICK_NS = 50_000_000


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

    A client is asked again only when a place that it looked in has changed.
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
        found = [one for client in client_names() for one in self._listing(client).found]
        if not self._includes_the_open_one(found):
            found += self._siblings()
        return [one for one in found if not one.is_subagent]

    def _includes_the_open_one(self, found: Sequence[Found]) -> bool:
        here = self._open.absolute() if self._open and is_reachable(self._open) else None
        return any(Path(one.link.path) == here for one in found)

    def _siblings(self) -> list[Found]:
        """For a transcript that is kept where its client would not look."""
        if self._open is None or self._transcript is None:
            return []
        paths = []
        with contextlib.suppress(CtxduError):
            paths = files.children(self._open.parent)
        alike = (path for path in paths if path.suffix == self._open.suffix)
        return [found for path in alike for found in found_file(path, self._transcript.client)]

    def _listing(self, client: str) -> _Listing:
        listing = self._listings.get(client)
        if listing is None or not listing.is_current:
            listing = _list(client, self._folders)
            self._listings[client] = listing
        return listing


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
