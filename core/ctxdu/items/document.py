"""Sections of a document as items."""

from collections.abc import Sequence
from functools import partial

from ctxdu.items.ids import Ids
from ctxdu.model import Count, Item, Ladder, Level, Rank, Stage, Step, SummaryVerbosity
from ctxdu.model.text import one_line
from ctxdu.shorten.markdown import Document, Section, Tier, has_requirement, sections
from ctxdu.shorten.text import first_sentence, shorten_text

LABEL_WIDTH = 80  # One line of a narrow terminal.
_FLOORS: dict[Level, Tier] = {
    SummaryVerbosity.MINIMAL: Tier.REQUIREMENT,
    SummaryVerbosity.STANDARD: Tier.LEAD,
}
_LEAST_STUB = 4  # Tokens for a word or two and the marker.


def document_items(text: str, ids: Ids, origin: str = "") -> list[Item]:
    return [
        section_item(section, ids, origin, position)
        for position, section in enumerate(sections(text))
    ]


def section_label(section: Section) -> str:
    return one_line(section.title or section.text, LABEL_WIDTH) or "blank lines"


def section_item(section: Section, ids: Ids, origin: str, position: int) -> Item:
    ladder = partial(_section_ladder, Document(section.text), position)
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
        (Tier.LEAD, "lead and lists only"),
        (Tier.REQUIREMENT, "requirements only" if has_requirements else "too long"),
        (Tier.HEADING, "heading only"),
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


def _section_ladder(document: Document, position: int, level: Level, count: Count) -> Ladder:
    """Documents lead with what matters. Bare headings go before any requirement does."""
    last = (Stage.DROP, has_requirement(document.text), -position)
    ranks = [(Stage.DETAIL, -len(document.text)), (Stage.SUMMARY, -position), last]
    ladder = document_ladder(document, ranks, level, count)
    is_first = position == 0
    if not is_first:
        return Ladder(ladder.top, (*ladder.steps, Step(last, "later section")))

    def first_words(room: int) -> str:
        return shorten_text(ladder.top, max(room, _LEAST_STUB), count)

    stub = Step((Stage.VITAL_STUB,), "first words only", first_words)
    return Ladder(ladder.top, (*ladder.steps, stub, Step((Stage.VITAL_DROP,), "no room left")))
