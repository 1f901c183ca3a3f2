"""What the sessions screen shows: the latest rows and ranking, for a period, order and filter."""

from collections.abc import Callable
from functools import partial

from ctxdu.inspection.sessions import LiveSessions
from ctxdu.sessions.rows import (
    DEFAULT_SINCE,
    Ranking,
    SessionQuery,
    SessionRow,
    Sessions,
    in_order,
    matches,
    parse_since,
)


class SessionFeed:
    """`hand_over` runs a function on the screen's thread, where `on_change` is then called."""

    def __init__(
        self,
        query: SessionQuery,
        *,
        hand_over: Callable[[Callable[[], None]], object],
        on_change: Callable[[], None],
    ) -> None:
        self.since = query.since or DEFAULT_SINCE
        self.order = query.order
        self.filter = query.filter
        self.sessions: Sessions | None = None
        self.ranking: Ranking | None = None
        self._client = query.client
        self._may_widen = query.since is None
        self._hand_over = hand_over
        self._on_change = on_change
        self._live: LiveSessions | None = None
        self._ranked: frozenset[tuple[str, str]] | None = None

    @property
    def is_reading(self) -> bool:
        return self.sessions is None or self.sessions.unread > 0

    def rows(self) -> list[SessionRow]:
        rows = list(self.sessions.rows) if self.sessions else []
        if self.filter:
            rows = [row for row in rows if matches(row, self.filter)]
        return in_order(rows, self.order)

    def follow(self, since: str) -> None:
        self.close()
        self.since = since
        self.forget_ranking()

        def publish(sessions: Sessions) -> None:
            self._hand_over(partial(self._take_sessions, live, sessions))

        live = LiveSessions(parse_since(since), publish, client=self._client, on_crash=self._crash)
        self._live = live
        live.start()

    def close(self) -> None:
        if self._live:
            self._live.close()
        self._live = None

    def rank(self, rows: list[SessionRow]) -> None:
        """Ranking reads whole transcripts, so rows that have only grown are not ranked again."""
        keys = frozenset(row.key for row in rows)
        if self._live is None or self.is_reading or keys == self._ranked:
            return
        self._ranked = keys
        self.ranking = None

        def publish(ranking: Ranking) -> None:
            self._hand_over(partial(self._take_ranking, keys, ranking))

        self._live.rank(rows, publish)

    def forget_ranking(self) -> None:
        self._ranked = None

    def _take_sessions(self, source: LiveSessions, sessions: Sessions) -> None:
        if source is not self._live:
            return
        if self._may_widen and not (sessions.rows or sessions.unread):
            self._may_widen = False
            self.follow("all")
            return
        if sessions.rows:
            self._may_widen = False
        self.sessions = sessions
        self._on_change()

    def _take_ranking(self, keys: frozenset[tuple[str, str]], ranking: Ranking) -> None:
        if keys == self._ranked:
            self.ranking = ranking
            self._on_change()

    def _crash(self, error: Exception) -> None:
        def raise_it() -> None:
            raise error

        self._hand_over(raise_it)
