"""What a source needs to know besides where it is."""

from dataclasses import dataclass, field

from ctxdu.model.context import Tokenizer

STDIN = "standard input"
CLIPBOARD = "clipboard"
"""The names of the two sources that have no file."""

EVERY_CLIENT = "all"

OPTION_FLAGS = (
    "client",
    "window",
    "at",
    "session",
    "task",
    "role",
    "progress_history",
    "prune_completed",
)
"""The fields of `Options` that a flag of the same name sets."""


@dataclass(frozen=True)
class Options:
    tokenizer: Tokenizer | None = None
    """Overrides the one that the source names or implies."""
    client: str | None = None
    window: int | None = None
    at: int | None = None
    """The call of a transcript to show, from 1."""
    session: str | None = None
    """Which conversation, in a file that holds several."""
    task: str | None = None
    role: str | None = None
    progress_history: int | None = None
    prune_completed: bool | None = None
    against: str | None = None
    """The commit since which a verifier is shown the changes; by default the last."""
    named: frozenset[str] = frozenset()
    """The ids that the user pinned or dropped. A task includes such a passage, chosen or not."""
    user: bool = True
    """Whether a project's review counts the user's home and what is above the repository."""
    redact: bool = True
    """Mask secrets in whatever may be copied."""
    history: bool = False
    """Also read what lies before the live window: for the timeline and the state of the work."""
    quick_work: bool = False
    """Give the state of the work too, without reading all of a very long log for it."""
    rough: bool = False
    """Divide the provider's figures by length, and load no tokenizer: for a first frame."""
    now: float | None = None
    """Stops the clock at these seconds since the epoch, so that an example always looks alike."""

    @property
    def asks_for_task(self) -> bool:
        return bool(self.task or self.role)


@dataclass(frozen=True)
class Preset:
    """What to keep and let go at the end of one phase of a run. Entries may hold placeholders."""

    phase: str = ""
    why: str = ""
    preserve: tuple[str, ...] = ()
    discard: tuple[str, ...] = ()
    values: dict[str, str] = field(default_factory=dict)
    """Defaults for its placeholders."""
