"""At most three changes that would have saved money, found by replaying a period's calls."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, kw_only=True)
class Advice:
    kind: Literal["compact", "unused", "trim"]
    change: str
    """What to do, in one line."""
    saving: float
    """Dollars in the period, at most. Savings overlap, so they may not be added up."""
    reason: str
    """What the replay found."""
    setting: str
    """The text to copy: a setting or a command."""
    where: str
    """Where that goes."""


def advice_for(conversations: Sequence[object], total: float) -> tuple[Advice, ...]:
    """The largest saving first. `total` is what the period cost."""
    return ()
