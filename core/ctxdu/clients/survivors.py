"""What a client carries across a compaction."""

from collections.abc import Sequence
from dataclasses import dataclass

from ctxdu.model.fitted import FittedItem


@dataclass(frozen=True, kw_only=True)
class Survivors:
    """Their size, and phrases that tell the user what happens to what."""

    tokens: int
    reloaded: tuple[str, ...] = ()
    cut: tuple[str, ...] = ()
    lost: tuple[str, ...] = ()


def instruction_tokens(items: Sequence[FittedItem]) -> int:
    roles = ("instructions", "invoked_skill", "skill")
    return sum(row.tokens for row in items if row.item.role in roles)
