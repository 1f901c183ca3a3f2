"""The work in hand, as its log states it. Nothing here is inferred from what a text means.

These are named tuples for the same reason as the other facts: the status line imports them.
"""

from typing import Literal, NamedTuple

Phase = Literal["idle", "step_finished", "editing", "working"]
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


class Todo(NamedTuple):
    title: str
    status: Status
    item: str | None = None
    """The id of the item that holds it."""
    call: int | None = None

    @property
    def is_open(self) -> bool:
        return self.status in ("open", "active")


QuoteKind = Literal[
    "request", "answer", "closing", "narration", "step", "report", "interruption",
    "summary", "plan", "todos", "skill",
]  # fmt: skip
"""A closing message ends the agent's turn. Narration is what it says between its steps."""

TurnState = Literal["", "ended", "interrupted", "under way", "replied"]
"""`replied` where the log stops at a message, and does not say whether that ended the turn."""


class Quote(NamedTuple):
    """One thing that was said or done, whole."""

    kind: QuoteKind
    text: str
    """For a step, the output that is worth quoting, if any."""
    about: str = ""
    """An answer's question, a step's command or file, or the occasion of a request."""
    outcome: Literal["", "failed", "refused or stopped", "no result yet"] = ""
    """Of a step. None is called a success, since a pipe or a wrapper can hide a failure."""
    item: str | None = None
    """The id of the transcript's item that holds it."""
    call: int | None = None
    """The first call on the timeline whose window holds that item, from 1. None if only now's."""

    @property
    def is_the_users(self) -> bool:
        return self.kind in ("request", "answer")

    @property
    def with_question(self) -> str:
        return f"{self.about} → {self.text}" if self.kind == "answer" else self.text


class Compacted(NamedTuple):
    """What was at stake in the last compaction, and what came through it."""

    messages: tuple[Quote, ...]
    open_todos: tuple[Todo, ...]
    edited: tuple[str, ...]
    surviving: str
    """The summary, and all that the client carried over beside it."""
    has_summary: bool
    """False where it is encrypted or not logged."""
    is_fresh: bool
    """The agent has not answered since."""


class Work(NamedTuple):
    conversation: tuple[Quote, ...] = ()
    last_turn: TurnState = ""
    awaiting: str = ""
    """The question of a tool that the user has not answered."""
    branch: str = ""
    todos: tuple[Todo, ...] = ()
    edited: tuple[Quote, ...] = ()
    """Each path with where it was last edited, newest first."""
    read: tuple[str, ...] = ()
    outdated: frozenset[str] = frozenset()
    """The items about a file that was edited afterwards."""
    handled: tuple[tuple[str, str], ...] = ()
    """The arguments and the result of each of the latest steps, newest first."""
    compacted: Compacted | None = None

    def quotes(self, *kinds: QuoteKind) -> list[Quote]:
        return [quote for quote in self.conversation if quote.kind in kinds]
