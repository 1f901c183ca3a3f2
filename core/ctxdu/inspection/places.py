"""Everything that can be opened from here, for the picker."""

import contextlib
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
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

__all__ = ["Destination", "Glance", "destinations_from", "inspection_of", "near_names"]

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
_LEAST_LIKENESS = 0.8  # Chosen: two names that share only `.jsonl` fall below it.
_UNITS = ((86_400, "d"), (3_600, "h"), (60, "min"))


@dataclass(frozen=True)
class Destination:
    title: str
    kind: str
    inspection: Inspection
    age: str = ""
    glance: Callable[[], Glance] | None = None
    """Reads a better title and the fullness. Called only for those in view."""
    is_subagent: bool = False


def inspection_of(link: Link, here: Inspection) -> Inspection:
    return Inspection(
        Source(link.path),
        Options(tokenizer=here.options.tokenizer, session=link.session, redact=here.options.redact),
    )


def near_names(path: Path) -> list[Path]:
    """Paths that exist, and that a missing one may be a slip for, in any one of its parts."""
    for missing in (path, *path.parents):
        if files.is_folder(missing.parent):
            break
    names = []
    with contextlib.suppress(CtxduError):
        names = [other.name for other in files.children(missing.parent) if other != missing]
    rest = path.relative_to(missing)
    nearest = get_close_matches(missing.name, names, cutoff=_LEAST_LIKENESS)
    guesses = (missing.parent / name / rest for name in nearest)
    return [guess for guess in guesses if files.stamp(guess)]


def destinations_from(
    here: Inspection, context: Context, examples: Sequence[Destination] = ()
) -> list[Destination]:
    """From a task, the other tasks come first; from anything else, last."""
    path = here.source.path
    folder = path if path and files.is_folder(path) else Path()
    nearby = [*_subagents(here, context), *_whole_folder(folder, here)]
    if path and context.is_awaited:
        nearby[:0] = (_near_name(guess, here) for guess in near_names(path))
    for root in dict.fromkeys((folder.resolve(), Path.cwd())):
        nearby += (_transcript(found, here) for found in transcripts_of(root))
    assignment = context.facts.assignment
    if assignment is None:
        return [*examples, *nearby, *_tasks(folder, here)]
    work_folder = folder if path == folder else Path(assignment.work_folder)
    return [*_tasks(work_folder, here), *nearby, *examples]


def _near_name(path: Path, here: Inspection) -> Destination:
    inspection = replace(here, source=Source(str(path)))
    return Destination(title=str(path), kind="similar name", inspection=inspection)


def _whole_folder(folder: Path, here: Inspection) -> list[Destination]:
    inspection = Inspection(Source(str(folder)), Options(redact=here.options.redact))
    try:
        context_file = context_file_in(folder)
    except CtxduError:
        return []
    if context_file:
        return [Destination(title=context_file.name, kind="context file", inspection=inspection)]
    title = "What loads here before the first prompt"
    return [Destination(title=title, kind="project", inspection=inspection)]


def _tasks(folder: Path, here: Inspection) -> list[Destination]:
    """Ready tasks first."""
    from ctxdu.sources.task.locate import work_folders

    try:
        folders = work_folders(folder)
    except CtxduError:
        return []
    role = None if "orchestrat" in (here.options.role or "") else here.options.role
    tasks = []
    for work in folders:
        prefix = f"{work.path.name}: " if len(folders) > 1 else ""
        for task in work.tasks:
            options = replace(here.options, task=task.id, role=role, at=None, session=None)
            destination = Destination(
                title=f"{prefix}{task.id} {task.title}",
                kind=work.state(task),
                inspection=Inspection(Source(str(work.path)), options),
            )
            tasks.append(destination)
    return sorted(tasks, key=lambda destination: _TASK_ORDER.index(destination.kind))


def _subagents(here: Inspection, context: Context) -> Iterator[Destination]:
    transcript = context.facts.transcript
    if transcript is None:
        return
    for link in transcript.subagents:
        if stamp := files.stamp(Path(link.path)):
            modified_ns = stamp[2]
            found = Found(
                link=link, client=transcript.client, modified=modified_ns / 1e9, is_subagent=True
            )
            yield _transcript(found, here)


def _transcript(found: Found, here: Inspection) -> Destination:
    inspection = inspection_of(found.link, here)
    is_open = inspection.source == here.source and found.link.session == here.options.session
    return Destination(
        title=found.link.title or Path(found.link.path).name,
        kind="subagent" if found.is_subagent else found.client,
        inspection=inspection,
        age="open" if is_open else _age(found.modified),
        glance=partial(glance, found),
        is_subagent=found.is_subagent,
    )


def _age(modified: float) -> str:
    seconds = time.time() - modified
    for size, unit in _UNITS:
        if seconds >= size:
            return f"{seconds // size:.0f} {unit}"
    return "now"
