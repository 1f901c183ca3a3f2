"""Sections of a document as items."""

from collections.abc import Sequence
from functools import partial

from ctxdu.model.context import Count, Item, Ladder, Level, Rank, Stage, Step, SummaryVerbosity
from ctxdu.model.text import one_line
from ctxdu.pruning.documents import Document
from ctxdu.pruning.files import output_ladder
from ctxdu.pruning.ids import Ids
from ctxdu.pruning.importance import Importance
from ctxdu.pruning.output import is_output
from ctxdu.pruning.prose import shorten_text
from ctxdu.text.markdown import Section, sections
from ctxdu.text.sentences import first_sentence
from ctxdu.text.signs import has_requirement

LABEL_WIDTH = 80  # One line of a narrow terminal.
_FLOORS: dict[Level, Importance] = {
    SummaryVerbosity.MINIMAL: Importance.REQUIREMENT,
    SummaryVerbosity.STANDARD: Importance.LEAD,
}
_LEAST_STUB = 4  # Tokens for a word or two and the marker.


def document_items(text: str, ids: Ids, origin: str = "") -> list[Item]:
    found = sections(text)
    return [
        section_item(section, ids, origin, position, binds)
        for position, (section, binds) in enumerate(zip(found, _binding(found), strict=True))
    ]


def _binding(found: Sequence[Section]) -> list[bool]:
    """Whether each section, or one below it, holds a requirement: its heading must stay too."""
    binds = [has_requirement(section.text) for section in found]
    above: list[int] = []
    for index, section in enumerate(found):
        while above and found[above[-1]].level >= section.level:
            above.pop()
        for parent in above:
            binds[parent] = binds[parent] or binds[index]
        if section.level:
            above.append(index)
    return binds


def section_label(section: Section) -> str:
    return one_line(section.title or section.text, LABEL_WIDTH) or "blank lines"


def section_item(
    section: Section, ids: Ids, origin: str, position: int, binds: bool = False
) -> Item:
    binds = binds or has_requirement(section.text)
    ladder = partial(_section_ladder, Document(section.text), position, binds)
    place = f"{origin}:{section.line}" if origin else ""
    return Item(
        id=ids.next(section.title or "text"),
        label=section_label(section),
        text=section.text,
        ladder=ladder,
        origin=place,
    )


def document_ladder(
    document: Document, ranks: Sequence[Rank], level: Level, count: Count
) -> Ladder:
    """Down to the lead and lists, to the requirements, to the heading: one step for each rank."""
    has_requirements = has_requirement(document.text)
    floors = (
        (Importance.LEAD, "only its first paragraph and lists are kept"),
        (
            Importance.REQUIREMENT,
            "only its requirements are kept" if has_requirements else "it states no requirement",
        ),
        (Importance.HEADING, "only its heading is kept"),
    )
    steps = (
        Step(rank, reason, partial(document.within, count=count, floor=floor))
        for rank, (floor, reason) in zip(ranks, floors, strict=False)
    )
    return Ladder(_at_level(document, level), tuple(steps))


def _at_level(document: Document, level: Level) -> str:
    if level not in _FLOORS:
        return document.text
    text = document.down_to(_FLOORS[level])
    # Text with neither heading nor requirement would otherwise be a bare marker.
    return text if any(map(str.isalnum, text)) else first_sentence(document.text) + " …\n"


def _section_ladder(
    document: Document, position: int, binds: bool, level: Level, count: Count
) -> Ladder:
    """Documents lead with what matters. Bare headings go before any requirement does."""
    last = (Stage.DROP, binds, -position)
    if is_output(document.text):
        return output_ladder(document.text, last if position else (Stage.VITAL_DROP,), level, count)
    ranks = [(Stage.DETAIL, -len(document.text)), (Stage.SUMMARY, -position), last]
    ladder = document_ladder(document, ranks, level, count)
    is_first = position == 0
    if not is_first:
        return Ladder(ladder.top, (*ladder.steps, Step(last, "earlier sections need the room")))

    def first_words(room: int) -> str:
        return shorten_text(ladder.top, max(room, _LEAST_STUB), count)

    stub = Step((Stage.VITAL_STUB,), "only its first words fit", first_words)
    return Ladder(ladder.top, (*ladder.steps, stub, Step((Stage.VITAL_DROP,), "no room left")))
