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
from ctxdu.sources.task.model import Task, WorkFolder
from ctxdu.sources.task.pieces import Builder, Order

_ENVIRONMENT_FILE = re.compile(r"\.env(?:\..*|rc)?|.*\.env", re.I)
_MOST_LISTED, _MOST_MATCHES, _RE_EXPORT_HOPS = 30, 200, 2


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
        if path not in self._codes:
            try:
                is_readable = text is not None or not self.refusal(path)
                self._codes[path] = (
                    parsed_code(files.read_text(path) if text is None else text, path.name)
                    if is_readable
                    else None
                )
            except InputError:
                self._codes[path] = None
        return self._codes[path]

    def imported_by(
        self, path: Path, wanted: frozenset[str] | None = None, hops: int = 0
    ) -> Iterator[Import]:
        """Follows names through the modules that only pass them on."""
        code = self.code(path)
        for found in imports_of(code.text, code.language.name, path, self.root) if code else ():
            target = Path(os.path.normpath(found.path))
            names = (
                found.names
                if wanted is None
                else wanted & (wanted if found.names is None else found.names)
            )
            if names != frozenset() and (inner := self.code(target)):
                yield Import(target, names)
                passed_on = frozenset(name for name in names or () if not inner.defines(name))
                if passed_on and hops < _RE_EXPORT_HOPS:
                    yield from self.imported_by(target, passed_on, hops + 1)


def code_of(work: WorkFolder, task: Task, *, with_imports: bool) -> Component:
    project, built = _Project(work.root), Builder("code")
    named = frozenset(
        re.findall(r"[A-Za-z_$][\w$]*", " ".join([task.title, task.description, *task.criteria]))
    )
    own = dict(_paths(work, task))
    for path, name in own.items():
        try:
            refusal = project.refusal(path)
            text = "" if refusal else files.read_text(path)
        except InputError as error:
            refusal = (
                "binary file, not read" if "binary" in error.cause else f"not read: {error.cause}"
            )
        if refusal:
            built.fixed(name, f"### {name}\n({refusal})\n\n")
            continue
        code = project.code(path, text)
        frame = partial(_framed, name, code.language.name if code else path.suffix.lstrip("."))
        ladder = partial(file_ladder, text, name, code, frame, (Order.CODE_BODIES,), named)
        built.add(name, frame(text), ladder, name, protected=True)

    wanted: dict[Path, set[str] | None] = {}
    for path in own if with_imports else ():
        for found in project.imported_by(path):
            earlier = wanted.get(found.path, set())
            wanted[found.path] = (
                None if earlier is None or found.names is None else earlier | found.names
            )
    for position, (path, names) in enumerate(wanted.items()):
        if (
            path not in own
            and (code := project.code(path))
            and (signatures := code.signatures_of(names))
        ):
            name = files.shown(path, work.root)
            text = _framed(f"{name} (imported; signatures only)", code.language.name, signatures)
            built.droppable(
                f"{name} (imported)", text, (Order.IMPORTS, -position), "imported signatures", name
            )
    return built.component()


def _paths(work: WorkFolder, task: Task) -> Iterator[tuple[Path, str]]:
    for name in task.files:
        spelled = name.replace("\\", "/").replace("\0", "")
        is_own_document = (
            "/" not in spelled and files.is_file(work.path / spelled) and work.path != work.root
        )
        # Only a star makes a glob: brackets are ordinary in the routes of web frameworks.
        matches = files.expand(spelled, work.root)[:_MOST_MATCHES] if "*" in spelled else []
        if "/" not in spelled and not (
            matches or is_own_document or files.stamp(work.root / spelled)
        ):
            # A bare name stands for the one file of that name, wherever it is.
            namesakes = list(files.named_below(work.root, (spelled,)))
            matches = namesakes if len(namesakes) == 1 else []
        if matches:
            yield from ((path, files.shown(path, work.root)) for path in matches)
        elif not is_own_document or files.is_file(work.root / spelled):
            yield Path(os.path.normpath(files.joined(work.root, spelled))), name


def _framed(title: str, language: str, text: str) -> str:
    return f"### {title}\n{fenced(text, language)}\n\n"
