"""Kiro specs, with the cc-sdd dialect: requirements.md, design.md and tasks.md."""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

from ctxdu.sources.task.documents import NAMED_ID, THROUGH, named_ids
from ctxdu.sources.task.layouts.checklist import (
    LISTS_REMEMBERED,
    NUMBERED_ID,
    ChecklistEntry,
    checklist_entries,
    parent_of,
    read_checklist,
)
from ctxdu.sources.task.model import Task, TaskFolder
from ctxdu.sources.task.paths import paths_in

_NUMBER = r"\d{1,4}(?:\.\d{1,4})*"
_REFERENCES = re.compile(
    r"(?:(?:^|[_*(])[\s*+_-]{0,40}+(?:Requirements?|Req|要件|需求)[*_]*\s*[:：]|Validates[*:\s]*(?:Requirements?)?)(.*)",
    re.M | re.I,
)
_REFERENCE = re.compile(
    rf"(?<![\w.])(?<!-)({_NUMBER})(?:\s*(?:[-–~〜]|to|through)\s*({_NUMBER}))?(?![\d%A-Za-z])", re.A
)
_DEPENDS = re.compile(r"[_*]Depend(?:s|encies)(?: on)?[*_]*:(.*)", re.I)
_SECTIONS = re.compile(r"[_*](?:Boundary|Design)[*_]*:([^\n]*)|\*\*(Property \d+)\b")
_DOCUMENTS = ("requirements.md", "bugfix.md", "design.md")
_PARALLEL = "(P)"
_WORDY_REMARK = re.compile(r"\((?=[^()]*?[A-Za-z]{3})[^()]*+\)")
_LONGEST_RANGE = 200  # Chosen: a longer one is a slip, and must not fill the memory.


def read(folder: Path, root: Path) -> TaskFolder:
    return read_checklist(folder, root, "kiro", _DOCUMENTS, _tasks)


@lru_cache(LISTS_REMEMBERED)
def _tasks(text: str, origin: str) -> tuple[Task, ...]:
    listed = list(checklist_entries(text, NUMBERED_ID))
    parents = {parent_of(one.id) for one in listed}
    boxes = {one.id for one in listed if not one.is_heading}
    listed = [one for one in listed if not one.is_heading or one.id in parents - boxes]
    tasks = list(_in_order(listed, [_task(one, origin, boxes) for one in listed], parents))
    whole = [_with_children(task, tasks) if task.id in parents else task for task in tasks]
    as_written = {task.id: task for task in tasks}
    return tuple(_with_inherited_citations(task, as_written) for task in whole)


def _task(listed: ChecklistEntry, origin: str, known_ids: set[str]) -> Task:
    text = f"{listed.title}\n{listed.detail}"
    sections = (
        part.strip(" _*`")
        for found in _SECTIONS.findall(text)
        for part in "".join(found).split(",")
    )
    return Task(
        id=listed.id,
        title=listed.title,
        status=listed.status,
        origin=f"{origin}:{listed.line}",
        description=listed.detail,
        status_word="optional, open" if listed.is_optional and listed.status == "open" else "",
        depends_on=tuple(id for line in _DEPENDS.findall(text) for id in _needed(line, known_ids)),
        files=paths_in(text),
        cites=tuple(dict.fromkeys(id for line in _REFERENCES.findall(text) for id in _cited(line))),
        sections=tuple(filter(None, sections)),
        parent=parent_of(listed.id),
        phase=listed.phase,
        is_heading=listed.is_heading,
    )


def _needed(line: str, known_ids: set[str]) -> list[str]:
    """1-2 is the task of that id if there is one, and otherwise a range."""
    dashed = [id for id in re.findall(NUMBERED_ID, line) if "-" in id and id in known_ids]
    rest = re.sub(NUMBERED_ID, lambda match: "" if match[0] in dashed else match[0], line)
    return [*dashed, *_ids(rest)]


def _cited(line: str) -> Iterator[str]:
    if re.match(r"[\W_]*\d", line):
        # In "1.2 (retries 3 times)" the 3 is no reference.
        line = _WORDY_REMARK.sub("", line)
    yield from named_ids(line)
    yield from _ids(NAMED_ID.sub("", line))


def _ids(line: str) -> Iterator[str]:
    """Ranges within one requirement are spelled out; one that spans several is kept as a range."""
    for first, last in _REFERENCE.findall(line.replace("_", " ")):
        group, _, start = first.rpartition(".")
        last_group, _, end = last.rpartition(".")
        if not last:
            yield first
        elif last_group not in (group, ""):
            yield f"{first}{THROUGH}{last}"
        else:
            lowest = int(start)
            highest = min(max(lowest, int(end)), lowest + _LONGEST_RANGE)
            for number in range(lowest, highest + 1):
                yield f"{group}.{number}" if group else str(number)


def _in_order(
    listed: Sequence[ChecklistEntry], tasks: Sequence[Task], parents: set[str]
) -> Iterator[Task]:
    """Order is the only sign of dependency. Tasks marked parallel wait for the same one."""
    barrier: tuple[str, ...] = ()
    parallel: list[str] = []
    for one, task in zip(listed, tasks, strict=True):
        is_parallel = _PARALLEL in one.title
        before = barrier if is_parallel else (*barrier, *parallel)
        yield task if _DEPENDS.search(one.detail) else replace(task, follows=before)
        if one.id in parents or one.is_optional:
            continue
        if is_parallel:
            parallel.append(one.id)
        else:
            barrier = (one.id,)
            parallel = []


def _with_children(parent: Task, tasks: Sequence[Task]) -> Task:
    """A parent's work is its subtasks'."""
    children = [task for task in tasks if task.id.startswith((f"{parent.id}.", f"{parent.id}-"))]
    family = [parent, *children]
    is_done = parent.is_heading and all(child.is_finished for child in children)
    return replace(
        parent,
        status="done" if is_done else parent.status,
        description="\n".join([parent.description, *map(_as_listed, children)]).strip(),
        cites=tuple(dict.fromkeys(id for task in family for id in task.cites)),
        sections=tuple(dict.fromkeys(name for task in family for name in task.sections)),
        files=tuple(dict.fromkeys(path for task in family for path in task.files)),
    )


def _as_listed(task: Task) -> str:
    mark = "x" if task.is_finished else " "
    return f"- [{mark}] {task.id} {task.title}\n{textwrap.indent(task.description, '  ')}".rstrip()


def _with_inherited_citations(task: Task, as_written: Mapping[str, Task]) -> Task:
    """A task that cites nothing works towards what its nearest ancestor cites."""
    ancestor = as_written.get(task.parent)
    while ancestor and not task.cites:
        if ancestor.cites:
            return replace(task, cites=ancestor.cites, cites_from=ancestor.id)
        ancestor = as_written.get(ancestor.parent)
    return task
