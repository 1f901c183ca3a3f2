"""Writes cache breaks over the top row of the timeline's chart."""

from collections.abc import Mapping

from rich.text import Text

from ctxdu.model.spend import PricedBreak
from ctxdu.outputs.spend import dollars

_MARK = "$"
BREAK_LEGEND = f"{_MARK} cache break"


def with_break_marks(row: Text, breaks: Mapping[int, PricedBreak], style: str) -> Text:
    """`breaks` are by column. Each says as much as fits in the blank cells to its right."""
    for column in sorted(breaks, reverse=True):
        after = row.plain[column + 1 :]
        room = len(after) - len(after.lstrip(" "))
        label = next((one for one in _labels(breaks[column]) if len(one) <= room), _MARK)
        row = row[:column] + Text(label, style) + row[column + len(label) :]
    return row


def _labels(found: PricedBreak) -> list[str]:
    """The longest first."""
    price = _MARK if found.cost is None else dollars(found.cost)
    # Never the cause alone: "$0.29 compaction" would read as the price of compacting.
    without_cause = [f"{price} cache break", price]
    if found.cause == "unknown":
        return without_cause
    cause = found.cause.replace("_", " ")
    return [f"{price} cache break: {cause}", *without_cause]
