"""The door to every agent's transcripts: read once for a command, or followed for a screen."""

import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

from ctxdu.sessions.catalog import Catalog
from ctxdu.sessions.rows import Ranking, Sessions

if TYPE_CHECKING:  # The table of sessions starts sooner without it.
    from ctxdu.sessions.breakdown import Breakdown

# All chosen, so that changes show at once and an idle table costs under 1% of a core.
_POLL_SECONDS = 0.5
_POLLED_WITHIN = 3600  # Only transcripts that were active so lately are looked at on every poll.
_SEARCH_SHARE = 0.005  # Of a core, for looking at all the others and for new ones.
_SEARCH_SECONDS = (1.0, 30.0)  # The shortest and the longest wait between two searches.
_PROGRESS_SECONDS = 0.25


def read_sessions(
    since: float | None, *, client: str | None = None, words: str = "", with_ranking: bool = False
) -> tuple[Sessions, Ranking | None]:
    """`since` is in seconds, or None for all. `words` keeps only the rows that match them."""
    catalog = Catalog(since, client, detail="both" if with_ranking else "verdicts")
    _fill(catalog)
    sessions = catalog.sessions(words)
    if not with_ranking:
        return sessions, None
    from ctxdu.sessions.breakdown import ranking_of

    return sessions, ranking_of(list(catalog.conversations(sessions.rows)), since, time.time())


def read_spend(since: float | None, *, client: str | None = None, words: str = "") -> "Breakdown":
    """Where the last `since` seconds' money went. A second run reads only the logs that changed."""
    from ctxdu.sessions.breakdown import breakdown_of

    catalog = Catalog(since and 2 * since, client, detail="causes")
    _fill(catalog)
    conversations = list(catalog.conversations(catalog.sessions(words).rows))
    breakdown = breakdown_of(conversations, since, time.time())
    quota = tuple(window for window in breakdown.quota if client in (None, window.client))
    return replace(breakdown, quota=quota)


def _fill(catalog: Catalog) -> None:
    catalog.discover()
    catalog.read_all()
    catalog.forget_deleted()


class LiveSessions:
    """Publishes the table from a thread of its own: the newest rows at once, then each change.

    `since` is in seconds, or None for all. `on_crash` is given an error that ended the thread.
    """

    def __init__(
        self,
        since: float | None,
        publish: Callable[[Sessions], None],
        *,
        client: str | None = None,
        on_crash: Callable[[Exception], None] | None = None,
    ) -> None:
        self._catalog = Catalog(since, client)
        self._publish = publish
        self._on_crash = on_crash
        self._published: Sessions | None = None
        self._next_search = 0.0
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="ctxdu-sessions", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._closed.set()

    def _run(self) -> None:
        try:
            self._refresh()
            self._catalog.forget_deleted()
            while not self._closed.wait(_POLL_SECONDS):
                self._refresh()
        except Exception as error:
            if self._on_crash is None:
                raise
            self._on_crash(error)

    def _refresh(self) -> None:
        if time.monotonic() < self._next_search:
            if self._read(self._catalog.read_changes(within=_POLLED_WITHIN)):
                self._publish_changes()
            return
        started = time.thread_time()
        self._catalog.discover()
        effort = time.thread_time() - started
        has_read = self._read(self._catalog.read_changes())
        self._publish_changes()  # Also when nothing was read: time alone makes a row idle.
        if not has_read:
            effort = time.thread_time() - started
        shortest, longest = _SEARCH_SECONDS
        self._next_search = time.monotonic() + min(max(shortest, effort / _SEARCH_SHARE), longest)

    def _read(self, steps: Iterator[None]) -> bool:
        """Whether there was anything to read. A long read is published as it goes."""
        due = time.monotonic() + _PROGRESS_SECONDS if self._published else 0
        has_read = False
        for _ in steps:
            has_read = True
            if self._closed.is_set():
                break
            if time.monotonic() >= due:
                self._publish_changes()
                due = time.monotonic() + _PROGRESS_SECONDS
        return has_read

    def _publish_changes(self) -> None:
        sessions = self._catalog.sessions()
        if sessions != self._published and not self._closed.is_set():
            self._published = sessions
            self._publish(sessions)
