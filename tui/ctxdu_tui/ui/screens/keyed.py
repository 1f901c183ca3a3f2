"""A screen whose keys come from one list, which the help and the command palette also read."""

from collections.abc import Callable
from functools import partial
from inspect import isawaitable
from itertools import chain

from textual.screen import Screen

from ctxdu_tui.ui.shortcuts import Shortcut


class KeyedScreen(Screen[None]):
    def bind_shortcuts(self, groups: dict[str, list[Shortcut]]) -> None:
        """`groups` has them under the headings that they have in the help."""
        self.groups = groups
        self.shortcuts = {one.key: one for one in chain.from_iterable(groups.values())}
        for key in self.shortcuts:
            self._bindings.bind(key, f"shortcut({key!r})")

    def action_shortcut(self, key: str) -> None:
        outcome = self.shortcuts[key].run()
        if isawaitable(outcome):
            # A second press replaces the first, so that no dialog opens twice.
            self.run_worker(outcome, group=key, exclusive=True)

    def app_action(self, name: str) -> Callable[[], object]:
        return partial(self.run_action, f"app.{name}")
