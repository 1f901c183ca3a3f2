"""What was read of each transcript, kept in the cache and updated by reading only what is new."""

import contextlib
import io
import os
import time
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import msgspec

from ctxdu.clients import client_named
from ctxdu.clients.discovery import Found, last_time_in
from ctxdu.clients.events import Call, Compaction, Thread, UnsupportedError
from ctxdu.clients.protocol import Outline, UsageScan
from ctxdu.compaction.situation import situation_of
from ctxdu.io import files
from ctxdu.io.cache import Cache
from ctxdu.io.log_lines import lines_of, opened_log, record_in
from ctxdu.model.errors import CtxduError, InputError
from ctxdu.model.facts import Link
from ctxdu.model.options import Options
from ctxdu.sessions.causes import Attribution
from ctxdu.sessions.digest import Digest, digest_of, failed_row, needs_its_texts, row_of
from ctxdu.sessions.prices import library_stamp
from ctxdu.sessions.rows import SessionRow
from ctxdu.sources.transcript.follower import Follower, fingerprint_of, follower_of

_SMALLEST_LOG_TO_RESUME = 1_000_000  # Chosen: a smaller one is scanned again in 10 ms.
_SETTLED_SECONDS = 3600  # Chosen: longer than a turn goes on without its conversation being dated.
_MOST_FOLLOWERS = 30  # Chosen: more agents than one person runs, and little memory.

Version = list[int | float]
"""Differs whenever what a transcript holds may."""


class ScanBookmark(msgspec.Struct, frozen=True):
    size: int
    fingerprint: int
    progress: msgspec.Raw


class Digested(msgspec.Struct, frozen=True, kw_only=True):
    version: Version
    digests: list[Digest] = []
    """Its own conversation first, then any subagents that are logged inside it."""
    bookmark: ScanBookmark | None = None
    error: str | None = None


class _Attributed(msgspec.Struct, frozen=True):
    version: Version
    attributions: list[Attribution]


def key_of(link: Link) -> str:
    return f"{link.path}#{link.session or ''}"


@cache
def edition() -> str:
    """Changes with the prices and with the installed code, so that all is then read again."""
    package = Path(__file__).parents[1]
    stats = [
        os.stat(f"{folder}/{name}")  # noqa: PTH116 - five times as quick
        for part in ("clients", "compaction", "sessions", "sources/transcript")
        for folder, _, names in os.walk(package / part)
        for name in names
        if name.endswith(".py")
    ]
    # Some installers give every file the same time.
    stamps = [(stat.st_mtime_ns, stat.st_size) for stat in stats]
    return repr((sorted(stamps), library_stamp()))


def version_of(found: Found) -> Version:
    path = Path(found.link.path)
    if not _is_in_a_store(found):
        return list(files.stamp(path) or ())
    # A store changes with any of its conversations, so its stamp counts only for recent ones.
    if time.time() - found.modified > _SETTLED_SECONDS:
        return [found.modified]
    journal = path.with_name(f"{path.name}-wal")
    return [found.modified, *(files.stamp(path) or ()), *(files.stamp(journal) or ())]


def _is_in_a_store(found: Found) -> bool:
    return client_named(found.client).container_at(found.link) == "store"


class Index:
    def __init__(self) -> None:
        self._digested = Cache("sessions", Digested, edition=edition())
        self._attributed = Cache("ranking", _Attributed, edition=edition())
        self.misses = 0
        self._followers: dict[str, Follower] = {}
        self._growing: set[str] = set()
        self._last_read: dict[str, Follower] = {}

    def read(self, found: Found, version: Version, earlier: Digested | None) -> Digested:
        """Never fails: trouble is reported in `error`, and is not stored."""
        if earlier:
            self._growing.add(key_of(found.link))
        earlier = earlier or self._digested.get(key_of(found.link))
        if earlier and earlier.version == version and not earlier.error:
            return earlier
        self.misses += 1
        try:
            if scan := client_named(found.client).usage_scan(Path(found.link.path)):
                reading = _scanned(found, version, scan, earlier.bookmark if earlier else None)
            else:
                outline = self._outline(found)
                reading = Digested(version=version, digests=[digest_of(outline, found.modified)])
        except (CtxduError, UnsupportedError) as error:
            return Digested(version=version, error=getattr(error, "cause", str(error)))
        except Exception as error:  # noqa: BLE001 - one odd file must not hide all the others
            return Digested(version=version, error=f"ctxdu failed on it ({type(error).__name__})")
        self._digested.put(key_of(found.link), reading)
        return reading

    def attributions(self, found: Found, reading: Digested) -> list[Attribution] | None:
        """One for each digest. None if the transcript cannot be read."""
        if reading.error:
            return None
        kept = self._attributed.get(key_of(found.link))
        if kept and kept.version == reading.version:
            return kept.attributions
        self.misses += 1
        # Slow to import, and a run that finds everything in the index does not need it.
        from ctxdu.sessions.attribution import attribution_of

        try:
            attributions = [*map(attribution_of, self._threads(found, reading.digests))]
        except Exception:  # noqa: BLE001 - one odd file is counted as failed, and hides no other
            return None
        self._attributed.put(key_of(found.link), _Attributed(reading.version, attributions))
        return attributions

    def _threads(self, found: Found, digests: list[Digest]) -> list[Thread]:
        """A log is parsed once, however many subagents it holds."""
        if len(digests) == 1:
            return [self._follower(found).thread(history=True)]
        path, client = Path(found.link.path), client_named(found.client)
        readers = [client.reader(path, digest.subagent) for digest in digests]
        with opened_log(path) as stream:
            for record in filter(None, map(record_in, lines_of(stream, path))):
                for reader in readers:
                    reader.feed(record)
        return [reader.thread() for reader in readers]

    def keep_only(self, links: list[Link]) -> None:
        self._digested.keep_only(map(key_of, links))
        self._attributed.keep_only(map(key_of, links))

    def rows(self, found: Found, reading: Digested) -> tuple[Digested, list[SessionRow]]:
        """The reading gains the texts' figures wherever a verdict turns on them."""
        rows = rows_of(found, reading)
        digests = [
            self._with_texts(found, digest) if needs_its_texts(digest, row) else digest
            for digest, row in zip(reading.digests, rows, strict=False)
        ]
        if digests == reading.digests:
            return reading, rows
        reading = msgspec.structs.replace(reading, digests=digests)
        self._digested.put(key_of(found.link), reading)
        return reading, rows_of(found, reading)

    def _with_texts(self, found: Found, digest: Digest) -> Digest:
        """Read as the status line reads it, so that the two cannot differ."""
        from ctxdu.sources.transcript.live import LiveTranscript

        link = found.link._replace(session=digest.subagent or found.link.session)
        follower = self._follower(replace(found, link=link))
        transcript = LiveTranscript(link.path, follower.format, link.session)
        transcript.follower = follower
        situation = None
        # The log may have gone since it was scanned, and the next scan will say so.
        with contextlib.suppress(CtxduError):
            situation = situation_of(transcript.read(Options(rough=True)))
        situation = situation or digest.situation
        return msgspec.structs.replace(digest, situation=situation, has_read_texts=True)

    def _follower(self, found: Found) -> Follower:
        """Those of growing logs are kept, so that they read only the rest, and so is the last."""
        place = key_of(found.link)
        follower = self._followers.pop(place, self._last_read.get(place)) or follower_of(found)
        self._last_read = {place: follower}
        if place in self._growing:
            self._followers[place] = follower
        if len(self._followers) > _MOST_FOLLOWERS:
            del self._followers[next(iter(self._followers))]
        return follower

    def _outline(self, found: Found) -> Outline:
        """By the ordinary reader."""
        thread = self._follower(found).thread(history=True)
        if not (thread.events or thread.session):
            title = client_named(found.client).title
            raise InputError(found.link.path, f"it holds no record of a {title} transcript")
        marks = [event for event in thread.events if isinstance(event, Call | Compaction)]
        # A store dates each conversation itself, so `found.modified` is already its own time.
        last_time = None if _is_in_a_store(found) else last_time_in(Path(found.link.path))
        return Outline(thread, marks, last_time=last_time)


def _scanned(
    found: Found, version: Version, scan: UsageScan, bookmark: ScanBookmark | None
) -> Digested:
    with opened_log(Path(found.link.path)) as stream:
        has_only_grown = bookmark and bookmark.fingerprint == fingerprint_of(stream, bookmark.size)
        size = stream.seek(0, io.SEEK_END)
        fingerprint = fingerprint_of(stream, size)
        progress = None
        if bookmark and has_only_grown and size > bookmark.size:
            progress = bytes(bookmark.progress)
        scanned = scan(stream, progress)
    return Digested(
        version=version,
        digests=[digest_of(outline, found.modified) for outline in scanned.outlines],
        bookmark=_bookmark(size, fingerprint, scanned.progress),
    )


def _bookmark(size: int, fingerprint: int, progress: Callable[[], object]) -> ScanBookmark | None:
    if size < _SMALLEST_LOG_TO_RESUME:
        return None
    try:
        return ScanBookmark(size, fingerprint, msgspec.Raw(msgspec.json.encode(progress())))
    except UnicodeError:  # An id with a lone surrogate.
        return None


def rows_of(found: Found, reading: Digested) -> list[SessionRow]:
    """The file's own conversation, then any subagents inside it. `as_of` completes each."""
    if reading.error:
        return [failed_row(found, reading.error)]
    return [row_of(found, digest) for digest in reading.digests]
