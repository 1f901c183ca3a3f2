"""Rates the entries of structured data: failures, odd rows and status keys stay longest."""

import re
from collections.abc import Hashable, Iterator
from typing import Any

from ctxdu.shorten import signals
from ctxdu.shorten.excerpt import excerpt_of
from ctxdu.shorten.line_worth import LineWorth
from ctxdu.shorten.oddity import LEAST_ALIKE, odd_in_column

_STATUS_KEY = re.compile(
    r"(?:^|[_ -])(?:status|state|success|ok|passed|outcome|conclusion|verdict|health|level|severity"
    r"|(?:exit|return|status)_?code)$"
)
_ERROR_KEY = re.compile(
    r"(?:^|_|is)(?:errors?|exception|failures?|failed|traceback)(?:_?message)?$"
)
_NAME_KEY = re.compile(r"(?:^|_)(?:id|name|title|path|file|test|nodeid|key|host|message|reason)$")
_BAD_STATE = re.compile(r"fail|error|fatal|crash|unhealthy|down$|degraded|time.?out|denied|false$")
_SHORT_VALUE = 40  # Characters. A longer text is no state, so it is compared by its type alone.


class DataWorth:
    """The worth of each entry of one value, worked out once."""

    def __init__(self) -> None:
        self._rated: dict[int, list[LineWorth]] = {}

    def of_entries(self, parent: dict[str, Any] | list[Any]) -> list[LineWorth]:
        if id(parent) not in self._rated:
            self._rated[id(parent)] = self._rate(parent)
        return self._rated[id(parent)]

    def of(self, value: Any) -> LineWorth:
        if isinstance(value, str):
            return _of_text(value)
        if not isinstance(value, dict | list):
            return LineWorth.PLAIN
        best = max(self.of_entries(value), default=LineWorth.PLAIN)
        return best if best >= LineWorth.ODD else LineWorth.PLAIN

    def _rate(self, parent: dict[str, Any] | list[Any]) -> list[LineWorth]:
        if isinstance(parent, dict):
            values = list(parent.values())
            worths = [
                max(_of_key(str(key), child), self.of(child)) for key, child in parent.items()
            ]
        else:
            values = parent
            worths = list(map(self.of, parent))
        for index, key in _odd_rows(values):
            worths[index] = max(worths[index], LineWorth.ODD)
            row = values[index]
            if isinstance(row, dict) and key in row:
                inner = self.of_entries(row)
                position = list(row).index(key)
                inner[position] = max(inner[position], LineWorth.ODD)
        return worths


def _of_text(text: str) -> LineWorth:
    if "\n" in text:
        best = max(excerpt_of(text).worths)
        return best if best >= LineWorth.ODD else LineWorth.PLAIN
    if signals.is_error(text) and not signals.is_passing(text):
        return LineWorth.ERROR
    is_finding = " " in text and signals.is_finding(text)
    return LineWorth.FINDING if is_finding else LineWorth.PLAIN


def _of_key(key: str, value: Any) -> LineWorth:
    key = key.lower()
    if _ERROR_KEY.search(key):
        return LineWorth.ERROR if value else LineWorth.PLAIN
    if isinstance(value, str | list) and value and _is_finding_key(key):
        return LineWorth.FINDING
    if isinstance(value, dict | list):
        return LineWorth.PLAIN
    if _STATUS_KEY.search(key):
        is_bad_exit = key.startswith(("exit", "return")) and str(value) not in ("0", "None")
        return (
            LineWorth.ERROR
            if is_bad_exit or _BAD_STATE.match(str(value).lower())
            else LineWorth.TALLY
        )
    return LineWorth.OUTLINE if _NAME_KEY.search(key) else LineWorth.PLAIN


def _is_finding_key(key: str) -> bool:
    return (
        key.startswith(("finding", "hypothesis"))
        or signals.gives_a_cause(key)
        or signals.sets_a_rule(key)
    )


def _odd_rows(rows: list[Any]) -> Iterator[tuple[int, str]]:
    """The position of each odd row, with the key that makes it so."""
    if len(rows) < LEAST_ALIKE:
        return
    tables = [_cells(row) for row in rows]
    keys = {key: None for cells in tables for key in cells}
    if len(keys) > 2 * max(map(len, tables)):
        return  # These are not rows of one table.
    for key in keys:
        column = [cells.get(key) for cells in tables]
        yield from ((index, key) for index in odd_in_column(column))


def _cells(row: Any) -> dict[str, Hashable]:
    if isinstance(row, list):
        row = {str(position): cell for position, cell in enumerate(row)}
    if not isinstance(row, dict):
        return {"": _comparable(row)}
    cells: dict[str, Hashable] = {}
    for key, value in row.items():
        if isinstance(value, dict):
            cells |= {f"{key}.{inner}": _comparable(cell) for inner, cell in value.items()}
        else:
            cells[key] = _comparable(value)
    return cells


def _comparable(value: Any) -> Hashable:
    if isinstance(value, dict | list):
        return bool(value)
    return "long text" if len(str(value)) > _SHORT_VALUE else str(value)
