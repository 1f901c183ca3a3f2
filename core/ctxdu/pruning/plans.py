"""A plan's steps, read from Markdown or data. Finished ones go first, and the current one last."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise
from typing import Any

from ctxdu.model.amounts import counted
from ctxdu.model.context import Count, Item, Ladder, Level, Rank, Stage, Step, SummaryVerbosity
from ctxdu.model.text import normal_key, one_line
from ctxdu.model.work import Status, Todo, status_named
from ctxdu.pruning.data import as_text
from ctxdu.pruning.documents import Document
from ctxdu.pruning.ids import Ids
from ctxdu.pruning.prose import GAP, shorten_text
from ctxdu.pruning.results import FAILED, SUCCESS, Result, evenly, named_value, stated_outcome
from ctxdu.pruning.sections import LABEL_WIDTH, document_ladder, section_label
from ctxdu.text.markdown import Block, Section, blocks, sections, split_lines
from ctxdu.text.sentences import ends_in_colon, has_negation

# Patterns without groups, for others to build on. People mistype boxes and invent marks, and a
# box that went unseen would make its list look finished. Brackets before "(" are a link.
SIGN_BOX = r"\[[^\S\n]{0,3}(?:[xX]|[^\[\]\s\w]){0,2}[^\S\n]{0,3}\](?!\()"
# Only its place tells such a box from a tag, as in "[P]" or "[api]".
_WORD_BOX = r"\[(?:[^\W\d]|[ -]){1,12}\](?!\S)"
BOX = f"(?:{SIGN_BOX}|{_WORD_BOX})"

_DONE_MARKS = frozenset("xX✓✔✅☑")
_ACTIVE_MARKS = frozenset("-~>/")  # Kiro writes the first.

_ITEM = r"\s*(?:[-*+]|\d+[.)])\s+"
CHECKBOX = re.compile(rf"{_ITEM}({BOX})(?:\\?\*(?=\s))?\s*")
_SURE_CHECKBOX = re.compile(_ITEM + SIGN_BOX)
_BULLET = re.compile(r"(?<!\s)\s*+(?:[-*+]|(?<!\d)\d++[.)])\s+")
_TITLE_KEYS = ("title", "content", "description", "task", "text", "name", "action", "step")
_SKILL_KEYS = ("skill_id", "skill")
_STATE_KEYS = ("status", "state", "done", "completed")
_STEP_LISTS = ("steps", "tasks", "todos", "plan", "phases", "items")

_SHORT_STEP = 24  # Tokens for about one line.
_LEAST_STEP = 8  # Tokens for the checkbox and the first few words.
# Even the current step's heading goes before that step is cut to a few words.
_LAST_HEADING_RANK: Rank = (Stage.VITAL_STUB, 1)


def status_of_box(box: str) -> Status:
    """Open, unless its mark says otherwise. `box` includes the brackets."""
    mark = box[1:-1].strip().removesuffix("\N{VARIATION SELECTOR-16}")
    if mark in _DONE_MARKS:
        return "done"
    return "active" if mark in _ACTIVE_MARKS else status_named(mark)


@dataclass(frozen=True)
class PlanStep:
    title: str
    status: Status
    line: str
    """The step without its details."""
    text: str
    origin: str = ""


@dataclass(frozen=True)
class Note:
    """A heading or prose between the steps."""

    section: Section
    origin: str


PlanEntry = PlanStep | Note | Result


def plan_from_markdown(text: str, origin: str = "") -> Iterator[PlanEntry]:
    """Checkboxes are the steps; with none, the outer list items are."""
    lines = split_lines(text)
    bullets = [block for block in blocks(text) if block.kind == "list_item"]
    steps = list(_checkboxes(bullets, lines)) or _plain_steps(bullets, lines)
    done_with = 0
    end_of_text = Block(kind="", start=len(lines), end=len(lines), depth=0)
    for step, following in pairwise([*steps, end_of_text]):
        yield from _notes(lines, done_with, step.start, origin)
        done_with = min(step.end, following.start)
        yield _markdown_step(lines[step.start : done_with], f"{origin}:{step.start + 1}")
    yield from _notes(lines, done_with, len(lines), origin)


def _checkboxes(bullets: list[Block], lines: list[str]) -> Iterator[Block]:
    """A word in brackets is a box only in a list that has ordinary boxes too."""
    lists: list[list[Block]] = []
    end = -1
    for block in bullets:
        if block.start > end:
            lists.append([])
        lists[-1].append(block)
        end = max(end, block.end)
    for entries in lists:
        if any(_SURE_CHECKBOX.match(lines[block.start]) for block in entries):
            yield from (block for block in entries if CHECKBOX.match(lines[block.start]))


def _plain_steps(bullets: list[Block], lines: list[str]) -> list[Block]:
    outer = [block for block in bullets if block.depth == 0]
    return [block for block in outer if lines[block.start].lstrip()[:1].isdigit()] or outer


def _notes(lines: list[str], start: int, end: int, origin: str) -> Iterator[Note]:
    for section in sections("".join(lines[start:end])):
        if section.text.strip():
            yield Note(section, f"{origin}:{start + section.line}" if origin else "")


def _markdown_step(lines: list[str], origin: str) -> PlanStep:
    wrapped = 1  # A line that starts in lower case continues the one before.
    while wrapped < len(lines) and lines[wrapped].lstrip()[:1].islower():
        wrapped += 1
    line = "".join(lines[:wrapped]).rstrip()
    box = CHECKBOX.match(line)
    # A word in brackets may be a tag, so it stays in the title.
    is_sure = box and _SURE_CHECKBOX.match(line)
    words = line[box.end() :] if box and is_sure else _BULLET.sub("", line, count=1)
    title = " ".join(words.split())
    status = status_of_box(box[1]) if box else "open"
    if re.fullmatch(r"~~.+~~.*", title):
        status = "cancelled"
    return PlanStep(
        title=title,
        status=status,
        line=line,
        text="".join(lines).rstrip(),
        origin=origin.removeprefix(":"),
    )


def plan_from_data(data: Any, origin: str = "") -> Iterator[PlanEntry]:
    """A list is steps. In a map, a list of maps or a key such as `steps` is; the rest are notes."""
    if not isinstance(data, dict):
        yield from (step_from_data(step, origin) for step in data)
        return
    for key, value in data.items():
        is_list = isinstance(value, list) and value
        if is_list and (normal_key(key) in _STEP_LISTS or all(isinstance(v, dict) for v in value)):
            if normal_key(key) not in _STEP_LISTS:
                yield Result(name=key, head=f"{key}:", origin=origin)
            yield from plan_from_data(value, origin)
        elif isinstance(value, dict) and any(normal_key(k) in _STATE_KEYS for k in value):
            yield step_from_data(value, origin, key)
        else:
            yield named_value(key, value, origin)


def step_from_data(step: Any, origin: str = "", name: str = "") -> PlanStep:
    if not isinstance(step, dict):
        text = as_text(step).strip()
        return _markdown_step(split_lines(text if _BULLET.match(text) else f"- {text}"), origin)
    rest = dict(step)
    spelled = {normal_key(key): key for key in step}

    def take(keys: Sequence[str], kinds: type | tuple[type, ...] = str) -> Any:
        key = next((k for k in keys if isinstance(rest.get(spelled.get(k)), kinds)), None)
        return None if key is None else rest.pop(spelled[key])

    state = take(_STATE_KEYS, (str, bool))
    status = "done" if state in (True, "yes") else status_named(state)
    ending = stated_outcome(step | {"status": "done"} if status == "done" else step)
    if status == "done" and ending not in ("", SUCCESS):
        # It ran, but the work is still to do.
        status, state = "open", ending
    elif state is None and ending == FAILED:
        state = ending
    words = [word for word in (name, take(_SKILL_KEYS), take(_TITLE_KEYS)) if word]
    if not words and rest:
        key = next(iter(rest))
        words = [key, as_text(rest.pop(key))]
    title = " ".join(": ".join(words).split())
    box = "[x]" if status == "done" else "[ ]"
    line = f"- {title}" if state is None else f"- {box} {title}"
    if isinstance(state, str) and status != "done" and state not in ("pending", "open", "no"):
        line += f" ({state})"
    details = (f"\n  {key}: {as_text(value)}" for key, value in rest.items())
    return PlanStep(
        title=title, status=status, line=line, text=line + "".join(details), origin=origin
    )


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
