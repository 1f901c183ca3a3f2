"""The client-neutral events that every reader produces."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any, Literal, Protocol

from ctxdu.clients.tools import ToolUse
from ctxdu.model.facts import Link
from ctxdu.model.quota import QuotaReading
from ctxdu.tokens.media import pixel_size

Record = dict[str, Any]
EntryKind = Literal[
    "system", "instructions", "tools", "skill", "plan", "memory", "summary",
    "request", "notice", "reply", "thinking", "call", "result",
]  # fmt: skip


@dataclass(eq=False, slots=True)
class Entry:
    """Something that entered the window. A request is what the user typed; a notice is injected."""

    id: str
    kind: EntryKind
    text: str
    label: str = ""
    tool: ToolUse | None = None
    call_id: str = ""
    failed: bool = False
    images: Sequence[tuple[int, int] | None] = ()
    unlogged: int = 0
    """A guess at what is sent with it but not logged, such as a schema or a wrapper."""
    stretch: int = 0
    """How much unexplained growth it may claim beyond that guess."""
    brings: Sequence["Entry"] = ()
    """What the client is known to send after it without logging. Only growth can confirm each."""
    is_one_of_several: bool = False
    """A result of parallel calls, which is sent in a longer frame."""
    is_text_sent: bool = True
    """False where the client adds the text to its log alone."""
    note: str = ""
    typed: str = ""
    """A request in the user's own words, where `text` wraps them."""
    agent: str = ""
    """The id of the subagent that produced it."""
    invoked_skill: str = ""
    """For instructions that are the body of a skill, its name."""
    answers: Sequence[tuple[str, str]] = ()
    """For the result of a tool that asks the user, each question and its answer."""
    is_for_interface: bool = False
    """A request that the client handles itself, such as a change of theme."""
    is_interruption: bool = False
    """The user stopped the turn, or refused this tool."""
    is_commentary: bool = False
    """A reply that the log marks as not the last of its turn."""
    may_go_on: bool = False
    """A reply of which the log does not say whether it ended its turn."""
    time: float | None = None
    """In seconds since the epoch."""
    place: tuple[str, int] | None = None
    """Its record's id and its index there, for a writer of copies that needs more than `id`."""
    is_fixed: bool = False
    """A lean copy must keep it whole: the provider checks it, or the client would add it again."""
    ends_inheritance: bool = False
    """All before it is the history of the agent that this one was forked from."""
    shows: Literal["", "startup_file", "agents"] = ""
    """Set if it is something that other versions of the client send without logging it."""


@dataclass(eq=False, slots=True, kw_only=True)
class Call:
    """A request to the model, and its response."""

    prompt: int
    """All the input: uncached, read from the cache and written to it."""
    output: int | None
    """None where the log holds only a placeholder."""
    model: str = ""
    reasoning: int | None = None
    """The part of `output` that was thinking, where it is reported."""
    response: list[Entry] = field(default_factory=list)
    time: float | None = None
    """In seconds since the epoch."""
    cache_read: int = 0
    cache_write: int = 0
    cache_write_hour: int | None = None
    """The part of `cache_write` that is kept for an hour, where the log says."""
    cache_miss_reason: str = ""
    """The provider's own word for why the cache was missed, such as `tools_changed`."""
    id: str = ""
    """A copy in another log has the same id, or is marked as inherited. It may be empty."""
    is_inherited: bool = False
    """It was made, and paid for, by the conversation that this one was forked from."""
    billed: Sequence["Call"] = ()
    """What was paid for, where that differs: several passes, or an output that was not final."""
    visible_output: dict[str, int] = field(default_factory=dict)
    """Where `output` is None, an estimate of the tokens that each line of the response holds."""
    is_estimate: bool = False
    """The log leaves open how much of it was billed."""
    is_fast: bool = False
    """It ran in a mode that costs more than the model's list price."""

    @property
    def as_billed(self) -> Sequence["Call"]:
        """Each pass. An output far below what the response visibly holds gives way to that."""
        passes = self.billed or [self]
        if self.output is not None:
            return passes
        logged = sum(one.output or 0 for one in passes)
        visible = sum(self.visible_output.values())
        if 2 * logged >= visible:
            return passes
        *earlier, last = passes
        return [*earlier, replace(last, output=(last.output or 0) + visible - logged)]

    @property
    def key(self) -> str:
        """The same for its copies, or empty. An id alone may repeat, as in a redacted log."""
        return f"{self.id} {self.prompt}" if self.id else ""

    @property
    def uncached(self) -> int:
        return max(0, self.prompt - self.cache_read - self.cache_write)


@dataclass(eq=False, slots=True)
class Compaction:
    """The window starts afresh. What survives follows as entries."""

    size_before: int = 0
    is_automatic: bool = False
    """The window was full. One that the client made for another reason says nothing of its size."""


@dataclass(eq=False, slots=True)
class Clearing:
    """These results and entries leave the window but stay in the log."""

    ids: frozenset[str]
    removed: frozenset[Entry] = frozenset()
    """The entries themselves, where the client leaves no placeholder for them."""


Event = Entry | Call | Compaction | Clearing


@dataclass
class Thread:
    """The active branch of one conversation, and what the log says about it."""

    client: str
    events: list[Event] = field(default_factory=list)
    opening: list[Event] = field(default_factory=list)
    """The log's own start, up to its first call, which shows the fixed part of every prompt."""
    compactions: list[Compaction] = field(default_factory=list)
    """All that the log holds, on any branch."""
    calls: list[Call] = field(default_factory=list)
    """Every call in what was read of the log, in file order, on any branch."""
    side_calls: list[Call] = field(default_factory=list)
    """Those that were paid for but are no turn of the conversation, such as a compaction's."""
    quota: list[QuotaReading] = field(default_factory=list)
    """Each change that it saw itself, and did not inherit."""
    last_call: Call | None = None
    """In file order, on any branch."""
    begins_midway: bool = False
    lacks_start: bool = False
    """Its first call is known to hold history that is in no log to be found."""
    needs_history: bool = False
    """The branch leads into a part of the file that was skipped."""
    window: int | None = None
    session: str = ""
    version: str = ""
    route: str = ""
    """How the client reached the model, in its own word."""
    title: str = ""
    folder: str = ""
    branch: str = ""
    branch_is_current: bool = False
    """The log records the branch as it changes, not only at the start."""
    queued: Sequence[str] = ()
    """Requests typed during the turn, which the agent has not been sent yet."""
    snapshot: Record = field(default_factory=dict)
    """The latest that the log says of the system prompt and tools, in the client's own form."""
    original: Link | None = None
    """Set for a copy that ctxdu trimmed. The calls that came with it are marked as inherited."""
    subagents: dict[str, Link] = field(default_factory=dict)
    unknown: Counter[str] = field(default_factory=Counter)
    """How many records were skipped, by their type."""
    damaged: int = 0
    """How many lines or rows could not be parsed."""
    warnings: list[str] = field(default_factory=list)
    """Anything else that the user should know about the reading."""

    @property
    def paid_calls(self) -> tuple[Call, ...]:
        return *self.calls, *self.side_calls


class LogReader(Protocol):
    """Takes a log's records one at a time, so that a growing file is never read twice."""

    def feed(self, record: Record) -> None: ...

    def thread(self) -> Thread: ...


class UnsupportedError(Exception):
    """A form of log that there is no real sample of, and so no reader for."""


def time_in(timestamp: object) -> float | None:
    """Seconds since the epoch, from an ISO 8601 time. One without a zone is taken as UTC."""
    if not isinstance(timestamp, str):
        return None
    try:
        moment = datetime.fromisoformat(timestamp)
    except ValueError:
        return None
    return (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp()


def through_first_call(events: Sequence[Event]) -> list[Event]:
    end = next((index for index, event in enumerate(events) if isinstance(event, Call)), -1)
    return list(events[: end + 1])


def entries_in(events: Sequence[Event]) -> list[Entry]:
    found: list[Entry] = []
    for event in events:
        if isinstance(event, Entry):
            found.append(event)
        elif isinstance(event, Call):
            found += event.response
    return found


def image_entry(id: str, data: object) -> Entry:
    """`data` is base64 or a data URL."""
    return Entry(id=id, kind="notice", text="", label="Image", images=[pixel_size(data)])
