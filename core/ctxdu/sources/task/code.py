"""A task's files, and the signatures of what they import from the project."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

from ctxdu.io import files
from ctxdu.items.code import file_ladder, parsed_code
from ctxdu.model import Component
from ctxdu.model.errors import InputError
from ctxdu.shorten.code import Code
from ctxdu.shorten.text import fenced
from ctxdu.sources.task.imports import Import, imports_of
from ctxdu.sources.task.model import Task, TaskFolder
from ctxdu.sources.task.pieces import ComponentBuilder, CutOrder

_ENVIRONMENT_FILE = re.compile(r"\.env(?:\..*|rc)?|.*\.env", re.I)
_IDENTIFIER = re.compile(r"[A-Za-z_$][\w$]*")
_MOST_LISTED = 30  # Names shown for a folder. Chosen: enough to see what it is for.
_MOST_MATCHES = 200  # Files taken for one glob. Chosen: more could not fit a task's budget.
_RE_EXPORT_HOPS = 2  # Chosen: a package's index, then a subpackage's.


@dataclass
class _Project:
    root: Path
    _codes: dict[Path, Code | None] = field(default_factory=dict)

    def refusal(self, path: Path) -> str:
        """Why a path is listed but not read, if it is."""
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(self.root):
            return "outside the project, not read"
        if any(_ENVIRONMENT_FILE.fullmatch(one.name) for one in (path, real)):
            return "environment file, not read"
        if files.is_folder(path):
            names = [p.name for p in files.children(path) if p.name not in files.SKIPPED_FOLDERS]
            more = ", …" if len(names) > _MOST_LISTED else ""
            return f"folder, holding {', '.join(names[:_MOST_LISTED]) or 'nothing'}{more}"
        return "" if files.is_file(path) else "does not exist yet"

    def code(self, path: Path, text: str | None = None) -> Code | None:
        """The parsed file. None if it is not code or may not be read."""
        if path not in self._codes:
            self._codes[path] = self._parse(path, text)
        return self._codes[path]

    def _parse(self, path: Path, text: str | None) -> Code | None:
        try:
            if text is None:
                if self.refusal(path):
                    return None
                text = files.read_text(path)
            return parsed_code(text, path.name)
        except InputError:
            return None

    def imported_by(
        self, path: Path, wanted: frozenset[str] | None = None, hops: int = 0
    ) -> Iterator[Import]:
        """What a file imports, following names through the modules that only pass them on."""
        code = self.code(path)
        if code is None:
            return
        for found in imports_of(code.text, code.language.name, path, self.root):
            target = Path(os.path.normpath(found.path))
            names = _names_in_both(wanted, found.names)
            if names == frozenset() or not (inner := self.code(target)):
                continue
            yield Import(target, names)
            passed_on = frozenset(name for name in names or () if not inner.defines(name))
            if passed_on and hops < _RE_EXPORT_HOPS:
                yield from self.imported_by(target, passed_on, hops + 1)


def _names_in_both(
    one: frozenset[str] | None, other: frozenset[str] | None
) -> frozenset[str] | None:
    """None stands for every name."""
    if one is None:
        return other
    return one if other is None else one & other


def code_of(folder: TaskFolder, task: Task, *, with_imports: bool) -> Component:
    project = _Project(folder.root)
    built = ComponentBuilder("code")
    task_text = " ".join([task.title, task.description, *task.criteria])
    mentioned = frozenset(_IDENTIFIER.findall(task_text))
    own = dict(_paths(folder, task))
    for path, name in own.items():
        _add_own_file(built, project, path, name, mentioned)
    if with_imports:
        _add_imported_signatures(built, project, list(own))
    if not built.items:
        built.fixed("none", "This task names no file.")
    return built.component()


def _add_own_file(
    built: ComponentBuilder, project: _Project, path: Path, name: str, mentioned: frozenset[str]
) -> None:
    try:
        refusal = project.refusal(path)
        text = "" if refusal else files.read_text(path)
    except InputError as error:
        is_binary = "binary" in error.cause
        refusal = "binary file, not read" if is_binary else f"not read: {error.cause}"
    if refusal:
        built.fixed(name, f"### {name}\n({refusal})\n\n")
        return
    code = project.code(path, text)
    language = code.language.name if code else path.suffix.lstrip(".")
    frame = partial(_framed, name, language)
    ladder = partial(file_ladder, text, name, code, frame, (CutOrder.CODE_BODIES,), mentioned)
    built.add(name, frame(text), ladder=ladder, origin=name, protected=True)


def _add_imported_signatures(built: ComponentBuilder, project: _Project, own: list[Path]) -> None:
    wanted: dict[Path, set[str] | None] = {}  # None stands for every name.
    for path in own:
        for found in project.imported_by(path):
            earlier = wanted.get(found.path, set())
            if earlier is None or found.names is None:
                wanted[found.path] = None
            else:
                wanted[found.path] = earlier | found.names
    for position, (path, names) in enumerate(wanted.items()):
        code = project.code(path)
        if path in own or not code:
            continue
        if signatures := code.signatures_of(names):
            name = files.shown(path, project.root)
            text = _framed(f"{name} (imported; signatures only)", code.language.name, signatures)
            built.droppable(
                f"{name} (imported)",
                text,
                rank=(CutOrder.IMPORTS, -position),
                reason="imported signatures",
                origin=name,
            )


def _paths(folder: TaskFolder, task: Task) -> Iterator[tuple[Path, str]]:
    """Each file that the task names, with the name to show for it."""
    for name in task.files:
        spelled = name.replace("\\", "/").replace("\0", "")
        is_bare = "/" not in spelled
        # Such as design.md, which the bundle quotes as the spec and not as code.
        is_own_document = (
            is_bare and files.is_file(folder.path / spelled) and folder.path != folder.root
        )
        # Only a star makes a glob: brackets are ordinary in the routes of web frameworks.
        matches = files.expand(spelled, folder.root)[:_MOST_MATCHES] if "*" in spelled else []
        is_found = matches or is_own_document or files.stamp(folder.root / spelled)
        if is_bare and not is_found:
            # A bare name stands for the one file of that name, wherever it is.
            namesakes = list(files.named_below(folder.root, (spelled,)))
            matches = namesakes if len(namesakes) == 1 else []
        if matches:
            yield from ((path, files.shown(path, folder.root)) for path in matches)
        elif not is_own_document or files.is_file(folder.root / spelled):
            yield Path(os.path.normpath(files.joined(folder.root, spelled))), name


def _framed(title: str, language: str, text: str) -> str:
    return f"### {title}\n{fenced(text, language)}\n\n"
