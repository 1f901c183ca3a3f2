"""What ctxdu asks of an agent client.

A client must give its names and the three abstract methods, or it cannot be made. The rest have
neutral defaults, which claim nothing that is true of only one client.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, NamedTuple, Protocol, cast

from ctxdu.clients.discovery import Found
from ctxdu.clients.events import (
    Call,
    Compaction,
    Entry,
    LogReader,
    Record,
    Thread,
    UnsupportedError,
)
from ctxdu.io.values import spelled, text
from ctxdu.model.facts import Link

if TYPE_CHECKING:
    from ctxdu.clients.copying import LogCopy, Trimming
    from ctxdu.clients.hooking import Hooks
    from ctxdu.clients.startup.rules import StartupRules
    from ctxdu.model.errors import InputError
    from ctxdu.model.fitted import FittedItem


Mark = Call | Compaction

Container = Literal["lines", "document", "store"]
"""How a transcript is kept: as JSON Lines, as one JSON value, or in a database."""


class FixedPiece(NamedTuple):
    """One piece of the fixed part, known by its text or by a size that the client stated."""

    name: str
    """Its item's id is made from this."""
    label: str
    remedy: str
    evidence: str = "as logged"
    """How it is known, in words for the user."""
    text: str = ""
    tokens: int | None = None
    server: str = ""
    path: Path | None = None
    tool: str = ""
    """For schemas that a setting can withhold: the tool's name, or `mcp__SERVER`."""


class FixedPartEvidence(NamedTuple):
    """What is known of the part of every prompt that a log does not show as messages."""

    rest_label: str
    """An honest name for what the pieces leave."""
    rest_remedy: str
    pieces: tuple[FixedPiece, ...] = ()
    hides_startup_files: bool = False
    """The client sends instruction files, and neither its log nor the pieces show them."""


def sent_schemas(tools: Iterable[Record]) -> Iterator[tuple[str, str]]:
    """Each tool's name and definition. A deferred one is not sent until it is searched for."""
    for tool in tools:
        is_deferred = tool.get("defer_loading") or tool.get("deferLoading")
        if text(tool.get("name")) and not is_deferred:
            yield text(tool["name"]), spelled(tool)


@dataclass(frozen=True, kw_only=True)
class Survivors:
    """What a client carries across a compaction: its size, and phrases for what happens to what."""

    tokens: int
    reloaded: tuple[str, ...] = ()
    cut: tuple[str, ...] = ()
    lost: tuple[str, ...] = ()


def instruction_tokens(items: "Sequence[FittedItem]") -> int:
    roles = ("instructions", "invoked_skill", "skill")
    return sum(row.tokens for row in items if row.item.role in roles)


class Outline(NamedTuple):
    """The little of a conversation that the table of sessions needs."""

    thread: Thread
    """Its events may be just the first request and the last few messages. Its calls are all."""
    marks: Sequence[Mark]
    """The calls and compactions that lead to the present."""
    subagent: str | None = None
    """Set for a subagent that is logged in its parent's file."""
    last_time: float | None = None
    """Of its last record, where the log dates them."""


class Scanned(NamedTuple):
    outlines: list[Outline]
    """The file's own conversation comes first. There are none if it holds only bookkeeping."""
    progress: Callable[[], object]
    """Gives where the next scan can go on from: data for msgspec, with no user's text."""


class UsageScan(Protocol):
    def __call__(self, stream: BinaryIO, progress: bytes | None) -> Scanned:
        """`progress` is the JSON of an earlier scan's, if the file has only grown since."""


class WindowSize(NamedTuple):
    tokens: int
    source: str
    """How it is known, in words for the user."""


class Run(NamedTuple):
    """What a log says of its agent that decides which settings and limits apply."""

    model: str = ""
    version: str = ""
    folder: str = ""
    route: str = ""


class SettingToCopy(NamedTuple):
    """For the user to add to a file."""

    text: str
    path: Path


class SkippedHistory(NamedTuple):
    """Where to start in a long log, and what is known of the part before."""

    offset: int
    before: Thread
    """Its opening, title and compactions."""
    reader: LogReader
    """Ready for the record at `offset`."""


class Client(ABC):
    name: str
    """As `--client` and reports spell it."""
    title: str
    compact_command: str
    """The bare command, such as `/compact`."""

    compact_takes_text = False
    """Whether that command can be told what to preserve."""
    default_model = ""
    """The model to count tokens for until the log names one."""
    fallback_window = 200_000
    """For a model that is not in the table. Chosen: the commonest size."""
    usual_reserve = 0
    """How far below the window it compacts, unless settings say otherwise."""
    typical_fixed_part = 0
    """The system prompt and tool schemas, for a log that does not show its first call."""

    system_prompt_remedy = ""
    """What shrinks a system prompt that it logs."""

    def __init__(self) -> None:
        for required in ("name", "title", "compact_command"):
            if not getattr(self, required, ""):
                raise TypeError(f"the client {type(self).__name__} must set `{required}`")

    # Recognising

    @abstractmethod
    def recognises(self, record: Record) -> bool:
        """Whether this JSON object can only be from one of its transcripts."""

    def container_starting(self, head: bytes) -> Container | None:
        """Recognises its documents and stores, which are not read line by line."""
        return None

    def lookalike(self, record: Record) -> str | None:
        """What to call a file that begins so, if the client wrote it but it is no transcript."""
        return None

    # Reading

    @abstractmethod
    def reader(self, path: Path, session: str | None) -> LogReader:
        """`path` lets it find related files. `session` picks one conversation of several."""

    def read_store(self, path: Path, session: str | None) -> Thread:
        """A conversation from its database."""
        raise UnsupportedError(f"{self.title} has no database that ctxdu can read")

    def skip_history(
        self, stream: BinaryIO, path: Path, *, windows: int, count_compactions: bool
    ) -> SkippedHistory | None:
        """A way to read only the last `windows` of a log. None has all of it read."""
        return None

    def requests_before(self, stream: BinaryIO, path: Path, offset: int) -> list[Entry]:
        """The user's own messages in the part that `skip_history` passed over."""
        return []

    def unwrapped(self, entry: Entry) -> str:
        """What a result, summary or notice itself says. Empty for a notice that brings no news."""
        return "" if entry.kind == "notice" else entry.text

    def usage_scan(self, path: Path) -> UsageScan | None:
        """A quicker way than its reader to a log's calls, for the table of sessions."""
        return None

    # Finding

    @abstractmethod
    def transcripts(self, folder: Path | None) -> Iterable[Found]:
        """Those of one working folder, which is given resolved. With None, those of all."""

    def every_transcript(self, problems: "list[InputError]") -> Iterable[Found]:
        """Those of all folders, with subagents'. It may add what it cannot list to `problems`."""
        return self.transcripts(None)

    def parent_of(self, subagent: Found) -> str:
        """The path or id of the conversation that started it. Empty if only the parent tells."""
        return ""

    def container_at(self, link: Link) -> Container:
        """How a transcript that it found, or linked to, is kept."""
        return "lines"

    # The window

    def configured_window(self, run: Run) -> WindowSize | None:
        """The size that its settings give the window, if they give one."""
        return None

    def compaction_point(self, window: int, run: Run) -> int:
        """The size at which it compacts by itself, going by its defaults and settings."""
        return window - self.usual_reserve

    def setting_to_compact_at(self, point: int, window: int, run: Run) -> SettingToCopy | None:
        """None if no setting makes it compact so early."""
        return None

    def setting_to_withhold(self, tools: Sequence[str]) -> SettingToCopy | None:
        """What keeps the schemas of these, each a `FixedPiece.tool`, out of its prompts."""
        return None

    def fixed_part(self, snapshot: Record, entries: Sequence[Entry]) -> FixedPartEvidence:
        """What its log tells of the part of every prompt that is no entry."""
        logs_system_prompt = any(entry.kind == "system" for entry in entries)
        subject = "Tool schemas" if logs_system_prompt else "System prompt and tool schemas"
        return FixedPartEvidence(
            rest_label=f"{subject} (not logged)",
            rest_remedy="turn off the tools that you do not use, and shorten instruction files",
            hides_startup_files=not logs_system_prompt,
        )

    def survivors(self, items: "Sequence[FittedItem]") -> Survivors:
        """What a compaction keeps besides the system prompt, the tools and the summary."""

        return Survivors(tokens=instruction_tokens(items))

    # From the modules `copy`, `hooks` and `startup` of its folder, which it may lack

    def _own(self, module: str, name: str) -> Any:
        """They are imported late, since most commands need none of them."""
        folder = type(self).__module__.rpartition(".")[0]
        path = f"{folder}.{module}"
        return getattr(import_module(path), name, None) if folder and find_spec(path) else None

    def lean_copy(self, trimming: "Trimming") -> "LogCopy":
        """A new session with these cuts, which names its original and has paid for no call.

        Raises UnsupportedError unless it reads back with every replacement made.
        """
        from ctxdu.clients.copying import read_through, require_as_previewed

        if (make := self._own("copy", "lean_copy")) is None:
            raise UnsupportedError(f"ctxdu cannot write a session for {self.title}")
        copy: LogCopy = make(trimming)
        require_as_previewed(trimming, read_through(self.reader(copy.path, None), copy.records))
        return copy

    def hooks(self) -> "Hooks | None":
        """None if it cannot run ctxdu's hook around a compaction."""
        return cast("Hooks | None", self._own("hooks", "HOOKS"))

    def startup_rules(self) -> "StartupRules | None":
        """None if ctxdu cannot tell what it loads before the first prompt."""
        return cast("StartupRules | None", self._own("startup", "STARTUP_RULES"))
