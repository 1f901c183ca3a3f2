"""The screen's search of a whole log: read once, and searched again as the words change."""

from functools import cache
from itertools import islice
from threading import Lock

from ctxdu.compaction.logged_items import LoggedItem
from ctxdu.compaction.recall import best_matches
from ctxdu.inspection import Inspection
from ctxdu.inspection.recalling import whole_log
from ctxdu.model.context import Item
from ctxdu.outputs.masking import outgoing
from ctxdu.outputs.recall import standing
from ctxdu.text.phrases import Query

_MOST_ROWS = 100  # Chosen: each must be masked, and more words find the rest.
_MOST_PROBLEMS = 3


class LogSearch:
    def __init__(self, inspection: Inspection) -> None:
        self._inspection = inspection
        self._items: list[LoggedItem] | None = None
        self._problems: list[str] = []
        self._reading = Lock()
        self._hide = cache(outgoing)

    def matches(self, query: Query) -> tuple[Item, ...]:
        """Slow, so it is for a thread."""
        with self._reading:
            if self._items is None:
                self._items, self._problems = whole_log(self._inspection)
        return tuple(
            Item(
                id=match.reference,
                label=match.label,
                text=match.text,
                note=standing(match),
                origin=match.log.path,
                time=match.time,
            )
            for match in islice(best_matches(self._items, query, self._hide), _MOST_ROWS)
        )

    def new_problems(self) -> list[str]:
        problems, self._problems = self._problems, []
        return problems[:_MOST_PROBLEMS]
