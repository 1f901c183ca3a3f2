"""For keys that step through a few settings."""

from collections.abc import Sequence
from typing import TypeVar

Setting = TypeVar("Setting")


def following(current: Setting, cycle: Sequence[Setting]) -> Setting:
    """The first comes after the last, and after one that is not in the cycle."""
    if current not in cycle:
        return cycle[0]
    return cycle[(cycle.index(current) + 1) % len(cycle)]
