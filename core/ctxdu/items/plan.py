"""A plan's steps as items: finished steps go first, and the current one last."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from ctxdu.items.document import LABEL_WIDTH, document_ladder, section_label
from ctxdu.items.ids import Ids
from ctxdu.items.plan_steps import Note, PlanEntry, PlanStep
from ctxdu.items.results import Result, evenly
from ctxdu.model import Count, Item, Ladder, Level, Rank, Stage, Step, SummaryVerbosity
from ctxdu.model.amounts import counted
from ctxdu.model.text import ends_in_colon, one_line
from ctxdu.model.work import Todo
from ctxdu.shorten.document import Document
from ctxdu.shorten.text import GAP, has_negation, shorten_text

_SHORT_STEP = 24  # Tokens for about one line.
_LEAST_STEP = 8  # Tokens for the checkbox and the first few words.
# Even the current step's heading goes before that step is cut to a few words.
_LAST_HEADING_RANK: Rank = (Stage.VITAL_STUB, 1)


class Plan:
    """The items of a plan, its todos, and the line that stands for those that were dropped."""

    def __init__(self, entries: Sequence[PlanEntry]) -> None:
        ids = Ids("plan")
        ranks = _drop_ranks(entries)
        has_steps = any(isinstance(entry, PlanStep) for entry in entries)
        self.items = tuple(
            _item(entry, ids, position, ranks[position], has_steps)
            for position, entry in enumerate(entries)
        )
        self.todos = tuple(
            Todo(title=entry.title, status=entry.status, item=item.id)
            for entry, item in zip(entries, self.items, strict=True)
            if isinstance(entry, PlanStep)
        )
        self._statuses = {todo.item: todo.status for todo in self.todos}

    def marker(self, dropped: Sequence[Item]) -> str:
        states = [self._statuses.get(item.id) for item in dropped]
        kinds = (
            (states.count("done"), "done step"),
            (states.count("cancelled"), "cancelled step"),
            (states.count("open") + states.count("active"), "more open step"),
        )
        parts = [counted(number, noun) for number, noun in kinds if number]
        return f"({' and '.join(parts)} omitted)" if parts else GAP


def _drop_ranks(entries: Sequence[PlanEntry]) -> list[Rank]:
    """Notes, finished steps from the first, open ones from the last, and then the current one.

    A heading goes only after its last step, so that no step ends up under another's heading.
    """
    steps = {index: entry for index, entry in enumerate(entries) if isinstance(entry, PlanStep)}
    current = [index for index, step in steps.items() if step.status == "active"]
    current = current or [index for index, step in steps.items() if step.status == "open"][:1]
    ranks = [_drop_rank(entry, index, index in current) for index, entry in enumerate(entries)]
    headings: dict[int, int] = {}  # The position of the heading in force at each level.
    lead_in: list[int] = []
    for index, entry in enumerate(entries):
        if isinstance(entry, Note):
            lead_in = [index] if _lead_in(entry.section.text) else []
            if level := entry.section.level:
                headings = {outer: at for outer, at in headings.items() if outer < level}
                headings[level] = index
        elif isinstance(entry, PlanStep):
            just_after_the_step = (*ranks[index], 1)
            for heading in headings.values():
                ranks[heading] = max(ranks[heading], min(just_after_the_step, _LAST_HEADING_RANK))
            for note in lead_in:
                ranks[note] = max(ranks[note], just_after_the_step)
    return ranks


def _lead_in(note: str) -> str:
    """The note's last line, if the steps below would mean something else without it."""
    last = note.rstrip().rpartition("\n")[2]
    is_ban = has_negation(last) and last.startswith(("#", "**"))
    return last if is_ban or ends_in_colon(last) else ""


def _drop_rank(entry: PlanEntry, index: int, is_current: bool) -> Rank:
    if isinstance(entry, Note):
        return (Stage.DROP, -2, -index)
    if isinstance(entry, Result):
        return (Stage.DROP, 0, -index)
    if is_current:
        return (Stage.VITAL_DROP, 0, -index)
    if entry.status == "open":
        return (Stage.VITAL_STUB, 0, -index)
    return (Stage.DROP, -1, index)


def _item(entry: PlanEntry, ids: Ids, position: int, drop: Rank, has_steps: bool) -> Item:
    if isinstance(entry, PlanStep):
        label = one_line(entry.title, LABEL_WIDTH)
        ladder = partial(_step_ladder, entry, position, drop)
        note = "" if entry.status == "open" else entry.status.replace("active", "in progress")
        return Item(
            id=ids.next(entry.title),
            label=label,
            text=entry.text,
            ladder=ladder,
            origin=entry.origin,
            note=note,
        )
    if isinstance(entry, Result):
        ladder = partial(_value_ladder, entry, drop)
        return Item(
            id=ids.next(entry.name),
            label=entry.name,
            text=entry.text,
            ladder=ladder,
            origin=entry.origin,
        )
    section = entry.section
    text = section.text.strip("\n")
    ladder = partial(_note_ladder, Document(text), position, drop, has_steps)
    return Item(
        id=ids.next(section.title or "note"),
        label=section_label(section),
        text=text,
        ladder=ladder,
        origin=entry.origin,
    )


def _step_ladder(step: PlanStep, position: int, drop: Rank, level: Level, count: Count) -> Ladder:
    is_open = step.status in ("open", "active")
    is_current = drop[0] == Stage.VITAL_DROP

    def details(room: int) -> str:
        return max(shorten_text(step.text, room, count), step.line, key=len)

    def words(least: int, room: int) -> str:
        return shorten_text(step.line, max(room, least), count)

    if is_open:
        steps = [
            Step(
                (Stage.SUMMARY, is_current, -position), "details go before any step does", details
            ),
            Step(
                (Stage.DROP, 2, is_current, -position),
                "only its first words fit",
                partial(words, _SHORT_STEP),
            ),
            Step((Stage.VITAL_STUB, 2), "only its first words fit", partial(words, _LEAST_STEP)),
            Step(drop, "no room left" if is_current else "earlier open steps need the room"),
        ]
    else:
        steps = [
            Step((Stage.DETAIL,), "the step is finished", details),
            Step(drop, "the step is finished"),
        ]
    tops: dict[Level, str] = {
        SummaryVerbosity.MINIMAL: step.line if is_open else "",
        SummaryVerbosity.STANDARD: step.line,
    }
    return Ladder(tops.get(level, step.text), tuple(steps))


def _note_ladder(
    document: Document, position: int, drop: Rank, has_steps: bool, level: Level, count: Count
) -> Ladder:
    ranks = [(stage, -position) for stage in (Stage.DETAIL, Stage.SUMMARY, Stage.STUB)]
    ladder = document_ladder(document, ranks, level, count)
    is_noise = has_steps and level is SummaryVerbosity.MINIMAL
    lead_in = _lead_in(document.text) if has_steps else ""

    def with_lead_in(text: str) -> str:
        is_there = text.rstrip().endswith(lead_in)
        return text if is_there else f"{text.rstrip()}\n{lead_in}".lstrip()

    def keeping_it(step: Step) -> Step:
        shorten = step.shorten or str
        return replace(step, shorten=lambda room: with_lead_in(shorten(room)))

    steps = (*map(keeping_it, ladder.steps), Step(drop, "the steps need the room"))
    return Ladder(with_lead_in("" if is_noise else ladder.top), steps)


def _value_ladder(value: Result, drop: Rank, level: Level, count: Count) -> Ladder:
    steps = (
        *evenly(value, Stage.SUMMARY, level, count),
        Step(drop, "earlier parts of the plan need the room"),
    )
    return Ladder(value.at(level, count), steps)
