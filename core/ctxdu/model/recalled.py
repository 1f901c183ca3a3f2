"""What a search of a log gives back."""

from dataclasses import dataclass

from ctxdu.model.facts import Link


@dataclass(frozen=True, kw_only=True)
class Recalled:
    """An item of a log, with its secrets masked."""

    reference: str
    log: Link
    time: float | None
    label: str
    in_context: bool
    """The agent still has all of it."""
    text: str
