"""Compact lists of what a bundle does not hold, and where to find it."""

import re
from collections.abc import Iterable, Sequence

from ctxdu.model import Component, Item
from ctxdu.model.amounts import counted
from ctxdu.model.text import one_line

# Chosen so that a list never takes much of a small budget.
_MOST_PATHS = 8
_MOST_TITLES_A_PATH = 12
_MOST_TITLES_IF_CUT = 3
_TITLE_WIDTH = 40
_NOUNS = {"spec": "section", "code": "imported file", "task": "related task"}


def left_out_for_budget(component: Component, dropped: Sequence[Item]) -> str:
    noun = _NOUNS.get(component.name)
    number = counted(len(dropped), noun) if noun else counted(len(dropped), "entry", "entries")
    if component.name == "task":
        return f"({number} left out)"
    paths = [re.sub(r":\d+$", "", item.origin) for item in dropped]
    if component.name == "progress" and len(set(paths)) == 1:  # A file beside the spec.
        places = dropped[0].origin.rpartition("/")[2]
    elif len(dropped) == sum(not item.protected for item in component.items) > _MOST_TITLES_IF_CUT:
        # With no room for any of it, there is none for its titles either.
        places = listed((path, "") for path in paths)
    else:
        places = listed(((item.origin, item.label) for item in dropped), _MOST_TITLES_IF_CUT)
    return f"({number} left out for the budget{': ' if places else ''}{places})"


def listed(entries: Iterable[tuple[str, str]], most: int = _MOST_TITLES_A_PATH) -> str:
    """Places and their titles, with each path once: "design.md:12 Storage, 40 Errors; plan.md"."""
    by_path: dict[str, list[str]] = {}
    for place, title in entries:
        path, _, line = place.rpartition(":")
        if line.isdigit():
            by_path.setdefault(path, []).append(f"{line} {one_line(title, _TITLE_WIDTH)}")
        elif place:
            by_path.setdefault(place, [])
    paths = [
        f"{path}:{_first(lines, most, ', ')}" if lines else path for path, lines in by_path.items()
    ]
    return _first(paths, _MOST_PATHS, "; ")


def _first(texts: Sequence[str], most: int, separator: str) -> str:
    more = f" and {len(texts) - most} more" if len(texts) > most else ""
    return separator.join(texts[:most]) + more
