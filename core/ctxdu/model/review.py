"""What a pre-run review finds, besides sizes."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class Location:
    path: str
    line: int = 1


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
    id: str = ""


@dataclass(frozen=True, kw_only=True)
class ListedSkill:
    """One skill's size as predicted, and as a transcript shows it was sent. None where absent."""

    name: str
    predicted: int | None
    sent: int | None


@dataclass(frozen=True, kw_only=True)
class Review:
    client: str
    rules: str
    """The client versions that the loading rules describe."""
    has_caps: bool
    settings_file: str
    findings: tuple[Finding, ...] = ()
    listing: tuple[ListedSkill, ...] = ()
    """Empty where no transcript shows a listing."""
    transcripts_examined: int = 0
    other_clients: tuple[str, ...] = ()
    """Those that have files here too."""
    reviewable_clients: tuple[str, ...] = ()
    """Every client that has a review, in alphabetical order."""
