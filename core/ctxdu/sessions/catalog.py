"""The transcripts of a period, and what has been read of each."""

import time
from collections.abc import Iterator

from ctxdu.model.sessions import SessionRow, Sessions
from ctxdu.sources.transcript.discovery import Found, glance, transcripts_of


class Catalog:
    def __init__(self, since: float | None, client: str | None = None) -> None:
        self._since = since
        self._client = client
        self._rows: dict[Found, SessionRow] = {}
        self._found: list[Found] = []

    def discover(self) -> None:
        oldest = 0 if self._since is None else time.time() - self._since
        self._found = [one for one in transcripts_of(None, self._client) if one.modified >= oldest]

    def read_changes(self) -> Iterator[None]:
        """Pauses after each transcript, the newest first."""
        for found in self._found:
            if found not in self._rows:
                self._rows[found] = SessionRow(
                    link=found.link,
                    client=found.client,
                    last_active=found.modified,
                    title=glance(found).title,
                )
                yield

    def sessions(self) -> Sessions:
        rows = tuple(self._rows[found] for found in self._found if found in self._rows)
        return Sessions(rows=rows, unread=len(self._found) - len(rows))
