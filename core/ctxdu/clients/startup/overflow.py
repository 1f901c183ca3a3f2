"""A listing that is over its budget, where taking one skill out makes room for the others."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field, replace
from pathlib import Path

from ctxdu.clients.startup.loaded import Listed
from ctxdu.clients.startup.site import Loss


@dataclass(frozen=True, kw_only=True)
class Overflow(Loss):
    whole: list[Listed] = field(repr=False)
    """The entries that share the budget, as they were before it was applied."""
    shrink: Callable[[list[Listed]], object] = field(repr=False)
    """Applies the budget to a listing, in place."""

    def relisted(self, without: Collection[Path]) -> list[Listed]:
        """What the client would list if these skills were gone."""
        listing = [replace(listed) for listed in self.whole if listed.path not in without]
        self.shrink(listing)
        return listing
