"""The spec in a bundle: the sections that the task refers to, then those that bear on it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ctxdu.io import files
from ctxdu.model.context import Component, Rank, Step
from ctxdu.sources.task.background import Choice, background_of
from ctxdu.sources.task.builder import ComponentBuilder, CutOrder, listed, nested
from ctxdu.sources.task.documents import Criterion, SpecPart, has_substance
from ctxdu.sources.task.model import Task, TaskFolder
from ctxdu.sources.task.passages import Passage, Shelf, path_in, shelf_of
from ctxdu.sources.task.references import ChosenSection, chosen_sections

_NO_ROOM = "no room for the spec"
_STAND_INS = 3  # If a task refers to no section, so many of the closest are cut as late as one.
# On the scale of a passage's worth.
_WORTH_OF_THE_INDEX = 0.5
_WORTH_OF_A_TASK = 0.45


def spec_of(
    folder: TaskFolder,
    task: Task,
    documents: Mapping[Path, Sequence[SpecPart]],
    criteria: Sequence[Criterion],
) -> tuple[Component, list[Passage]]:
    """With every passage of the documents, chosen or not."""
    cited = {criterion.id for criterion in criteria}
    paths = {part: path_in(folder, path) for path, parts in documents.items() for part in parts}
    referred, unmatched = chosen_sections(task, list(paths), cited)
    built = ComponentBuilder("spec")
    _add_referred(built, referred, paths, cited)

    shelf = shelf_of(folder, task, documents, cited)
    design = shelf.passages
    shown = {choice.part for choice in referred}
    shelf.passages = [_less_what_is_shown(one, referred, cited) for one in shelf.passages]
    shelf.passages = [one for one in shelf.passages if not _is_quoted(one, task)]
    choices = background_of(task, criteria, shelf)
    choices = [one for one in choices if one.passage.part not in shown]
    chosen = {choice.passage for choice in choices}
    choices = _without_repeats(choices, task)
    _add_background(built, choices, shelf.passages, stand_ins=0 if referred else _STAND_INS)

    if unmatched:
        note = f"(No section matches: {'; '.join(unmatched)})"
        built.droppable("note", note, rank=(CutOrder.SPEC,), reason=_NO_ROOM)
    built.none_if_empty("note")
    others = list(_other_tasks(folder, task))
    related = _without_repeats([one for one in others if one.why], task)
    _add_background(built, related, [choice.passage for choice in related], stand_ins=0)
    rest = [one for one in shelf.passages if one not in chosen and one.part not in shown]
    unrelated = [one.passage for one in others if not one.why]
    named = _named_by_the_user(built, task, [*rest, *unrelated], shelf.passages)
    asked_for = [Choice(one, 0, "named by the user") for one in named]
    _add_background(built, asked_for, [*shelf.passages, *unrelated], stand_ins=0)
    _add_index(built, folder, shelf, [one for one in rest if one not in named])
    return built.component(), design


def _named_by_the_user(
    built: ComponentBuilder, task: Task, rest: Sequence[Passage], shelf: Sequence[Passage]
) -> list[Passage]:
    """A pin holds even when its passage is no longer among those that are chosen."""
    missing = {id.partition("#")[0] for id in task.named - {item.id for item in built.items}}
    return [
        one
        for one in (rest if missing else ())
        if missing & {built.first_id(one.title), built.first_id(_name(one, shelf))}
    ]


def _name(passage: Passage, shelf: Sequence[Passage]) -> str:
    """A heading that recurs goes with its place, since a number would move with what is chosen."""
    recurs = any(one.title == passage.title and one is not passage for one in shelf)
    place = [*passage.above[-1:], passage.path] if recurs else []
    return " ".join([passage.title, *place])


def _other_tasks(folder: TaskFolder, task: Task) -> Iterator[Choice]:
    """Their text, with a reason for those that prepare for this one or are part of it."""
    parents = {one.parent for one in folder.tasks}
    for other in folder.tasks:
        # A parent's text is its subtasks' over again.
        is_repeat = other.id in parents or f"] {other.id} {other.title}" in task.description
        if other.description and not is_repeat and other.id != task.id:
            path, _, line = other.origin.partition(":")
            passage = Passage(
                path=path_in(folder, folder.root / path),
                line=int(line) if line.isdigit() else 1,
                title=f"Task {other.id}: {other.title}",
                body=other.description,
            )
            yield Choice(passage, _WORTH_OF_A_TASK, _relation(other, task))


def _relation(other: Task, task: Task) -> str:
    if other.parent == task.id:
        return "a subtask of this one"
    if other.id in task.depends_on:
        # Of a met dependency, only the id is given.
        return "" if other.is_finished and not task.is_finished else "this task depends on it"
    is_sibling = task.parent and other.parent == task.parent
    return "the task before this one" if is_sibling and other.id in task.follows[-1:] else ""


def _is_quoted(passage: Passage, task: Task) -> bool:
    """Whether it is a requirement that stands, under its own heading, among the task's criteria."""
    heading = re.compile(rf"#+ {re.escape(passage.title)}(?: \(|\n)")
    return any(map(heading.match, task.criteria))


def _less_what_is_shown(
    passage: Passage, referred: Sequence[ChosenSection], cited: set[str]
) -> Passage:
    """A task may refer to one labelled piece of a section, which is then not printed again."""
    body = passage.body
    for choice in referred:
        if choice.part.parent is passage.part:
            body = body.replace(choice.part.text_citing(cited).strip(), "")
    return replace(passage, body=body)


def _without_repeats(choices: Sequence[Choice], task: Task) -> list[Choice]:
    """Drops a passage whose lines all stand, in a run, in the task or in a closer passage."""
    printed = _bare_lines(task.description)
    fresh = []
    for choice in choices:
        lines = _bare_lines(choice.excerpt or choice.passage.body)
        if lines not in printed:
            fresh.append(choice)
            printed += lines
    return fresh


def _bare_lines(text: str) -> str:
    lines = filter(None, map(str.strip, text.split("\n")))
    return "\n" + "\n".join(lines) + "\n"


def _add_referred(
    built: ComponentBuilder,
    chosen: Sequence[ChosenSection],
    paths: Mapping[SpecPart, str],
    cited: set[str],
) -> None:
    included = {choice.part for choice in chosen}
    for position, choice in enumerate(chosen):
        part = choice.part
        if part.parent in included and part not in part.parent.children:
            continue  # A labelled passage of a section that is here whole.
        heading, _, body = nested(part.text_citing(cited)).partition("\n")
        are_all_above = part.criteria and all(one.id in cited for one in part.criteria)
        if are_all_above and not has_substance(body):
            continue
        path = paths.get(part) or paths[part.parent or part]
        place = f"{path}:{part.section.line}"
        if part.parent not in included:
            # Said in the heading, which is the last line to be cut.
            heading += f" ({place}, {choice.why})"
        # What the task refers to is cut last; among equals, later sections are cut first.
        order = (choice.is_direct, -position)
        built.document(
            _label(part),
            f"{heading}\n{body}\n\n",
            ranks=[
                (CutOrder.SPEC_EXPLANATIONS, 0, *order),
                (CutOrder.SPEC_EXPLANATIONS, 1, *order),
                (CutOrder.SPEC, *order),
            ],
            drop=Step((CutOrder.SPEC, *order), _NO_ROOM),
            origin=place,
            note=choice.why,
        )


def _label(part: SpecPart) -> str:
    top = part.top_of_group()
    return part.section.title if top is part else f"{top.section.title} › {part.section.title}"


def _add_background(
    built: ComponentBuilder, choices: Sequence[Choice], order: Sequence[Passage], *, stand_ins: int
) -> None:
    """In the documents' order. Each is kept or dropped whole, since half a schema misleads."""
    positions = {passage: index for index, passage in enumerate(order)}
    for choice in sorted(choices, key=lambda choice: positions[choice.passage]):
        passage = choice.passage
        is_stand_in = choice in choices[:stand_ins]
        stage = CutOrder.SPEC_EXPLANATIONS if is_stand_in else CutOrder.BACKGROUND
        rank: Rank = (stage, choice.worth, -positions[passage])
        why = f"chosen by relevance: {choice.why}" if is_stand_in else choice.why
        body = nested(choice.excerpt or passage.body)
        title = " › ".join(dict.fromkeys([*passage.above[-1:], passage.title]))
        built.droppable(
            passage.title,
            f"### {title} ({passage.place}, {why})\n{body}\n\n",
            rank=rank,
            reason="less relevant than the rest",
            origin=passage.place,
            note=choice.why,
            id_from=_name(passage, order),
        )


def _add_index(
    built: ComponentBuilder, folder: TaskFolder, shelf: Shelf, rest: Sequence[Passage]
) -> None:
    """Where the documents are, and which of their sections were passed over."""
    if not shelf.passages and not shelf.unread:
        return
    left_out = set(rest)
    used_paths = {one.path for one in shelf.passages if one not in left_out}
    entries = [(one.place if one.path in used_paths else one.path, one.title) for one in rest]
    lines = [f"Work folder: {files.shown(folder.path, folder.root)}"]
    if entries:
        lines.append(f"Not included: {listed(entries)}")
    if shelf.unread:
        lines.append(f"Not read: {'; '.join(shelf.unread)}")
    rank = (CutOrder.BACKGROUND, _WORTH_OF_THE_INDEX)
    built.droppable("left out", "\n".join(lines), rank=rank, reason=_NO_ROOM)
