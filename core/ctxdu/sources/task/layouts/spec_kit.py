"""spec-kit features: spec.md, plan.md and tasks.md."""

import re
from itertools import groupby
from pathlib import Path

from ctxdu.io import files
from ctxdu.sources.task.documents import CRITERION_ID, document_in, named_ids
from ctxdu.sources.task.layouts.checklist import listed_tasks
from ctxdu.sources.task.model import Task, WorkFolder
from ctxdu.sources.task.paths import paths_in

TASK_ID = r"T-?\d{1,5}(?:[a-zA-Z]|[.-]\d+)?"
_TAGS = re.compile(r"(?:\[[^\]\n]{1,40}\](?!\()\s*)*")
_DEPENDS = re.compile(
    r"(?:depends? (?:up)?on|blocked by|after|requires):?((?:[\s,&–-]|and|T\d+[a-z]?)+)", re.I
)
_DOCUMENTS = ("spec.md", "plan.md", "data-model.md", "research.md")


def read(folder: Path, root: Path) -> WorkFolder:
    listing = document_in(folder, "tasks.md")
    origin, text = files.shown(listing or folder, root), files.read_text(listing) if listing else ""
    listed = list(listed_tasks(text, TASK_ID))
    listed = [one for one in listed if not one.is_heading] or listed
    ids = [one.id for one in listed]
    tasks: list[Task] = []
    groundwork: tuple[str, ...] = ()
    for phase, members in groupby(listed, key=lambda one: one.phase):
        # Stories wait for the groundwork but not for one another; other phases wait for all before.
        is_story = "story" in phase.lower()
        barrier = groundwork if is_story else tuple(task.id for task in tasks)
        parallel: list[str] = []
        for one in members:
            tags = match[0] if (match := _TAGS.match(one.title)) else ""
            whole, is_parallel = f"{one.title}\n{one.detail}", "[P]" in tags
            follows = barrier if is_parallel else (*barrier, *parallel)
            tasks.append(
                Task(
                    one.id,
                    one.title,
                    one.status,
                    f"{origin}:{one.line}",
                    one.detail,
                    depends_on=tuple(
                        id for line in _DEPENDS.findall(whole) for id in _ids(line, ids)
                    ),
                    follows=follows,
                    files=paths_in(whole),
                    cites=tuple(
                        dict.fromkeys(
                            [*_stories(one.title, phase), *named_ids(whole, CRITERION_ID)]
                        )
                    ),
                    phase=phase,
                )
            )
            barrier, parallel = (barrier, [*parallel, one.id]) if is_parallel else ((one.id,), [])
        groundwork = groundwork if is_story else tuple(task.id for task in tasks)
    specs = tuple(filter(None, (document_in(folder, name) for name in _DOCUMENTS)))
    return WorkFolder(
        "spec-kit", folder, root, tuple(tasks), specs, progress=document_in(folder, "progress.md")
    )


def _stories(title: str, phase: str) -> list[str]:
    """Those that it is tagged with, or else the one whose phase it is in."""
    tagged = [n for tag in re.findall(r"\[US[^\]]*\]", title) for n in re.findall(r"\d+", tag)]
    return [f"US{number}" for number in tagged or re.findall(r"User Story (\d+)", phase)[:1]]


def _ids(line: str, known: list[str]) -> list[str]:
    found: list[str] = []
    for first, last in re.findall(r"(T\d+[a-z]?)(?:\s*[–-]\s*(T\d+))?", line):
        is_range = first in known and last in known
        found += known[known.index(first) : known.index(last) + 1] if is_range else [first]
    return found
