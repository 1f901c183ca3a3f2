"""Paces keys that arrive in a burst, as they do over a slow link or from `tmux send-keys`."""

import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from textual import events
from textual.app import App

_GAP_SECONDS = 0.025  # Shorter than anyone types, and long enough for the focus to move.
_LONGEST_WAIT_SECONDS = 0.5  # A busy screen must not swallow keys.


class PacedApp(App[None]):
    """Textual routes a key when it arrives, before the key ahead of it has moved the focus.

    The letters after `/` would then run as commands. Each key therefore waits for the one before.
    """

    def __init__(self) -> None:
        super().__init__()
        self._waiting_keys: deque[events.Key] = deque()
        self._last_key = ""
        self._last_key_time = 0.0
        self.key_holds = 0

    async def on_event(self, event: events.Event) -> None:
        if not isinstance(event, events.Key) or event.is_forwarded or self._may_pass(event):
            await super().on_event(event)
            return
        self._waiting_keys.append(event)
        if len(self._waiting_keys) == 1:
            await self._release_keys()

    def _may_pass(self, key: events.Key) -> bool:
        """Ctrl+C never waits. A `q` may be text, so it overtakes no other key."""
        if key.key == "ctrl+c":
            return True
        if self.key_holds:
            return key.key == "q" and not self._waiting_keys
        return self.is_headless and not self._waiting_keys

    async def _release_keys(self) -> None:
        while self._waiting_keys and self._is_ready_for(self._waiting_keys[0]):
            key = self._waiting_keys.popleft()
            self._last_key = key.key
            self._last_key_time = time.monotonic()
            await super().on_event(key)
        if self._waiting_keys:
            self.set_timer(_GAP_SECONDS / 2, self._release_keys)

    def _is_ready_for(self, key: events.Key) -> bool:
        if self.key_holds:
            self._last_key = ""
            self._last_key_time = time.monotonic()  # The new screen needs its gap too.
            return False
        waited = time.monotonic() - self._last_key_time
        is_held_down = key.key == self._last_key and key.key not in ("enter", "escape")
        wait = _GAP_SECONDS if self._is_settled() else _LONGEST_WAIT_SECONDS
        return is_held_down or waited > wait

    def _is_settled(self) -> bool:
        screen = self.screen
        if screen.message_queue_size:
            return False
        # Some dialogs have nothing that could take the focus.
        return self.focused is not None or (screen.is_mounted and not screen.focus_chain)


@contextmanager
def holding_keys(app: App[Any]) -> Iterator[None]:
    """Keys typed while a screen is being opened are meant for it, so they wait for it."""
    assert isinstance(app, PacedApp)
    app.key_holds += 1
    try:
        yield
    finally:
        app.key_holds -= 1
