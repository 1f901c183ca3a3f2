"""A task's files: which may be read, their code, and the signatures of what they import."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path

from ctxdu.io import files, globs
from ctxdu.io.gitignore import IsIgnored, ignored_below
from ctxdu.model.context import Component, Count, Ladder, Level, Rank, Step
from ctxdu.model.errors import InputError
from ctxdu.pruning.code import Code
from ctxdu.pruning.files import file_ladder, named_steps, parsed_code
from ctxdu.sources.task.builder import ComponentBuilder, CutOrder
from ctxdu.sources.task.imports import Import, imports_of
from ctxdu.sources.task.model import Task, TaskFolder
from ctxdu.sources.task.paths import FileRole, role_of
from ctxdu.text.markdown import fenced
from ctxdu.text.names import NamedCode, Naming, code_named_in

ABSENT = "does not exist yet"
_ENVIRONMENT_FILE = re.compile(r"\.env(?:\..*|rc)?|.*\.env", re.I)
_MOST_LISTED = 30  # Names shown for a folder. Chosen: enough to see what it is for.
_RE_EXPORT_HOPS = 2  # Chosen: a package's index, then a subpackage's.


_MOST_MATCHES = 200  # Files taken for one glob. Chosen: more could not fit a task's budget.
# The cuts at each CutOrder go on with 0 or less, so these come after them.
_OTHER_OUTLINES = (CutOrder.PROGRESS, 1)
_IF_ABSENT = {
    FileRole.REMOVED: "to be removed; not found in the project",
    FileRole.EXAMPLE: "named for reference; not found in the project",
}
_NAMED_BODIES: dict[Naming, Rank] = {
    Naming.WORD: (CutOrder.IMPORTS, 1),
    Naming.CLASS: (CutOrder.PROGRESS, 2),
    Naming.FUNCTION: (CutOrder.PROGRESS, 3),
}


def is_environment_file(path: Path) -> bool:
    return _ENVIRONMENT_FILE.fullmatch(path.name) is not None


@dataclass
class Codebase:
    root: Path
    _codes: dict[Path, Code | None] = field(default_factory=dict)

    @cached_property
    def _is_ignored(self) -> IsIgnored:
        return ignored_below(self.root, self.root)

    def refusal(self, path: Path) -> str:
        """Why a path is listed but not read, if it is."""
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(self.root):
            return "outside the project, not read"
        if is_environment_file(path) or is_environment_file(real):
            return "environment file, not read"
        if files.is_folder(path):
            is_ignored = ignored_below(path, self.root)
            inside = (p for p in files.children(path) if not is_ignored(p, files.is_folder(p)))
            names = [p.name for p in inside if p.name not in files.SKIPPED_FOLDERS]
            more = ", …" if len(names) > _MOST_LISTED else ""
            return f"folder, holding {', '.join(names[:_MOST_LISTED]) or 'nothing'}{more}"
        return "" if files.is_file(path) else ABSENT

    def code(self, path: Path) -> Code | None:
        """The parsed file. None if it is not code or may not be read."""
        if path not in self._codes:
            self._codes[path] = self._parse(path)
        return self._codes[path]

    def _parse(self, path: Path) -> Code | None:
        try:
            return None if self.refusal(path) else parsed_code(files.read_text(path), path.name)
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
            if self._is_ignored(target, False):
                continue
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


def code_of(
    folder: TaskFolder, task: Task, criteria: Component, *, with_imports: bool
) -> Component:
    project = Codebase(folder.root)
    built = ComponentBuilder("code")
    texts = [task.title, task.description, *(item.text for item in criteria.items)]
    mentions = code_named_in("\n".join(texts))
    notes: list[str] = []
    own = dict(_paths(folder, task, notes))
    with_named_code = {path for path in own if _has_named_code(project, path, mentions)}
    for path, name in own.items():
        role = role_of(name, task)
        if role in _IF_ABSENT and project.refusal(path) == ABSENT:
            built.fixed(name, f"### {name}\n({_IF_ABSENT[role]})\n\n")
            continue
        gives_way = bool(with_named_code) and path not in with_named_code
        _add_own_file(built, project, path, name, mentions, gives_way=gives_way)
    for note in notes:
        built.fixed(note, f"({note})\n\n")
    if with_imports:
        _add_imported_signatures(built, project, list(own))
    if not built.items:
        built.fixed("none", "This task names no file.")
    return built.component()


def _has_named_code(project: Codebase, path: Path, mentions: NamedCode) -> bool:
    code = project.code(path)
    return code is not None and any(one >= Naming.CLASS for one in code.mentioned(mentions))


def _add_own_file(
    built: ComponentBuilder,
    project: Codebase,
    path: Path,
    name: str,
    mentions: NamedCode,
    *,
    gives_way: bool,
) -> None:
    """If it `gives_way`, even its outline goes before the code that the task names elsewhere."""
    try:
        refusal = project.refusal(path)
        code = project.code(path)
        text = code.text if code else ""
        if not (code or refusal):
            text = files.read_text(path)
    except InputError as error:
        is_binary = "binary" in error.cause
        refusal = "binary file, not read" if is_binary else f"not read: {error.cause}"
    if refusal:
        built.fixed(name, f"### {name}\n({refusal})\n\n")
        return
    language = code.language.name if code else path.suffix.lstrip(".")
    frame = partial(_framed, name, language)

    def ladder(level: Level, count: Count) -> Ladder:
        usual = file_ladder(
            text, name, code, frame, (CutOrder.CODE_BODIES,), level, count, mentions
        )
        steps = list(usual.steps)
        if code:
            steps += named_steps(code, frame, mentions, _NAMED_BODIES, level, count)
        if gives_way:
            stub = f"### {name}\n(left out for the budget)\n\n"
            steps.append(Step((*_OTHER_OUTLINES, -len(text)), "name only", lambda room: stub))
        return Ladder(usual.top, tuple(steps))

    built.add(name, frame(text), ladder=ladder, origin=name, protected=True)


def _add_imported_signatures(built: ComponentBuilder, project: Codebase, own: list[Path]) -> None:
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


def _paths(folder: TaskFolder, task: Task, notes: list[str]) -> Iterator[tuple[Path, str]]:
    """Each file that the task names, with the name to show for it. Globs add to `notes`."""
    for name in task.files:
        spelled = name.replace("\\", "/").replace("\0", "")
        is_bare = "/" not in spelled
        # Such as design.md, which the bundle quotes as the spec and not as code.
        is_own_document = (
            is_bare and files.is_file(folder.path / spelled) and folder.path != folder.root
        )
        # Only a star makes a glob: brackets are ordinary in the routes of web frameworks.
        matches = _matches(spelled, folder.root, notes) if "*" in spelled else []
        is_found = matches or is_own_document or files.stamp(folder.root / spelled)
        if is_bare and not is_found:
            # A bare name stands for the one file of that name, wherever it is.
            is_ignored = ignored_below(folder.root, folder.root)
            found = files.named_below(folder.root, (spelled,), is_ignored)
            namesakes = [path for path in found if not is_ignored(path, False)]
            matches = namesakes if len(namesakes) == 1 else []
        if matches:
            yield from ((path, files.shown(path, folder.root)) for path in matches)
        elif "*" in spelled:
            notes.append(f"{name} matches no file")
        elif not is_own_document or files.is_file(folder.root / spelled):
            yield Path(os.path.normpath(files.joined(folder.root, spelled))), name


def _matches(pattern: str, root: Path, notes: list[str]) -> list[Path]:
    found = globs.expand(pattern, root)
    notes.extend(f"{pattern} {note}" for note in found.notes)
    if len(found.paths) > _MOST_MATCHES:
        notes.append(f"{pattern} stopped at {_MOST_MATCHES} of {len(found.paths):,} matches")
    return found.paths[:_MOST_MATCHES]


def _framed(title: str, language: str, text: str) -> str:
    return f"### {title}\n{fenced(text, language)}\n\n"
