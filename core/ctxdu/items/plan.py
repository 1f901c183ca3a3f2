"""A plan's steps as items: finished steps go first, and the current one last."""

from collections.abc import Sequence
from functools import partial

from ctxdu.amounts import counted
from ctxdu.facts import Todo
from ctxdu.items.document import LABEL_WIDTH, document_ladder, section_label
from ctxdu.items.ids import Ids
from ctxdu.items.plan_steps import Note, PlanEntry, PlanStep
from ctxdu.items.results import Result, evenly
from ctxdu.model import Item, Ladder, Level, Stage, Step, SummaryVerbosity
from ctxdu.shorten.markdown import Document
from ctxdu.shorten.text import GAP, one_line, shorten_text
from ctxdu.tokens import Count

_SHORT_STEP, _LEAST_STEP = 24, 8


class Plan:
    """The items of a plan, its todos, and the line that stands for those that were dropped."""

    def __init__(self, entries: Sequence[PlanEntry]) -> None:
        ids = Ids("plan")
        steps = [(index, e) for index, e in enumerate(entries) if isinstance(e, PlanStep)]
        current = [index for index, step in steps if step.status == "active"]
        current = current or [index for index, step in steps if step.status == "open"][:1]
        # The heading over an open step says which phase it is in.
        current += [
            index - 1
            for index, step in steps
            if step.status == "open" and index and isinstance(entries[index - 1], Note)
        ]
        self.items = tuple(
            _item(entry, ids, position, bool(steps), position in current)
            for position, entry in enumerate(entries)
        )
        self.todos = tuple(
            Todo(entry.title, entry.status, item.id)
            for entry, item in zip(entries, self.items, strict=True)
            if isinstance(entry, PlanStep)
        )
        self._is_open = {todo.item: todo.is_open for todo in self.todos}

    def marker(self, dropped: Sequence[Item]) -> str:
        states = [self._is_open.get(item.id) for item in dropped]
        kinds = ((states.count(False), "done step"), (states.count(True), "more open step"))
        parts = [counted(number, noun) for number, noun in kinds if number]
        return f"({' and '.join(parts)} omitted)" if parts else GAP


def _item(entry: PlanEntry, ids: Ids, position: int, has_steps: bool, is_current: bool) -> Item:
    if isinstance(entry, PlanStep):
        label = one_line(entry.title, LABEL_WIDTH)
        ladder = partial(_step_ladder, entry, position, is_current)
        note = "" if entry.status == "open" else entry.status.replace("active", "in progress")
        return Item(ids.next(entry.title), label, entry.text, ladder, entry.origin, note=note)
    if isinstance(entry, Result):
        ladder = partial(_value_ladder, entry, position)
        return Item(ids.next(entry.name), entry.name, entry.text, ladder, entry.origin)
    section = entry.section
    text = section.text.strip("\n")
    ladder = partial(_note_ladder, Document(text), position, has_steps, is_current)
    return Item(
        ids.next(section.title or "note"), section_label(section), text, ladder, entry.origin
    )


def _step_ladder(
    step: PlanStep, position: int, is_current: bool, level: Level, count: Count
) -> Ladder:
    is_open = step.status in ("open", "active")
    # The furthest step goes first, and the one in progress last.
    order = (is_current, -position)

    def details(room: int) -> str:
        return max(shorten_text(step.text, room, count), step.line, key=len)

    def words(least: int, room: int) -> str:
        return shorten_text(step.line, max(room, least), count)

    if is_open:
        steps: tuple[Step, ...] = (
            Step((Stage.SUMMARY, *order), "step details", details),
            Step((Stage.DROP, 2, *order), "long step", partial(words, _SHORT_STEP)),
            Step((Stage.VITAL_STUB, 2), "long step", partial(words, _LEAST_STEP))
            if is_current
            else Step((Stage.VITAL_STUB, 0, -position), "later open step"),
            Step((Stage.VITAL_DROP, 0, *order), "no room left"),
        )
    else:
        steps = (
            Step((Stage.DETAIL,), "details of a finished step", details),
            Step((Stage.DROP, -1), "finished step"),
        )
    tops: dict[Level, str] = {
        SummaryVerbosity.MINIMAL: step.line if is_open else "",
        SummaryVerbosity.STANDARD: step.line,
    }
    return Ladder(tops.get(level, step.text), steps)


def _note_ladder(
    document: Document, position: int, has_steps: bool, is_current: bool, level: Level, count: Count
) -> Ladder:
    ranks = [(stage, -position) for stage in (Stage.DETAIL, Stage.SUMMARY, Stage.STUB)]
    ladder = document_ladder(document, ranks, level, count)
    is_noise = has_steps and level is SummaryVerbosity.MINIMAL
    drop = Step((Stage.DROP, 0 if is_current else -2, -position), "note between the steps")
    return Ladder("" if is_noise else ladder.top, (*ladder.steps, drop))


def _value_ladder(value: Result, position: int, level: Level, count: Count) -> Ladder:
    drop = Step((Stage.DROP, 0, -position), "later part of the plan")
    return Ladder(value.at(level, count), (*evenly(value, Stage.SUMMARY, level, count), drop))
