"""Finds the work folders in or at a folder, and a task among them."""

import contextlib
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from ctxdu.io import files
from ctxdu.io.parsing import parse_json
from ctxdu.model.errors import CtxduError, InputError, suggestion
from ctxdu.sources.task.documents import document_in
from ctxdu.sources.task.layouts import kiro, spec_kit, tickets
from ctxdu.sources.task.model import Task, WorkFolder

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
    ".",
)
_TOOL_FOLDERS = (".kiro", ".opencode", ".specify", ".work")
_LOOKED_FOR = (
    ".tickets/ or tickets/ (tk, OpenCode), tasks.md with requirements.md (Kiro) or with spec.md "
    "(spec-kit), here and under .kiro/specs, specs and .opencode"
)


def work_folders(named: Path) -> list[WorkFolder]:
    folder = _feature_folder(named.resolve())
    candidates = dict.fromkeys([folder, *_collected(folder)])
    found = [work for path in candidates if (work := _read(path)) and (work.tasks or work.warnings)]
    if not found and (store := os.environ.get("TICKETS_DIR")) and files.is_folder(Path(store)):
        return [tickets.read(folder, _root_of(folder), [Path(store)])]
    if not found and not document_in(folder, "spec.md"):
        # As tk does, look for a store in the folders above.
        above = next(
            (path for path in _upwards(folder) if files.is_folder(path / ".tickets")), None
        )
        return [tickets.read(above, above, [above / ".tickets"])] if above else []
    return found


def require_work_folders(named: Path, task: str | None) -> list[WorkFolder]:
    about = f"task {task}: " if task else ""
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
    is_collection = folder.name in ("specs", "features", "bugs", "spec")
    for name in _COLLECTIONS if is_collection else _COLLECTIONS[:-1]:
        with contextlib.suppress(CtxduError):
            inside = files.children(folder / name)
            yield from (p for p in inside if files.is_folder(p) and _feature_folder(p) == p)


def _read(folder: Path) -> WorkFolder | None:
    root, stores = _root_of(folder), tickets.stores_in(folder)
    if stores and (work := tickets.read(folder, root, stores)).tasks:
        return work
    if (listing := document_in(folder, "tasks.md")) is None:
        return None
    text = files.read_text(listing)
    if re.search(rf"^\s*(?:[-*+] \[.\]|#+(?: \[.\])?) [*\[]*{spec_kit.TASK_ID}", text, re.M):
        return spec_kit.read(folder, root)
    return work if (work := kiro.read(folder, root)).tasks else tickets.read(folder, root, [])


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
        if path.name in _TOOL_FOLDERS:
            return path.parent
        if any(files.stamp(path / name) for name in (".git", ".work", ".specify")):
            return path
        if path.name == "specs" and path.parent.name not in (*_TOOL_FOLDERS, "docs"):
            return path.parent
    is_inside_here = folder.is_relative_to(Path.cwd()) and not files.is_folder(folder / ".tickets")
    return Path.cwd() if is_inside_here else folder


def find_task(folders: Sequence[WorkFolder], id: str, named: Path) -> tuple[WorkFolder, Task]:
    """As tk does, a unique part of a ticket's id will do."""
    wanted = id.lower().strip().rstrip(".")
    everything = [(work, task) for work in folders for task in work.tasks]
    matches = [pair for pair in everything if pair[1].id.lower() == wanted] or [
        (work, task)
        for work, task in everything
        if work.layout in ("tk", "opencode") and wanted in task.id.lower()
    ]
    if not matches:
        nearest = suggestion(id, dict.fromkeys(task.id for _, task in everything))
        raise InputError(named, f"task {id}: no such task; {nearest}")
    if len({(work.path, task.id) for work, task in matches}) > 1:
        candidates = "; ".join(
            f"{task.id} in {files.shown(work.path, Path())}" for work, task in matches[:12]
        )
        raise InputError(
            named, f"task {id}: ambiguous; give the whole id and its folder: {candidates}"
        )
    return matches[0]


def active_folder(folders: Sequence[WorkFolder]) -> WorkFolder:
    """The one that spec-kit records; else the first with work in progress; else with work left."""
    recorded = ""
    with contextlib.suppress(CtxduError):
        recorded = str(parse_json(files.read_text(folders[0].root / ".specify/feature.json"), ""))

    def liveliness(work: WorkFolder) -> tuple[bool, ...]:
        statuses = {task.status for task in work.tasks}
        return (
            work.path.name in recorded,
            "active" in statuses,
            "open" in statuses,
            bool(work.specs),
        )

    return max(folders, key=liveliness)
