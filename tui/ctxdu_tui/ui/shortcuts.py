"""Keys that work wherever the focus is. Each part of a screen lists its own."""

from collections.abc import Callable
from dataclasses import dataclass


@dataclass(frozen=True)
class Shortcut:
    key: str
    """As Textual names it, such as `v` or `question_mark`."""
    description: str
    """Shown in the help and the command palette."""
    run: Callable[[], object]
    """May be a coroutine function, which the screen then runs as a worker."""
