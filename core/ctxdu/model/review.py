"""What a pre-run review finds, besides sizes."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from ctxdu.model.context import Item


@dataclass(frozen=True)
class Location:
    path: str
    line: int = 1
    lines: tuple[int, ...] = field(default=(), repr=False, compare=False)
    """For a section, the file's line for each line of its text. Comments leave gaps."""


@dataclass(frozen=True, kw_only=True)
class FilePassage:
    """Some text of a file, and the lines that hold it."""

    text: str
    lines: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class Finding:
    code: str
    """What was found, as a fixed word such as "repeated"."""
    kind: Literal["lost", "wasted"]
    """Lost text never reaches the model. Wasted text reaches it on every call, without need."""
    message: str
    place: str
    """The file and line, as a person would write them."""
    location: Location
    tokens: int
    remedy: str
    breaks_cap: bool = False
    """It exceeds one of the client's own limits, which fails `check`."""
    cuts: tuple[tuple[str, str], ...] = ()
    """The text that the remedy takes out of each item, by the item's id."""
    settings: dict[str, Any] = field(default_factory=dict)
    """The remedy as settings, where it is one."""
    action: Literal["move", "delete", "hide"] | None = None
    """What the remedy does at `location`: moves a section, deletes passages, or hides a skill."""
    passages: tuple[FilePassage, ...] = ()
    obstacle: str = ""
    """Why the remedy must not be a patch, where the finder knows a reason."""
    saving: int = 0
    """How far this remedy alone lowers the total. It can be negative, if more text then fits."""
    id: str = ""
    is_forbidden: bool = False
    """The project's settings say that it fails `check`."""
    parts: tuple["Finding", ...] = ()
    """Set if it stands for several findings with one cause."""

    @property
    def each(self) -> tuple["Finding", ...]:
        """The findings whose remedies make up this one's."""
        return self.parts or (self,)

    @property
    def raises_cap(self) -> bool:
        return self.breaks_cap and bool(self.settings)


@dataclass(frozen=True, kw_only=True)
class Patch:
    text: str
    """A diff from the root of the repository. Empty if no remedy can be one."""
    applied: tuple[str, ...]
    refused: Mapping[str, str]
    """Why a remedy is left out, by its finding's id."""
    narrowed: tuple[str, ...]
    """The files that are shown with less context, to keep a secret out."""


@dataclass(frozen=True, kw_only=True)
class Revision:
    """What the client would load after some remedies and drops."""

    texts: Mapping[str, str]
    """By item id. An item can grow, where a cap had cut it."""
    covered: frozenset[str]
    """The findings whose remedies these texts allow for."""


@dataclass(frozen=True, kw_only=True)
class ListedSkill:
    """One skill's size as predicted, and as a transcript shows it was sent. None where absent."""

    name: str
    predicted: int | None
    sent: int | None


@dataclass(frozen=True, kw_only=True)
class AssumedModel:
    """The model that a client's caps were worked out for."""

    chosen: str
    """As the settings spell it. Empty if they name none."""
    model: str
    """What that stands for."""
    window: int


@dataclass(frozen=True, kw_only=True)
class OwnPart:
    """What the client itself adds to the first prompt. It is always an estimate."""

    source: Literal["transcript", "measured"]
    origin: str
    """The source, in words for the user."""
    items: tuple["Item", ...]

    @property
    def tokens(self) -> int:
        return sum(item.size or 0 for item in self.items)


@dataclass(frozen=True, kw_only=True)
class Review:
    client: str
    rules: str
    """The client versions that the loading rules describe."""
    has_caps: bool
    settings_file: str
    hiding_file: str
    """Where the settings that hide a skill go. A client may ignore them in `settings_file`."""
    assumed: AssumedModel | None = None
    """None if the client's caps do not depend on the model."""
    findings: tuple[Finding, ...] = ()
    """One for each place. Remedies are chosen from these."""
    causes: tuple[Finding, ...] = ()
    """The same findings as they are shown: those with one cause are joined."""
    forbids_findings: bool = False
    """The settings name some that fail `check`."""
    own_part: OwnPart | None = None
    patch: Callable[[frozenset[str]], Patch] | None = field(default=None, repr=False)
    """Takes the ids of findings."""
    revise: Callable[[frozenset[str], frozenset[str]], Revision] | None = field(
        default=None, repr=False
    )
    """Takes the ids of findings, and those of dropped items."""
    listing: tuple[ListedSkill, ...] = ()
    """Empty where no transcript shows a listing."""
    transcripts_examined: int = 0
    other_clients: tuple[str, ...] = ()
    """Those that have files here too."""
    reviewable_clients: tuple[str, ...] = ()
    """Every client that has a review, in alphabetical order."""

    @property
    def meant_by_all(self) -> frozenset[str]:
        """The findings that "all" stands for.

        Raising a cap saves nothing. A moved section may hold rules that must always be loaded,
        and only its reader can tell.
        """
        return frozenset(
            one.id for one in self.findings if not one.raises_cap and one.action != "move"
        )
