"""The keyboard: each screen's one list of keys, and the pacing of keys that come in a burst."""

import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from inspect import isawaitable
from itertools import chain
from typing import Any, TypeVar

from textual import events
from textual.app import App
from textual.screen import Screen

Setting = TypeVar("Setting")
_KEY_NAMES = {
    "question_mark": "?", "slash": "/", "escape": "esc", "comma": ",", "full_stop": ".",
    "left_square_bracket": "[", "right_square_bracket": "]",
    "left_curly_bracket": "{", "right_curly_bracket": "}",
    "up": "↑", "down": "↓", "left": "←", "right": "→",
}  # fmt: skip
_GAP_SECONDS = 0.025  # Shorter than anyone types, and long enough for the focus to move.
_LONGEST_WAIT_SECONDS = 0.5  # A busy screen must not swallow keys.


@dataclass(frozen=True)
class Shortcut:
    key: str
    """As Textual names it, such as `v` or `question_mark`."""
    description: str
    """Shown in the help and the command palette."""
    run: Callable[[], object]
    """May be a coroutine function, which the screen then runs as a worker."""


def following(current: Setting, cycle: Sequence[Setting]) -> Setting:
    """The first comes after the last, and after one that is not in the cycle."""
    if current not in cycle:
        return cycle[0]
    return cycle[(cycle.index(current) + 1) % len(cycle)]


class KeyedScreen(Screen[None]):
    def bind_shortcuts(self, groups: dict[str, list[Shortcut]]) -> None:
        """`groups` has them under the headings that they have in the help."""
        self.groups = groups
        self.shortcuts = {one.key: one for one in chain.from_iterable(groups.values())}

    def on_key(self, event: events.Key) -> None:
        """A binding of the focused widget comes first, such as Enter in the filter."""
        if self.is_active and event.key in self.shortcuts and event.key not in self.active_bindings:
            event.stop()
            self.action_shortcut(event.key)

    def action_shortcut(self, key: str) -> None:
        outcome = self.shortcuts[key].run()
        if isawaitable(outcome):
            # A second press replaces the first, so that no dialog opens twice.
            self.run_worker(outcome, group=key, exclusive=True)

    def crash_with(self, error: Exception) -> None:
        """For a thread's error, which ends the app only if it is raised on the screen's thread."""

        def raise_it() -> None:
            raise error

        self.call_later(raise_it)

    def app_action(self, name: str) -> Callable[[], object]:
        return partial(self.run_action, f"app.{name}")


def spelled(keys: str) -> str:
    """Textual's names for keys, as they are on the keyboard: `down,slash` is `↓ /`."""
    return " ".join(_KEY_NAMES.get(key, key) for key in keys.split(","))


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
