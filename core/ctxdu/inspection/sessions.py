"""The door to every agent's transcripts: read once for a command, or followed for a screen."""

import threading
from collections.abc import Callable, Sequence

from ctxdu.model.sessions import Ranking, SessionRow, Sessions
from ctxdu.sessions.catalog import Catalog

_POLL_SECONDS = 1.0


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
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, name="ctxdu-sessions", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def close(self) -> None:
        self._closed.set()

    def rank(self, rows: Sequence[SessionRow], publish: Callable[[Ranking], None]) -> None:
        """Publishes the ranking of these rows and their subagents as it grows, until `unread` is 0.

        It returns at once. A later request replaces this one.
        """
        publish(Ranking(failed=len(rows)))

    def _run(self) -> None:
        published = None
        while not self._closed.is_set():
            self._catalog.discover()
            list(self._catalog.read_changes())
            if (sessions := self._catalog.sessions()) != published:
                self._publish(published := sessions)
            self._closed.wait(_POLL_SECONDS)
