"""The project's files: which may be read, their parsed code, and what they import."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ctxdu.io import files
from ctxdu.io.gitignore import IsIgnored, ignored_below
from ctxdu.items.code import parsed_code
from ctxdu.model.errors import InputError
from ctxdu.shorten.code import Code
from ctxdu.sources.task.imports import Import, imports_of

ABSENT = "does not exist yet"
_ENVIRONMENT_FILE = re.compile(r"\.env(?:\..*|rc)?|.*\.env", re.I)
_MOST_LISTED = 30  # Names shown for a folder. Chosen: enough to see what it is for.
_RE_EXPORT_HOPS = 2  # Chosen: a package's index, then a subpackage's.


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
