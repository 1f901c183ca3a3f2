"""What can be opened from here, apart from the agents' transcripts."""

import contextlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from difflib import get_close_matches
from pathlib import Path

from ctxdu.inspection import Inspection
from ctxdu.io import files
from ctxdu.model.context import Context
from ctxdu.model.errors import CtxduError
from ctxdu.model.facts import Link
from ctxdu.model.options import Options
from ctxdu.sources import Source
from ctxdu.sources.settings import context_file_in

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


@dataclass(frozen=True)
class Destination:
    title: str
    kind: str
    inspection: Inspection
    is_subagent: bool = False
    is_the_folder: bool = False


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
    here: Inspection, context: Context | None, examples: Sequence[Destination] = ()
) -> list[Destination]:
    """From a task, the other tasks come first; from anything else, last."""
    path = here.source.path
    folder = path if path and files.is_folder(path) else Path()
    nearby = _whole_folder(folder, here)
    if context:
        nearby[:0] = _subagents(here, context)
    if path and context and context.is_awaited:
        nearby[:0] = (
            Destination(guess, "similar name", replace(here, source=Source(guess)))
            for guess in map(str, near_names(path))
        )
    assignment = context.facts.assignment if context else None
    if assignment is None:
        return [*examples, *nearby, *_tasks(folder, here)]
    work_folder = folder if path == folder else Path(assignment.work_folder)
    return [*_tasks(work_folder, here), *nearby, *examples]


def _whole_folder(folder: Path, here: Inspection) -> list[Destination]:
    inspection = Inspection(Source(str(folder)), Options(redact=here.options.redact))
    try:
        context_file = context_file_in(folder)
    except CtxduError:
        return []
    title = context_file.name if context_file else "What loads here before the first prompt"
    kind = "context file" if context_file else "project"
    return [Destination(title=title, kind=kind, inspection=inspection, is_the_folder=True)]


def _tasks(folder: Path, here: Inspection) -> list[Destination]:
    """Ready tasks first."""
    from ctxdu.sources.task.locate import work_folders
    from ctxdu.sources.task.settings import role_named

    try:
        folders = work_folders(folder)
        is_orchestrator = role_named(here.options.role).kind == "orchestrator"
    except CtxduError:
        return []
    role = None if is_orchestrator else here.options.role
    tasks = []
    for work in folders:
        prefix = f"{work.path.name}: " if len(folders) > 1 else ""
        for task in work.tasks:
            options = replace(here.options, task=task.id, role=role, at=None, session=None)
            of_task = Inspection(Source(str(work.path)), options)
            tasks.append(Destination(f"{prefix}{task.id} {task.title}", work.state(task), of_task))
    return sorted(tasks, key=lambda destination: _TASK_ORDER.index(destination.kind))


def _subagents(here: Inspection, context: Context) -> Iterator[Destination]:
    """The sessions screen lacks those of a transcript that was copied from its client's folder."""
    transcript = context.facts.transcript
    for link in transcript.subagents if transcript else ():
        if files.stamp(Path(link.path)):
            title = link.title or Path(link.path).name
            yield Destination(title, "subagent", inspection_of(link, here), is_subagent=True)


def has_nothing_to_show(context: Context) -> bool:
    """It gives an agent nothing of its own and has nothing to fix, or is the home folder."""
    if context.facts.review is None:
        return False
    if Path(context.name).resolve() == Path.home().resolve():
        return True
    if context.facts.findings:
        return False
    return not any(item.facets.get("scope") in ("project", "local") for item in context.items())
