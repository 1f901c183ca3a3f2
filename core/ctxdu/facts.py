"""What a source knows about the work, apart from sizes."""

from dataclasses import dataclass
from typing import Literal

from ctxdu.review import Finding, Review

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
class Link:
    """Another source that can be opened from this one, such as a subagent's window."""

    path: str
    session: str | None = None
    title: str = ""


@dataclass(frozen=True, slots=True)
class Moment:
    """One call on the timeline."""

    prompt: int
    cause: str
    """The largest thing that entered since the call before."""
    after_compaction: bool


@dataclass(frozen=True)
class Transcript:
    client: str
    model: str | None
    reported: int | None
    """The prompt size of the last call in the file, even if that was rewound or compacted."""
    window: int
    window_source: str
    compactions: int
    at: int | None = None
    """The call whose window this is; None for now."""
    timeline: tuple[Moment, ...] = ()
    subagents: tuple[Link, ...] = ()


@dataclass(frozen=True)
class Request:
    id: str
    text: str


@dataclass(frozen=True)
class Outcome:
    id: str
    command: str
    failed: bool
    line: str
    """The line of its output that says most."""


@dataclass(frozen=True)
class Compacted:
    """What was at stake in the last compaction."""

    summary: str
    """Empty where it is encrypted."""
    open_todos: tuple[Todo, ...]
    edited: tuple[str, ...]
    is_fresh: bool
    """The agent has not answered since."""


@dataclass(frozen=True)
class Work:
    """Files and errors are listed newest first, and requests and commands oldest first."""

    goal: str = ""
    todos: tuple[Todo, ...] = ()
    plan: str = ""
    requests: tuple[Request, ...] = ()
    edited: tuple[str, ...] = ()
    """Since the last compaction."""
    ever_edited: tuple[str, ...] = ()
    read: tuple[str, ...] = ()
    commands: tuple[Outcome, ...] = ()
    errors: tuple[Outcome, ...] = ()
    summary: str = ""
    last_reply: str = ""
    compacted: Compacted | None = None


@dataclass(frozen=True)
class Assignment:
    """Whom a task bundle is for."""

    task: str | None
    role: str
    work_folder: str
    save_to: str


@dataclass(frozen=True)
class Facts:
    transcript: Transcript | None = None
    usage: Usage | None = None
    title: str = ""
    folder: str = ""
    branch: str = ""
    work: Work = Work()
    assignment: Assignment | None = None
    review: Review | None = None

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.review.findings if self.review else ()
