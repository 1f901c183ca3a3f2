"""What a source knows about the work, apart from sizes."""

from dataclasses import dataclass
from typing import Literal

Status = Literal["open", "active", "done", "cancelled"]

_STATUS_WORDS: dict[Status, tuple[str, ...]] = {
    "active": ("active", "in_progress", "inprogress", "running", "doing", "started", "current"),
    "done": ("done", "completed", "complete", "closed", "finished", "success", "succeeded"),
    "cancelled": ("cancelled", "canceled", "skipped", "wontfix", "deleted", "abandoned"),
}


def status_named(word: object) -> Status:
    """A status from the many words that tools use for one."""
    spelled = str(word).strip().lower().replace("-", "_").replace(" ", "_")
    return next((status for status, words in _STATUS_WORDS.items() if spelled in words), "open")


@dataclass(frozen=True)
class Todo:
    title: str
    status: Status
    item: str | None = None
    """The id of the item that holds it."""

    @property
    def is_open(self) -> bool:
        return self.status in ("open", "active")


@dataclass(frozen=True)
class Usage:
    used: int
    total: int
    remaining: int


@dataclass(frozen=True)
class Facts:
    usage: Usage | None = None
    title: str = ""
    goal: str = ""
    todos: tuple[Todo, ...] = ()
