"""What a source knows about the work, apart from sizes.

These are named tuples because the status line imports them on every turn, and a dataclass takes
five times as long to define.
"""

from typing import TYPE_CHECKING, NamedTuple

from ctxdu.model.spend import Bill, CallLog
from ctxdu.model.work import Phase, Work

if TYPE_CHECKING:
    from ctxdu.model.review import Finding, Review


class Usage(NamedTuple):
    used: int
    total: int
    remaining: int

    @property
    def percent(self) -> int:
        """Of the whole window. Wherever fullness is shown, it is this figure."""
        return self.used * 100 // max(1, self.total)


class Link(NamedTuple):
    """Another source that can be opened from this one, such as a subagent's window."""

    path: str
    session: str | None = None
    title: str = ""


class Moment(NamedTuple):
    """One call on the timeline."""

    prompt: int
    cause: str
    """What changed its size most: the largest thing that entered, or why it starts afresh."""
    is_fresh_start: bool
    """It does not extend the call before, as after a compaction or a cut."""
    time: float | None = None


class Timeline(NamedTuple):
    moments: tuple[Moment, ...]
    at: int | None
    """The call that the context is, from 1; None for now."""
    ends_now: bool = False
    """Now is the last call itself, not something that comes after it."""


class RecordedCut(NamedTuple):
    id: str
    label: str
    action: str
    reason: str
    saving: int


class CacheBreak(NamedTuple):
    """The first place where a call differs from the one before."""

    message: int | None
    """Its number, from 1, if the place is a message."""
    place: str
    tokens: int
    """From there to the end: what the provider had to write to its cache again."""


class TracedCall(NamedTuple):
    """One call of the Python API, as a trace recorded it."""

    function: str
    time: str | None
    budget: int
    tokens: int
    given_tokens: int
    cuts: tuple[RecordedCut, ...]
    cache_break: CacheBreak | None


class Transcript(NamedTuple):
    client: str
    client_title: str
    compact_command: str
    """The client's bare command, such as `/compact`."""
    compact_takes_text: bool
    """Whether that command can be told what to preserve."""
    model: str | None
    reported: int | None
    """The prompt size of the last call in the file, even if that was rewound or compacted."""
    window: int
    window_source: str
    compactions: int
    subagents: tuple[Link, ...] = ()
    calls_since_compaction: int | None = None
    """None if this window did not begin with a compaction."""
    phase: Phase = "idle"


class Assignment(NamedTuple):
    """Whom a task bundle is for."""

    task: str | None
    role: str
    work_folder: str
    save_to: str


class Facts(NamedTuple):
    transcript: Transcript | None = None
    usage: Usage | None = None
    title: str = ""
    folder: str = ""
    branch: str = ""
    work: Work = Work()
    assignment: Assignment | None = None
    review: "Review | None" = None
    timeline: Timeline | None = None
    trace: tuple[TracedCall, ...] = ()
    calls: CallLog | None = None
    bill: Bill | None = None
    """What `calls` cost. A source leaves it out, and an inspection adds it."""

    @property
    def findings(self) -> "tuple[Finding, ...]":
        return self.review.findings if self.review else ()

    @property
    def causes(self) -> "tuple[Finding, ...]":
        return self.review.causes if self.review else ()
