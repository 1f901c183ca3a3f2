"""What a passage's headings say of it: that it is about a task, or one of a numbered set."""

import re
from collections.abc import Iterator, Sequence

from ctxdu.sources.task.background import terms
from ctxdu.sources.task.background.passages import Passage

_MOST_UNDER_A_HEADING = 6  # Chosen: a heading over more is a chapter, not a subject.
_MOST_IN_A_SET = 6  # Chosen: a longer set is a catalogue, whose entries stand alone.
_SERIAL = re.compile(r"\W*([^\W\d]+) ?#?(?:\d+|[A-Z])\s*[:：.)–—-]")


def headed_by_words_of(text: str, passages: Sequence[Passage]) -> Iterator[Passage]:
    """Those under a heading of two words or more, such as "Error Handling", that the text uses."""
    phrases = terms.phrases_in(text)
    under: dict[tuple[str, str], list[Passage]] = {}
    for passage in passages:
        for heading in dict.fromkeys([*passage.above, passage.title]):
            under.setdefault((passage.path, heading), []).append(passage)
    for (_, heading), found in under.items():
        own = terms.phrases_in(heading)
        if own and own <= phrases and len(found) <= _MOST_UNDER_A_HEADING:
            yield from found


def parallel_to(passage: Passage, passages: Sequence[Passage]) -> list[Passage]:
    """Bug 1 and Bug 3, for Bug 2 under the same heading."""
    if not (series := _series(passage)):
        return []
    found = [one for one in passages if _series(one) == series]
    return found if len({one.title for one in found}) <= _MOST_IN_A_SET else []


def _series(passage: Passage) -> tuple[str, ...]:
    serial = _SERIAL.match(passage.title)
    return (passage.path, *passage.above, serial[1]) if serial else ()
