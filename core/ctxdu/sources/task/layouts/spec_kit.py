"""spec-kit features: spec.md, plan.md and tasks.md."""

import re
from functools import lru_cache
from itertools import groupby
from pathlib import Path

from ctxdu.pruning.plans import BOX
from ctxdu.sources.task.documents import CRITERION_ID, document_in, named_ids
from ctxdu.sources.task.layouts.checklist import (
    LISTS_REMEMBERED,
    NUMBERED_ID,
    ChecklistEntry,
    checklist_entries,
    read_checklist,
)
from ctxdu.sources.task.model import Task, TaskFolder
from ctxdu.sources.task.paths import paths_in

TASK_ID = r"T-?\d{1,5}(?:[a-zA-Z]|[.-]\d+)?"
_TAGS = re.compile(r"(?:\[[^\]\n]{1,40}\](?!\()\s*)*")
_DEPENDS = re.compile(
    r"(?:depends? (?:up)?on|blocked by|after|requires):?((?:[\s,&–-]|and|T\d+[a-z]?)+)", re.I
)
_DOCUMENTS = ("spec.md", "plan.md", "data-model.md", "research.md")


def lists_tasks(text: str) -> bool:
    """Whether a tasks.md has checkboxes or headings with ids such as T001."""
    start = rf"(?:[-*+]|\d+[.)]) {BOX}|#+(?: {BOX})?"
    return re.search(rf"^[ \t]*(?:{start}) [*\[]*{TASK_ID}", text, re.M) is not None


def is_feature(folder: Path) -> bool:
    """Whether the documents are spec-kit's, however the tasks are numbered."""
    is_kiros = document_in(folder, "requirements.md") or document_in(folder, "bugfix.md")
    return not is_kiros and document_in(folder, "spec.md") is not None


def read(folder: Path, root: Path) -> TaskFolder:
    return read_checklist(folder, root, "spec-kit", _DOCUMENTS, _tasks)


@lru_cache(LISTS_REMEMBERED)
def _tasks(text: str, origin: str) -> tuple[Task, ...]:
    """Stories wait for the groundwork but not for one another; other phases wait for all before."""
    entries = list(checklist_entries(text, TASK_ID if lists_tasks(text) else NUMBERED_ID))
    # Headings are the tasks only in a list that has no checkboxes.
    entries = [entry for entry in entries if not entry.is_heading] or entries
    ids = [entry.id for entry in entries]
    tasks: list[Task] = []
    groundwork: tuple[str, ...] = ()
    for phase, members in groupby(entries, key=lambda entry: entry.phase):
        is_story = "story" in phase.lower()
        barrier = groundwork if is_story else tuple(task.id for task in tasks)
        parallel: list[str] = []
        for entry in members:
            tags = _TAGS.match(entry.title)
            if tags and "[P]" in tags[0]:
                tasks.append(_task(entry, origin, ids, follows=barrier))
                parallel.append(entry.id)
            else:
                tasks.append(_task(entry, origin, ids, follows=(*barrier, *parallel)))
                barrier = (entry.id,)
                parallel = []
        if not is_story:
            groundwork = tuple(task.id for task in tasks)
    return tuple(tasks)


def _task(
    entry: ChecklistEntry, origin: str, known_ids: list[str], follows: tuple[str, ...]
) -> Task:
    text = f"{entry.title}\n{entry.detail}"
    cites = [*_stories(entry.title, entry.phase), *named_ids(text, CRITERION_ID)]
    return Task(
        id=entry.id,
        title=entry.title,
        status=entry.status,
        origin=f"{origin}:{entry.line}",
        description=entry.detail,
        depends_on=tuple(id for line in _DEPENDS.findall(text) for id in _ids(line, known_ids)),
        follows=follows,
        files=paths_in(text),
        cites=tuple(dict.fromkeys(cites)),
        phase=entry.phase,
    )


def _stories(title: str, phase: str) -> list[str]:
    """Those that it is tagged with, or else the one whose phase it is in."""
    tagged = [n for tag in re.findall(r"\[US[^\[\]]*\]", title) for n in re.findall(r"\d+", tag)]
    return [f"US{number}" for number in tagged or re.findall(r"User Story (\d+)", phase)[:1]]


def _ids(line: str, known: list[str]) -> list[str]:
    found: list[str] = []
    for first, last in re.findall(r"(T\d+[a-z]?)(?:\s*[–-]\s*(T\d+))?", line):
        is_range = first in known and last in known
        found += known[known.index(first) : known.index(last) + 1] if is_range else [first]
    return found
