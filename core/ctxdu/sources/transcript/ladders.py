"""The order in which a transcript is cut. Only a budget that the user sets takes these steps.

What shortens text is imported late, since the status line never cuts.
"""

from collections.abc import Sequence

from ctxdu.clients.events import Entry
from ctxdu.model import Count, Ladder, Level, Stage, Step

_ERROR_AND_CAUSE = 200  # Tokens.
_STUB = 40  # Tokens for what a result was, and a few of its names.
_STANDING_ORDERS = ("instructions", "summary", "memory", "plan")


def used_again(entries: Sequence[Entry]) -> set[int]:
    """The positions of the results about a file that a later call works on."""
    later: set[str] = set()
    found = set()
    for index, entry in reversed(list(enumerate(entries))):
        if entry.tool and entry.kind == "call":
            later.update(entry.tool.paths)
        elif entry.tool and later.intersection(entry.tool.paths):
            found.add(index)
    return found


def entry_ladder(
    entry: Entry, text: str, call: int, is_referred_to: bool, level: Level, count: Count
) -> Ladder:
    if entry.kind != "result":
        return Ladder(text, (_drop(entry, call),))

    from ctxdu.pruning.results import Result
    from ctxdu.shorten.output import shorten_output, standout_lines, without_routine
    from ctxdu.shorten.stub import stub

    def essentials(room: int) -> str:
        if entry.failed or standout_lines(text):
            return shorten_output(text, max(room, _ERROR_AND_CAUSE), count)
        if room > _STUB:
            return shorten_output(text, room, count)
        return stub(entry.tool.label if entry.tool else "a result", text, _STUB, count)

    stage = Stage.STUB if is_referred_to or entry.failed else Stage.SUMMARY
    steps = (
        Step(
            (Stage.DETAIL, call),
            "routine lines were replaced by a count",
            lambda _: without_routine(text),
        ),
        Step((stage, call), "only its errors and names fit your budget", essentials),
        _drop(entry, call),
    )
    return Ladder(Result("", "", text).at(level, count) if level else text, steps)


def _drop(entry: Entry, call: int) -> Step:
    from ctxdu.shorten import signals

    if entry.kind == "request":
        return Step((Stage.VITAL_DROP, call), "your budget has no room even for your own words")
    if entry.kind in _STANDING_ORDERS or (entry.tool and entry.tool.action == "plan"):
        return Step((Stage.VITAL_STUB, 1, call), "your budget has no room even for this")
    if entry.failed:
        return Step((Stage.VITAL_STUB, 0, call), "your budget has no room for this error")
    if entry.kind == "reply" and signals.is_finding(entry.text):
        return Step((Stage.VITAL_STUB, 0, call), "your budget has no room for this finding")
    if entry.kind in ("thinking", "notice"):
        return Step((Stage.SUMMARY, call), "thinking and notices go before the work itself")
    return Step((Stage.DROP, call), "newer steps need the room in your budget")
