"""Sections of a document as items."""

from collections.abc import Sequence
from functools import partial

from ctxdu.items.ids import Ids
from ctxdu.model import Item, Ladder, Level, Stage, Step, SummaryVerbosity
from ctxdu.shorten.markdown import Document, Section, Tier, sections
from ctxdu.shorten.text import first_sentence, one_line, shorten_text
from ctxdu.tokens import Count

LABEL_WIDTH = 80
_FLOORS: dict[Level, Tier] = {
    SummaryVerbosity.MINIMAL: Tier.REQUIREMENT,
    SummaryVerbosity.STANDARD: Tier.LEAD,
}
_LEAST_STUB = 4


def document_items(text: str, ids: Ids, origin: str = "") -> list[Item]:
    return [
        section_item(section, ids, origin, position)
        for position, section in enumerate(sections(text))
    ]


def section_label(section: Section) -> str:
    return one_line(section.title or section.text, LABEL_WIDTH) or "blank lines"


def section_item(section: Section, ids: Ids, origin: str, position: int) -> Item:
    """Documents lead with what matters, so deep and late sections are the first to be dropped."""
    size = len(section.text)
    ranks = [(Stage.DETAIL, -size), (Stage.SUMMARY, -size), (Stage.STUB, -position)]
    ladder = partial(_section_ladder, Document(section.text), ranks, section.level, position)
    place = f"{origin}:{section.line}" if origin else ""
    return Item(
        ids.next(section.title or "text"), section_label(section), section.text, ladder, place
    )


def document_ladder(
    document: Document, ranks: Sequence[tuple[float, ...]], level: Level, count: Count
) -> Ladder:
    """Down to the lead and lists, to the requirements, to the heading: one step for each rank."""
    floors = (
        (Tier.LEAD, "lead and lists only"),
        (Tier.REQUIREMENT, "requirements only"),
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


def _section_ladder(
    document: Document,
    ranks: Sequence[tuple[float, ...]],
    depth: int,
    position: int,
    level: Level,
    count: Count,
) -> Ladder:
    ladder = document_ladder(document, ranks, level, count)
    if position:
        last: tuple[Step, ...] = (Step((Stage.DROP, -depth, -position), "late or deep section"),)
    else:
        last = (
            Step(
                (Stage.VITAL_STUB,),
                "first words only",
                lambda room: shorten_text(ladder.top, max(room, _LEAST_STUB), count),
            ),
            Step((Stage.VITAL_DROP,), "no room left"),
        )
    return Ladder(ladder.top, (*ladder.steps, *last))
