"""Notices a new transcript beside the one that is open."""

from pathlib import Path

from ctxdu.inspection import Inspection
from ctxdu.model import Context


class Neighbours:
    """After /clear the agent writes to a new file, and the old one only looks live."""

    def __init__(self) -> None:
        self._transcript: Path | None = None
        self._names: set[str] = set()

    def has_newcomer(self, inspection: Inspection, context: Context) -> bool:
        """Whether one has appeared since this was last asked about the same transcript."""
        path = inspection.source.path
        if path is None or context.facts.transcript is None:
            return False
        try:
            names = {other.name for other in path.parent.iterdir() if other.suffix == path.suffix}
        except OSError:
            return False
        has_newcomer = path == self._transcript and bool(names - self._names)
        self._transcript = path
        self._names = names
        return has_newcomer
