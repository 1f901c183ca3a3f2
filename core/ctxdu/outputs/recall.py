"""What recall found, as text or as JSON, and how much of it a budget holds."""

from bisect import bisect_left
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from itertools import islice
from typing import Any

from ctxdu.model.errors import CtxduError
from ctxdu.model.recalled import Recalled
from ctxdu.model.text import ELLIPSIS
from ctxdu.outputs.wording import iso_time, local_time

_FIRST_BATCH = 16
_MOST_CHARACTERS_A_TOKEN = 20  # Chosen: only a long run of one character has more.


@dataclass(frozen=True, kw_only=True)
class RecallPage:
    matches: tuple[Recalled, ...] = ()
    has_more: bool = False
    """The budget left out matches, or the rest of an item."""
    rest: str = ""
    """The command that prints the rest of an item."""


Fits = Callable[[RecallPage], bool]


def page_of_matches(matches: Iterable[Recalled], fits: Fits) -> RecallPage:
    """As many as fit, in their order. If even the first does not, the start of it."""
    remaining = iter(matches)
    taken = tuple(islice(remaining, _FIRST_BATCH))
    # Counting is slow, and so is making a match, so their number is doubled and then bisected.
    while fits(RecallPage(matches=taken)):
        if not (further := tuple(islice(remaining, len(taken)))):
            return RecallPage(matches=taken)
        taken += further
    if not taken:
        return _checked(RecallPage(), fits)

    def first(number: int) -> RecallPage:
        return RecallPage(matches=taken[:number], has_more=True)

    return _longest(first, len(taken), fits) if fits(first(1)) else _start_of(taken[0], fits)


def _start_of(match: Recalled, fits: Fits) -> RecallPage:
    def cut_at(end: int) -> RecallPage:
        return RecallPage(
            matches=(replace(match, text=match.text[:end] + ELLIPSIS),), has_more=True
        )

    return _longest(cut_at, len(match.text), fits)


def page_of_item(item: Recalled, start: int, budget: int, fits: Fits, command: str) -> RecallPage:
    """Its text from `start`. `command` is the one that asked for it, without `--from`."""
    text = item.text[start:]

    def cut_at(end: int) -> RecallPage:
        rest = f"{command} --from {start + end}" if end < len(text) else ""
        return RecallPage(matches=(replace(item, text=text[:end]),), has_more=bool(rest), rest=rest)

    most = min(len(text), budget * _MOST_CHARACTERS_A_TOKEN)
    return cut_at(most) if fits(cut_at(most)) else _longest(cut_at, most, fits)


def _longest(cut_at: Callable[[int], RecallPage], most: int, fits: Fits) -> RecallPage:
    end = bisect_left(range(1, most), True, key=lambda end: not fits(cut_at(end)))
    return _checked(cut_at(max(1, end)), fits)


def _checked(page: RecallPage, fits: Fits) -> RecallPage:
    if not fits(page):
        raise CtxduError("the budget is too small to hold anything; raise --budget")
    return page


def clock(time: float | None, *, with_date: bool = True) -> str:
    """In the local time zone. Empty if it is not known."""
    moment = local_time(time or None)
    return moment.strftime("%Y-%m-%d %H:%M" if with_date else "%H:%M") if moment else ""


def standing(match: Recalled) -> str:
    return "in context" if match.in_context else "not in context"


def matches_text(page: RecallPage, searched: str | None) -> str:
    """A match from another log than the one that was `searched` names it."""
    blocks = []
    for match in page.matches:
        facts = clock(match.time), match.label, standing(match), match.reference
        place = [] if match.log.path == searched else [f"in {match.log.path}"]
        lines = [f"  {line}".rstrip() for line in match.text.splitlines()]
        blocks.append("\n".join([" · ".join(filter(None, facts)), *place, *lines]))
    more = " More was left out: add words, or raise --budget." if page.has_more else ""
    ending = f"`ctxdu recall --id ID` prints one whole.{more}\n"
    return "\n\n".join([*blocks, ending]) if blocks else ""


def item_text(page: RecallPage) -> str:
    text = page.matches[0].text
    if page.rest:
        return f"{text}\n[Cut to fit the budget. The rest: {page.rest}]\n"
    return text if text.endswith("\n") else f"{text}\n"


def recall_json(page: RecallPage) -> dict[str, Any]:
    matches = [
        {
            "id": match.reference,
            "path": match.log.path,
            "time": iso_time(match.time or None),
            "label": match.label,
            "in_context": match.in_context,
            "text": match.text,
        }
        for match in page.matches
    ]
    return {
        "schema": 1,
        "kind": "recall",
        "matches": matches,
        "more": page.has_more,
        "rest": page.rest or None,
    }
