"""The planning documents that a task could draw on, as passages."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from urllib.parse import unquote

from ctxdu.io import files, globs
from ctxdu.io.gitignore import ignored_below
from ctxdu.model.errors import InputError
from ctxdu.sources.task.background.passages import Passage, prose_passages, schema_passages
from ctxdu.sources.task.codebase import is_environment_file
from ctxdu.sources.task.documents import SpecPart, has_substance, parts_of
from ctxdu.sources.task.model import Task, TaskFolder

_PLANS = re.compile(
    r"design|plan|data[-_]?model|research|quick[-_]?start|proposal|approach|architecture"
    r"|analysis|^tasks\.md$|^fix\.md$|^report\.md$",
    re.I,
)
_SUBFOLDERS = ("contracts", "specs", "design")
_PROJECT_WIDE = (".kiro/steering", "openspec/project.md", ".opencode/memory/project.md")
_PROSE = (".md", ".markdown", ".mdx", ".txt", ".rst")
_LINK = re.compile(r"\]\(<?([^)#>\s]+)|#\[\[file:([^\]]+)|(?<![\w./-])([\w./-]+\.md)\b")
_CHECKBOX = re.compile(r"^[ \t]*(?:[-*+]|\d+[.)])[ \u00a0]\[.\]", re.M)
_MOST_FILES = 60  # From one subfolder. Chosen: several times what a real one holds.


@dataclass
class Shelf:
    passages: list[Passage] = field(default_factory=list)
    linked: set[str] = field(default_factory=set)
    """The paths of the documents that the task names."""
    unread: list[str] = field(default_factory=list)
    """Each path that could not be read, with the cause."""


def shelf_of(
    folder: TaskFolder, task: Task, specs: Mapping[Path, Sequence[SpecPart]], cited: Collection[str]
) -> Shelf:
    linked = list(_linked(folder, task))
    shelf = Shelf(linked={path_in(folder, path) for path in linked})
    for path in dict.fromkeys([*specs, *_beside_the_tasks(folder), *linked]):
        shown = path_in(folder, path)
        if _is_named_in_words(path, task):
            shelf.linked.add(shown)
        try:
            if path in specs:
                shelf.passages += prose_passages(
                    specs[path], shown, cited, with_criteria=shown in shelf.linked
                )
            else:
                shelf.passages += _read(path, shown, folder, task, cited)
        except InputError as error:
            shelf.unread.append(f"{shown} ({error.cause})")
    shelf.passages += _of_parent(folder, task, cited)
    return shelf


def path_in(folder: TaskFolder, path: Path) -> str:
    """From the work folder if it is inside, and otherwise from the project's root."""
    return files.shown(path, folder.path if path.is_relative_to(folder.path) else folder.root)


def _beside_the_tasks(folder: TaskFolder) -> Iterator[Path]:
    if not folder.specs:  # A bare store of tickets, whose neighbours are about other work.
        return
    homes = [home for home in (folder.path, folder.path / "spec") if files.is_folder(home)]
    for home in homes:
        is_ignored = ignored_below(home, folder.root)
        for path in files.children(home):
            if is_ignored(path, False):
                continue
            if path.suffix.lower() == ".md" and _PLANS.search(path.name) and files.is_file(path):
                yield path
    places = [home / name for home in homes for name in _SUBFOLDERS]
    for place in [*places, *(folder.root / name for name in _PROJECT_WIDE)]:
        if files.is_folder(place):
            found = globs.files_below(place, folder.root).paths
            visible = [path for path in found if not path.name.startswith(".")]
            yield from visible[:_MOST_FILES]
        elif files.is_file(place):
            yield place


def _linked(folder: TaskFolder, task: Task) -> Iterator[Path]:
    """Documents that the task names, except those that the bundle has other parts for."""
    own_files = {folder.root / name for name in task.files}
    beside_task = (folder.root / task.origin).parent
    for groups in _LINK.findall(f"{task.title}\n{task.description}"):
        name = unquote("".join(groups)).replace("\0", "")
        for base in (beside_task, folder.path, folder.root):
            path = Path(os.path.normpath(base / name))
            if files.is_file(path):
                is_state = path in (folder.progress, folder.acceptance) or path.match("memory/*")
                if path not in own_files and not is_state:
                    yield path
                break


def _is_named_in_words(path: Path, task: Task) -> bool:
    """As in "openapi.yaml", "the design document" and "all requirements"."""
    stem = "[ _-]".join(map(re.escape, re.split(r"[_-]", path.stem)))
    names = [
        re.escape(path.name),
        rf"{stem} (?:doc|document|guide)",
        rf"(?:against|update) the {stem}(?![ -]\w)",
    ]
    if path.stem.lower() == "requirements":
        names.append(r"all (?:the )?requirements")
    text = f"{task.title}\n{task.description}"
    return re.search(rf"(?<![\w/.-])(?:{'|'.join(names)})\b", text, re.I) is not None


def _read(
    path: Path, shown: str, folder: TaskFolder, task: Task, cited: Collection[str]
) -> list[Passage]:
    real = Path(os.path.realpath(path))
    if not real.is_relative_to(folder.root):
        raise InputError(path, "outside the project")
    if is_environment_file(path) or is_environment_file(real):
        raise InputError(path, "environment file")
    text = files.read_text(path)
    if path.suffix.lower() not in _PROSE:
        return list(schema_passages(text, shown))
    passages = list(prose_passages(parts_of(text, path.name.lower()), shown, cited))
    return list(_around_the_tasks(passages, task)) if path.name.lower() == "tasks.md" else passages


def _around_the_tasks(passages: Sequence[Passage], task: Task) -> Iterator[Passage]:
    """What the list says of the task's phase and of all tasks, without the tasks themselves."""
    for passage in passages:
        is_general = re.search(r"overview|notes|conventions", passage.title, re.I)
        starts_section = passage.part and passage.line == passage.part.section.line
        if starts_section and (is_general or passage.title == task.phase):
            body = _CHECKBOX.split(passage.body)[0].rstrip()
            if has_substance(body):
                yield replace(passage, body=body)


def _of_parent(folder: TaskFolder, task: Task, cited: Collection[str]) -> Iterator[Passage]:
    """An epic often holds the design for its tickets."""
    if (parent := folder.by_id.get(task.parent.lower())) is None:
        return
    path, _, line = parent.origin.partition(":")
    text = _CHECKBOX.split(parent.description)[0] if line else parent.description
    for passage in prose_passages(parts_of(text, ""), path, cited):
        title = passage.title if passage.title != path else f"Parent task {parent.id}"
        yield replace(
            passage, title=title, above=(f"Parent task {parent.id}",), line=int(line or 1)
        )
