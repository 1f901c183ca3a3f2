"""What every source produces, and what the user chooses about it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum, IntEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from ctxdu.model.facts import Facts, Link

if TYPE_CHECKING:
    from ctxdu.model.review import Location

Kind = Literal["file", "text", "request", "project", "task", "transcript"]
Basis = Literal["measured", "counted", "estimated"]
Role = Literal[
    "system", "instructions", "invoked_skill", "tools", "skill", "plan", "memory", "summary",
    "request", "notice", "reply", "thinking", "call", "result", "other",
]  # fmt: skip
"""What an item is. A request is what the user typed, and a notice what the client added."""
ToolAction = Literal["read", "write", "edit", "run", "plan", "agent", "other"]
"""What a tool call does, whatever its client names the tool."""
Count = Callable[[str], int]
Renditions = Mapping[str, str]
"""Text by item id. An empty text is dropped and gets a marker; an absent id leaves no trace."""


@dataclass(frozen=True)
class Tokenizer:
    name: str
    count: Count
    exact: bool
    """Whether this is the model's own tokenizer. If not, its figures are estimates."""


class SummaryVerbosity(Enum):
    """The most detail that an item may have."""

    MINIMAL = "minimal"
    STANDARD = "standard"
    DETAILED = "detailed"

    @property
    def token_target(self) -> int:
        """The most tokens for one result at this level."""
        return {"minimal": 300, "standard": 800, "detailed": 1500}[self.value]


Level = SummaryVerbosity | None
"""A verbosity, or None for no cap."""

FULL: Literal["full"] = "full"
VERBOSITY_NAMES = (*(level.value for level in SummaryVerbosity), FULL)


def level_named(name: str) -> Level:
    return None if name == FULL else SummaryVerbosity(name)


class Waste(Enum):
    """Why an item is dead weight: still in the window, but no longer of use."""

    READ_AGAIN = "read again later"
    REWRITTEN = "file rewritten later"
    SAME_OUTPUT = "same output again later"
    RUN_AGAIN = "same command run again later"
    PASSED_LATER = "failed, and later passed"
    REPLACED_LIST = "replaced by a later list"
    LARGE_AND_OLD = "large old result"


class Stage(IntEnum):
    """The default order of cuts. A source may rank its steps on a scale of its own."""

    DETAIL = 10
    SUMMARY = 20
    STUB = 30
    DROP = 40
    VITAL_STUB = 50
    VITAL_DROP = 60


Rank = tuple[float, ...]


@dataclass(frozen=True)
class Step:
    """One step down an item's ladder. Lower ranks go first; ties go in source order."""

    rank: Rank
    reason: str
    shorten: Callable[[int], str] | None = None
    """Given the room there is, the longest text that fits it, or else this step's shortest.

    None drops the item.
    """

    @cached_property
    def shortest(self) -> str:
        return self.shorten(0) if self.shorten else ""


@dataclass(frozen=True)
class Ladder:
    top: str
    """The item at the verbosity that was asked for."""
    steps: tuple[Step, ...] = ()


LadderMaker = Callable[[Level, Count], Ladder]


@dataclass(frozen=True)
class Item:
    id: str
    label: str
    text: str
    """The fullest rendition."""
    ladder: LadderMaker | None = field(default=None, repr=False)
    origin: str = ""
    protected: bool = False
    """Never dropped. Its floor is the last step of its ladder."""
    group: str | None = None
    """Items of one group are dropped together or not at all."""
    size: int | None = None
    """The size of `text`, where something other than the tokenizer knows it."""
    basis: Basis | None = None
    carried: int | None = None
    """In a transcript, its size times the calls of this window that sent it."""
    note: str = ""
    role: Role = "other"
    """What it is. Code decides by this; the label is for people only."""
    waste: Waste | None = None
    """Set if it is dead weight. It is then dropped whatever the budget, unless it is pinned."""
    remedy: str = ""
    """What would realise the saving, where ctxdu cannot make the cut itself."""
    facets: Mapping[str, str] = field(default_factory=dict)
    """What it can be grouped by, such as its tool or its file."""
    link: Link | None = None
    location: "Location | None" = None
    is_placeholder: bool = False
    """It accounts for tokens whose text is unknown, so a model cannot be asked to keep it."""
    time: float | None = None
    """When it was logged, in seconds since the epoch."""
    stub: Callable[[str], str | None] | None = field(default=None, repr=False)
    """What a trim leaves when it drops the item, given the reason. Without one, it stays."""
    size_of: Count | None = field(default=None, repr=False)
    """Sizes a shorter rendition, where that is not in proportion to its text."""

    def ladder_at(self, level: Level, count: Count) -> Ladder:
        """Kept, so that fitting again after a pin does not shorten everything again."""
        if (level, count) not in self._ladders:
            self._ladders[level, count] = (
                self.ladder(level, count) if self.ladder else Ladder(self.text)
            )
        return self._ladders[level, count]

    @cached_property
    def _ladders(self) -> dict[tuple[Level, Count], Ladder]:
        return {}


@dataclass(frozen=True)
class Share:
    """How a component's part of the total is found. With nothing set, it has none."""

    tokens: int | None = None
    """A cap that was given."""
    fraction: float | None = None
    """A default, which scales with the total."""
    rest: bool = False
    """Takes what the others leave."""
    least: int = 0
    """What it keeps when its default would be too small to be of use."""
    lends: bool = False
    """Applies only when the total is exceeded, and then passes on what it does not need."""


@dataclass(frozen=True)
class Component:
    name: str
    items: tuple[Item, ...]
    share: Share = Share()
    needs_a_share_to_cut: bool = False
    """The total budget leaves it alone."""


@dataclass(frozen=True)
class Context:
    kind: Kind
    name: str
    components: tuple[Component, ...]
    tokenizer: Tokenizer
    assemble: Callable[[Renditions], str] = field(repr=False)
    frame: Callable[[Renditions], int] | None = field(default=None, repr=False)
    """Set where the model does not see the assembled text: the size is then the items plus this."""
    spoiled: Callable[[Renditions], Mapping[str, str]] | None = field(default=None, repr=False)
    """The items that cannot stay once others are cut, by id, each with the reason."""
    budget: int | None = None
    is_window: bool = False
    """It exists already, so its own limits are facts to compare with and cut nothing."""
    verbosity: Level = None
    facts: Facts = field(default_factory=Facts)
    warnings: tuple[str, ...] = ()
    unsized: tuple[str, ...] = ()
    """Labels of what is sent but cannot be sized, so that the total may be too low."""
    how_to_size: str = ""
    deferred: frozenset[str] = frozenset()
    """Those of `unsized` that are not sent in full: the model loads parts of them later."""
    hide: Callable[[str], str] = field(default=str, repr=False)
    """Masks the source's secrets in any text that was made from it, even where one was cut."""
    with_masks: "Callable[[Context, Callable[[str], str]], Context] | None" = None
    """Set where masking its text is not enough, as with a request that holds signatures."""
    on_demand: tuple[Item, ...] = ()
    """What loads only when it is needed, and so stands outside the total."""
    cut_earlier: tuple[Item, ...] = ()
    """Cuts that were made before it was sent. The size of each is its saving."""
    pins: frozenset[str] = frozenset()
    """What the program that made it pinned. The user's own pins come on top."""
    earlier: Callable[[], Iterable[Item]] = field(default=tuple, repr=False)
    """Items that have left the window, made on demand. A pin outlives a compaction."""
    is_awaited: bool = False
    """It is empty, and stands in for a file that has not been written yet."""
    is_handed_off: bool = False
    """Its bundle is a handoff derived from it, not its own text."""
    can_be_trimmed: bool = False
    """It is a log, whose cuts a copy carries out."""
    original: Link | None = None
    """Set for such a copy."""
    first_grouping: str = ""
    """The facet that its items are best grouped by at first, if any."""
    budget_is_window: bool = False
    """Its budget is all the room that its agent has, so usage can be stated against it."""

    @cached_property
    def starts(self) -> dict[Level, Any]:
        """Where `fit` keeps the work that it can use again at each verbosity."""
        return {}

    @property
    def bundle_name(self) -> str:
        return "handoff" if self.is_handed_off else "bundle"

    def items(self) -> Iterator[Item]:
        return (item for component in self.components for item in component.items)


@dataclass(frozen=True)
class Choices:
    """What the user set. Whatever is left unset comes from the context."""

    verbosity: SummaryVerbosity | Literal["full"] | None = None
    budget: int | None = None
    shares: Mapping[str, int] = field(default_factory=dict)
    pins: frozenset[str] = frozenset()
    drops: frozenset[str] = frozenset()
    remedies: frozenset[str] = frozenset()
    """The findings whose remedies are ticked."""
    spared: frozenset[str] | None = None
    """Set for a trim: the items that it leaves whole, beside the pins."""

    def trims(self, context: Context) -> bool:
        """Whether the cuts must be ones that a copy of a transcript can carry out."""
        has_limit = self.budget is not None or bool(self.shares) or bool(self.level(context))
        return context.can_be_trimmed and (has_limit or self.spared is not None)

    def level(self, context: Context) -> Level:
        if isinstance(self.verbosity, SummaryVerbosity):
            return self.verbosity
        return None if self.verbosity == FULL else context.verbosity
