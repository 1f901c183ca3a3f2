"""The transcripts of a period: finding them, reading them, and the table that they make."""

import gc
import os
import signal
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Literal, NamedTuple, cast

from ctxdu.clients import all_clients, client_named
from ctxdu.clients.discovery import Found
from ctxdu.clients.events import UnsupportedError
from ctxdu.io import files
from ctxdu.io.cache import Answers, reusing
from ctxdu.model.errors import InputError
from ctxdu.model.facts import Link
from ctxdu.sessions.causes import Attribution, Conversation
from ctxdu.sessions.digest import counted_once, failed_row
from ctxdu.sessions.index import Digested, Index, rows_of, version_of
from ctxdu.sessions.rows import RowKey, SessionRow, Sessions, as_of, matches, nested, start_of

# Chosen: with less to read, the work is over before a new process has started.
_READ_BEFORE_DECIDING = 5
_FEWEST_LEFT = 60

Detail = Literal["verdicts", "causes", "both"]
"""What the texts are read for. With causes alone, a row's verdict may be wrong."""


class _ReadTranscript(NamedTuple):
    found: Found
    reading: Digested
    rows: list[SessionRow]
    attributions: list[Attribution] | None


class Catalog:
    """`discover` finds the transcripts, `read_changes` reads them, and `sessions` is the table."""

    def __init__(
        self, since: float | None, client: str | None = None, *, detail: Detail = "verdicts"
    ) -> None:
        self._detail = detail
        self._since = since
        self._clients = [client_named(client)] if client else list(all_clients())
        self._client = client
        self._index = Index()
        self._settings: Answers = {}
        self._recent: dict[RowKey, Found] = {}
        self._older_subagents: dict[RowKey, Found] = {}
        self._everything: list[Link] = []
        self._listed: dict[RowKey, _ReadTranscript] = {}
        self._parents: dict[RowKey, str] = {}
        self._unlistable: list[SessionRow] = []

    def discover(self) -> None:
        everything: list[Found] = []
        self._unlistable = []
        self._settings.clear()
        for client in self._clients:
            problems: list[InputError] = []
            try:
                everything += client.every_transcript(problems)
            except InputError as problem:
                problems.append(problem)
            except UnsupportedError as problem:
                problems.append(InputError(client.title, str(problem)))
            self._unlistable += [_row_for(problem, client.name) for problem in problems]
        everything.sort(key=lambda found: -found.modified)
        oldest = start_of(self._since, time.time())
        self._everything = [found.link for found in everything]
        self._recent = {_key(one): one for one in everything if one.modified >= oldest}
        self._older_subagents = {
            _key(one): one for one in everything if one.modified < oldest and one.is_subagent
        }
        present = self._recent.keys() | self._older_subagents.keys()
        self._listed = {key: one for key, one in self._listed.items() if key in present}

    def forget_deleted(self) -> None:
        """So that no title outlives its transcript."""
        if self._client is None and not self._unlistable:
            self._index.keep_only(self._everything)

    def read_changes(self, within: float | None = None) -> Iterator[None]:
        """Pauses after each that it reads, the newest first.

        `within` has it look only at those that were active in the last so many seconds.
        """
        now = time.time()
        for found in self._recent.values():
            if within is not None and now - found.modified > within:
                return
            if self._update(found):
                yield
        # A subagent's spend belongs with its parent's, however long ago it ended.
        if self._older_subagents and within is None:
            keys_by_name = self._keys_by_name()
            parents_by_child = self._parents_by_child()
            for key, found in self._older_subagents.items():
                if self._parent_key(found, keys_by_name, parents_by_child) is None:
                    self._listed.pop(key, None)
                elif self._update(found):
                    yield

    def read_all(self) -> None:
        """When much is new, a second process fills the index from the other end meanwhile."""
        steps = self.read_changes()
        has_a_spare_core = (os.cpu_count() or 1) > 1
        for _ in steps:
            is_cold = self._index.misses >= _READ_BEFORE_DECIDING
            if has_a_spare_core and is_cold and self.unread >= _FEWEST_LEFT:
                with _second_process(self._since, self._client, self._detail):
                    for _ in steps:
                        pass

    def index_oldest_first(self) -> None:
        for found in reversed(self._recent.values()):
            self._update(found)

    @property
    def unread(self) -> int:
        return len(self._recent.keys() - self._listed.keys())

    def sessions(self, words: str = "") -> Sessions:
        """With `words`, only the rows that match them, and the spend of only those."""
        now = time.time()
        every_row = [as_of(row, now) for one in self._listed.values() for row in one.rows]
        rows = nested([*every_row, *self._unlistable], self._parent_keys())
        if words:
            rows = tuple(row for row in rows if matches(row, words))
        digests = [digest for one in self._behind(rows) for digest in one.reading.digests]
        return Sessions(
            rows=rows,
            spend=counted_once([digest.charges for digest in digests], start_of(self._since, now)),
            unread=self.unread,
        )

    def conversations(self, rows: Sequence[SessionRow]) -> Iterator[Conversation | None]:
        """Of these rows and their subagents, the oldest first, if its detail has causes.

        None stands for a transcript that cannot be read.
        """
        shown = {member.key: (member, row) for row in rows for member in row.family()}
        yield from (None for row in rows if row in self._unlistable)
        by_age = sorted(self._behind(rows), key=lambda one: (one.found.modified, _key(one.found)))
        for one in by_age:
            if one.attributions is None:
                yield None
            for row, attribution in zip(one.rows, one.attributions or (), strict=False):
                yield Conversation(*shown[row.key], attribution)

    def _behind(self, rows: Sequence[SessionRow]) -> list[_ReadTranscript]:
        keys = (member.key for row in rows for member in row.family())
        return [self._listed[key] for key in keys if key in self._listed]

    def _update(self, found: Found) -> bool:
        earlier = self._listed.get(_key(found))
        version = version_of(found)
        if earlier and earlier.reading.version == version:
            return False
        if earlier and not found.link.session and (modified := _modified(found.link.path)):
            found = replace(found, modified=modified)  # It has grown since it was found.
        reading = self._index.read(found, version, earlier.reading if earlier else None)
        causes = self._index.attributions(found, reading) if self._detail != "verdicts" else None
        with reusing(self._settings):
            if self._detail != "causes":
                reading, rows = self._index.rows(found, reading)
            else:
                rows = rows_of(found, reading)
        self._listed[_key(found)] = _ReadTranscript(found, reading, rows, causes)
        return True

    def _parent_keys(self) -> dict[RowKey, RowKey]:
        keys_by_name = self._keys_by_name()
        parents_by_child = self._parents_by_child()
        parents = {}
        for key, one in self._listed.items():
            parents.update({inline.key: key for inline in one.rows[1:]})
            if parent := self._parent_key(one.found, keys_by_name, parents_by_child):
                parents[key] = parent
        return parents

    def _parent_key(
        self, found: Found, keys_by_name: dict[str, RowKey], parents_by_child: dict[RowKey, RowKey]
    ) -> RowKey | None:
        if not found.is_subagent:
            return None
        key = _key(found)
        if not self._parents.get(key):
            self._parents[key] = client_named(found.client).parent_of(found)
        return parents_by_child.get(key) or keys_by_name.get(self._parents[key])

    def _keys_by_name(self) -> dict[str, RowKey]:
        """By path and by id. A subagent's records may bear its parent's id, so parents win."""
        keys = {}
        for key in sorted(self._listed, key=lambda k: (not self._listed[k].found.is_subagent, k)):
            found, reading, *_ = self._listed[key]
            keys[found.link.path] = key
            if reading.digests and (session := reading.digests[0].session):
                keys[session] = key
        return keys

    def _parents_by_child(self) -> dict[RowKey, RowKey]:
        return {
            (one.found.link.path, child): key
            for key, one in self._listed.items()
            for digest in one.reading.digests
            for child in digest.children
        }


def _key(found: Found) -> RowKey:
    return found.link.path, found.link.session or ""


def _row_for(problem: InputError, client: str) -> SessionRow:
    """For a folder or a store that cannot be listed."""
    found = Found(Link(problem.source), client, _modified(problem.source))
    return failed_row(found, problem.cause)


def _modified(path: str) -> float:
    """In seconds since the epoch. 0 if it is not there."""
    _, _, nanoseconds = files.stamp(Path(path)) or (0, 0, 0)
    return nanoseconds / 1e9


@contextmanager
def _second_process(since: float | None, client: str | None, detail: Detail) -> Iterator[None]:
    """It shares only the index, so one that fails or never starts costs nothing but time."""
    import subprocess  # A second run has no need of it.

    arguments = ["" if since is None else str(since), client or "", detail]
    # With -P, a ctxdu folder in the project that is being inspected cannot be imported instead.
    command = [sys.executable, "-P", "-m", __name__, *arguments]
    nowhere = subprocess.DEVNULL
    process = None
    with suppress(OSError):
        process = subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere)
    try:
        yield
    finally:
        if process:
            process.terminate()
            process.wait()


def _run_as_second_process(since: str, client: str, detail: str) -> None:
    gc.set_threshold(100_000, 20, 100)  # As in the first: there are many objects and few cycles.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # So that no half-written file is left.
    catalog = Catalog(
        float(since) if since else None, client or None, detail=cast("Detail", detail)
    )
    catalog.discover()
    catalog.index_oldest_first()


if __name__ == "__main__":
    _run_as_second_process(*sys.argv[1:])
