"""What the sessions and spend screens show, kept up to date for a period, order and filter."""

import threading
import time
from collections.abc import Callable
from functools import partial

from ctxdu.inspection.sessions import LiveSessions, read_spend
from ctxdu.model.spend import Spend
from ctxdu.sessions.breakdown import Breakdown
from ctxdu.sessions.rows import (
    DEFAULT_SINCE,
    SessionQuery,
    SessionRow,
    Sessions,
    in_order,
    matches,
    parse_since,
)
from ctxdu_tui.ui.keyboard import KeyedScreen, following

_PERIODS = ("1h", "24h", "7d", "30d", "all")
# Chosen. A breakdown reads each changed log whole, so a busy agent must not cause one at each call.
_REST_FOR_EACH_SECOND_OF_WORK = 50
_LONGEST_REST_SECONDS = 20


class SessionFeed:
    """The listeners are called on the screen's thread."""

    def __init__(
        self, query: SessionQuery, screen: KeyedScreen, on_change: Callable[[], None]
    ) -> None:
        self.since = query.since or DEFAULT_SINCE
        self.order = query.order
        self.filter = query.filter
        self.sessions: Sessions | None = None
        self.breakdown: Breakdown | None = None
        self.listeners = [on_change]
        self._client = query.client
        self._may_widen = query.since is None
        self._hand_over = screen.call_later
        self._crash = screen.crash_with
        self._live: LiveSessions | None = None
        self._scope = self.since, self.filter
        self._spend_broken_down: Spend | None = None
        self._rests_until = 0.0
        self._is_breaking_down = False

    @property
    def is_reading(self) -> bool:
        return self.sessions is None or self.sessions.unread > 0

    @property
    def unread(self) -> int:
        return self.sessions.unread if self.sessions else 0

    @property
    def period(self) -> str:
        return "all time" if self.since == "all" else f"last {self.since}"

    @property
    def filter_note(self) -> str:
        return f"filter: {self.filter}" if self.filter else ""

    def next_period(self) -> None:
        self._may_widen = False
        self.follow(following(self.since, _PERIODS))
        self._announce()

    def rows(self) -> list[SessionRow]:
        rows = list(self.sessions.rows) if self.sessions else []
        if self.filter:
            rows = [row for row in rows if matches(row, self.filter)]
        return in_order(rows, self.order)

    def follow(self, since: str) -> None:
        self.close()
        self.since = since

        def publish(sessions: Sessions) -> None:
            self._hand_over(self._take_sessions, live, sessions)

        live = LiveSessions(parse_since(since), publish, client=self._client, on_crash=self._crash)
        self._live = live
        live.start()

    def close(self) -> None:
        if self._live:
            self._live.close()
        self._live = None

    def update_breakdown(self) -> None:
        """Starts on a new one if there have been calls since the last, or its scope has changed."""
        if self._scope != (self.since, self.filter):
            self._scope = self.since, self.filter
            self.breakdown = None
        if self.sessions is None or self.is_reading or self._is_breaking_down:
            return
        is_the_same = self.sessions.spend == self._spend_broken_down
        if self.breakdown and (is_the_same or time.monotonic() < self._rests_until):
            return
        self._spend_broken_down = self.sessions.spend
        self._is_breaking_down = True
        work = partial(self._break_down, *self._scope)
        threading.Thread(target=work, name="ctxdu-spend", daemon=True).start()

    def _break_down(self, since: str, words: str) -> None:
        try:
            breakdown = read_spend(parse_since(since), client=self._client, words=words)
        except Exception as error:  # noqa: BLE001 - it is raised again on the screen's thread
            self._crash(error)
            return
        rest = min(time.thread_time() * _REST_FOR_EACH_SECOND_OF_WORK, _LONGEST_REST_SECONDS)
        self._rests_until = time.monotonic() + rest
        self._hand_over(self._take_breakdown, (since, words), breakdown)

    def _take_breakdown(self, scope: tuple[str, str], breakdown: Breakdown) -> None:
        self._is_breaking_down = False
        if scope == self._scope:
            self.breakdown = breakdown
        self._announce()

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
        self._announce()

    def _announce(self) -> None:
        for listener in self.listeners:
            listener()
