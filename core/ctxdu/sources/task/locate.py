"""Finds the task folders in or at a folder, and a task among them."""

import contextlib
import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from ctxdu.io import files
from ctxdu.io.files import require_reachable, working_folder
from ctxdu.io.parsing import parse_json
from ctxdu.model.errors import CtxduError, InputError, suggestion
from ctxdu.sources.task.documents import document_in
from ctxdu.sources.task.layouts import kiro, openspec, plan, spec_kit, tickets
from ctxdu.sources.task.model import Task, TaskFolder

# Where the tools keep one task folder for each feature or bug.
_COLLECTIONS = (
    ".kiro/specs",
    "specs",
    ".specify/specs",
    ".opencode/features",
    ".opencode/bugs",
    ".opencode/spec",
    ".opencode/specs",
    ".work/features",
    ".work/bugs",
    "features",
    "bugs",
    "spec",
    "openspec/changes",
)
_TOOL_FOLDERS = (".kiro", ".opencode", ".specify", ".work")
_LOOKED_FOR = (
    ".tickets/ or tickets/ (tk, OpenCode), tasks.md with requirements.md (Kiro) or with spec.md "
    "(spec-kit) or with proposal.md (OpenSpec), here and under .kiro/specs, specs, .opencode and "
    "openspec/changes"
)


def work_folders(named: Path) -> list[TaskFolder]:
    require_reachable(named)
    folder = _feature_folder(named.resolve())
    candidates = dict.fromkeys([folder, *_collected(folder)])
    read = [task_folder for path in candidates if (task_folder := _read(path))]
    if found := [task_folder for task_folder in read if task_folder.tasks or task_folder.warnings]:
        return found
    store = os.environ.get("TICKETS_DIR")
    if store and files.is_folder(Path(store)):
        return [tickets.read(folder, _root_of(folder), [Path(store)])]
    if not document_in(folder, "spec.md"):
        # As tk does, look for a store in the folders above.
        for above in _upwards(folder):
            if files.is_folder(above / ".tickets"):
                return [tickets.read(above, above, [above / ".tickets"])]
    return []


def require_task_folders(named: Path, task: str | None) -> list[TaskFolder]:
    about = f"task {task}: " if task else ""
    if files.is_file(named):
        return [plan.read(named.resolve(), _root_of(named.resolve().parent))]
    if not files.is_folder(named):
        raise InputError(named, f"{about}no such folder; give a work folder or the project's root")
    if not (found := work_folders(named)):
        raise InputError(
            named, f"{about}not a work folder, or one with no task; looked for {_LOOKED_FOR}"
        )
    return found


def _feature_folder(folder: Path) -> Path:
    """A ticket store, or the spec/ around one, stands for the folder that holds it."""
    while folder.name in (".tickets", "tickets") or (
        folder.name == "spec" and tickets.stores_in(folder)
    ):
        folder = folder.parent
    return folder


def _collected(folder: Path) -> Iterator[Path]:
    collections = [folder / name for name in _COLLECTIONS]
    if folder.name in ("specs", "features", "bugs", "spec", "changes", "archive"):
        collections.append(folder)
    if folder.name == "openspec":
        collections.append(folder / "changes")
    for collection in collections:
        with contextlib.suppress(CtxduError):
            inside = files.children(collection)
            yield from (p for p in inside if files.is_folder(p) and _feature_folder(p) == p)


def _read(folder: Path) -> TaskFolder | None:
    root = _root_of(folder)
    stores = tickets.stores_in(folder)
    if stores and (task_folder := tickets.read(folder, root, stores)).tasks:
        return task_folder
    if (listing := document_in(folder, "tasks.md")) is None:
        return None
    if spec_kit.lists_tasks(files.read_text(listing)):
        return spec_kit.read(folder, root)
    if openspec.is_change(folder):
        task_folder = openspec.read(folder, root)
    elif spec_kit.is_feature(folder):
        task_folder = spec_kit.read(folder, root)
    else:
        task_folder = kiro.read(folder, root)
    return task_folder if task_folder.tasks else tickets.read(folder, root, stores=[])


def _upwards(folder: Path) -> Iterator[Path]:
    """As far as the repository. Never the home folder, where these tools keep their own files."""
    for path in (folder, *folder.parents):
        if path == Path.home().resolve() and path != folder:
            return
        yield path
        if files.stamp(path / ".git"):
            return


def _root_of(folder: Path) -> Path:
    for path in _upwards(folder):
        is_openspecs = path.name == "openspec" and files.is_folder(path / "changes")
        if path.name in _TOOL_FOLDERS or is_openspecs:
            return path.parent
        if any(files.stamp(path / name) for name in (".git", ".work", ".specify")):
            return path
        if path.name == "specs" and path.parent.name not in (*_TOOL_FOLDERS, "docs"):
            return path.parent
    here = working_folder()
    if here and folder.is_relative_to(here) and not files.is_folder(folder / ".tickets"):
        return here
    return folder


def find_task(folders: Sequence[TaskFolder], id: str, named: Path) -> tuple[TaskFolder, Task]:
    """As tk does, a unique part of a ticket's id will do."""
    wanted = id.lower().strip().rstrip(".").removeprefix("task ")
    everything = [(task_folder, task) for task_folder in folders for task in task_folder.tasks]
    matches = [(task_folder, task) for task_folder, task in everything if task.id.lower() == wanted]
    if not matches:
        ticketed = [
            (task_folder, task)
            for task_folder, task in everything
            if task_folder.layout in ("tk", "opencode-workflow")
        ]
        matches = [
            (task_folder, task) for task_folder, task in ticketed if wanted in task.id.lower()
        ]
    if not matches:
        nearest = suggestion(id, dict.fromkeys(task.id for _, task in everything))
        raise InputError(named, f"task {id}: no such task; {nearest}")
    if len({(task_folder.path, task.id) for task_folder, task in matches}) > 1:
        candidates = "; ".join(
            f"{files.shown(task_folder.path, Path())} --task {task.id}"
            for task_folder, task in matches[:12]
        )
        raise InputError(
            named, f"task {id}: ambiguous; name its folder and whole id, as one of: {candidates}"
        )
    task_folder, task = matches[0]
    if task_folder.layout == openspec.LAYOUT:
        task = openspec.with_criteria(task_folder, task)  # Too slow to do for every task.
    return task_folder, task


def active_folder(folders: Sequence[TaskFolder]) -> TaskFolder:
    """The one that spec-kit records; else the first with work in progress; else with work left."""
    recorded = ""
    with contextlib.suppress(CtxduError):
        recorded = str(parse_json(files.read_text(folders[0].root / ".specify/feature.json"), ""))

    def liveliness(task_folder: TaskFolder) -> tuple[bool, ...]:
        statuses = {task.status for task in task_folder.tasks}
        return (
            task_folder.path.name in recorded,
            "active" in statuses,
            "open" in statuses,
            bool(task_folder.specs),
        )

    return max(folders, key=liveliness)
