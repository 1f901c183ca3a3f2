"""Everything that can be opened from here, for the picker."""

import contextlib
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from ctxdu.inspection import Inspection
from ctxdu.io import files
from ctxdu.model import Context
from ctxdu.model.errors import CtxduError
from ctxdu.model.facts import Link
from ctxdu.model.options import Options
from ctxdu.sources import Source
from ctxdu.sources.settings import context_file_in
from ctxdu.sources.transcript.discovery import Found, Glance, glance, transcripts_of

_TASK_ORDER = (
    "ready",
    "in progress",
    "later",
    "blocked",
    "parent",
    "deferred",
    "done",
    "cancelled",
)
_UNITS = ((86_400, "d"), (3_600, "h"), (60, "min"))


@dataclass(frozen=True)
class Place:
    title: str
    kind: str
    inspection: Inspection
    age: str = ""
    glance: Callable[[], Glance] | None = None
    """Reads a better title and the fullness. Called only for places in view."""


def inspection_of(link: Link, here: Inspection) -> Inspection:
    return Inspection(
        Source(link.path),
        Options(here.options.tokenizer, session=link.session, redact=here.options.redact),
    )


def places_for(here: Inspection, context: Context) -> list[Place]:
    path = here.source.path
    folder = path if path and files.is_folder(path) else Path()
    assignment = context.facts.assignment
    tasks = _tasks(Path(assignment.work_folder) if assignment and path != folder else folder, here)
    places = [*(tasks if assignment else ()), *_subagents(here, context)]
    whole = Inspection(Source(str(folder)), Options(redact=here.options.redact))
    with contextlib.suppress(CtxduError):
        if found := context_file_in(folder):
            places.append(Place(found.name, "context file", whole))
        else:
            places.append(Place("What loads here before the first prompt", "project", whole))
    for root in dict.fromkeys((folder.resolve(), Path.cwd())):
        places += (_transcript(found, here) for found in transcripts_of(root))
    return places if assignment else places + tasks


def _tasks(folder: Path, here: Inspection) -> list[Place]:
    """Ready tasks first."""
    from ctxdu.sources.task.locate import work_folders

    try:
        folders = work_folders(folder)
    except CtxduError:
        return []
    role = None if "orchestrat" in (here.options.role or "") else here.options.role
    places = [
        Place(
            f"{work.path.name}: " * (len(folders) > 1) + f"{task.id} {task.title}",
            work.state(task),
            Inspection(
                Source(str(work.path)),
                replace(here.options, task=task.id, role=role, at=None, session=None),
            ),
        )
        for work in folders
        for task in work.tasks
    ]
    return sorted(places, key=lambda place: _TASK_ORDER.index(place.kind))


def _subagents(here: Inspection, context: Context) -> Iterator[Place]:
    transcript = context.facts.transcript
    for link in transcript.subagents if transcript else ():
        if transcript and (stamp := files.stamp(Path(link.path))):
            yield _transcript(Found(link, transcript.client, stamp[2] / 1e9, True), here)


def _transcript(found: Found, here: Inspection) -> Place:
    title = found.link.title or Path(found.link.path).name
    kind = "subagent" if found.is_subagent else found.client
    inspection = inspection_of(found.link, here)
    is_open = (inspection.source, found.link.session) == (here.source, here.options.session)
    return Place(
        title, kind, inspection, "open" if is_open else _age(found.modified), partial(glance, found)
    )


def _age(modified: float) -> str:
    seconds = time.time() - modified
    return next(
        (f"{seconds // size:.0f} {unit}" for size, unit in _UNITS if seconds >= size), "now"
    )
