"""The project's files: one list of them, one rule for what a name stands for, and their code."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from ctxdu.io import files
from ctxdu.io.gitignore import IsIgnored, ignored_below
from ctxdu.model.errors import InputError
from ctxdu.pruning.code import Code
from ctxdu.pruning.files import parsed_code

ABSENT = "does not exist yet"
_ENVIRONMENT_FILE = re.compile(r"\.env(?:\..*|rc)?|.*\.env", re.I)
_MOST_LISTED = 30  # Names shown for a folder. Chosen: enough to see what it is for.
_INSTALLED = files.SKIPPED_FOLDERS | {"vendor", "venv", "site-packages"}
# Chosen so that a huge repository takes seconds. A larger file is generated, not written.
_MOST_FOLDERS = 20_000
_LARGEST_SOURCE = files.MEGABYTE
_SOURCE = re.compile(
    r"\.(?:py|[cm]?[jt]sx?|go|rs|java|kts?|scala|rb|php|c|h|cc|[ch]pp|cs|swift|dart|exs?|erl|gleam"
    r"|zig|lua|lisp|el|clj|hs|ml|jl|nim|sh|bash|ps1|vue|svelte|astro|gd|sol)$"
)
_TEST_MARK = re.compile(r"^test[_-]|[._-](?:test|spec)s?$|(?<=[a-z])(?:Tests?|Spec)$")
_KEYWORD = (
    r"class|def|defp|defun|defmodule|fn|fun|func|function\*?|interface|struct|enum|trait|type"
    r"|record|object|protocol"
)
_STATEMENT = r"if|new|return|match|switch|for|while"
# Each matches the part of a line before a name, and then the part after it.
_DEFINITIONS = (
    (rf"\s*\(?(?:[a-z()]+ ){{0,4}}(?:{_KEYWORD}) (?:\([^()]*\) )?", r"(?: *[({<\[:=].*| [a-z].*|)"),
    (r"(?:(?:export|pub) )?(?:(?:const|let|var|static) )?", r"(?::[^=]+)? = (?!require|await).*"),
    (rf"\s*(?!.*\b(?:{_STATEMENT})\b)(?:[\w<>\[\]*]+ )*", r"\([^;'\"]*\)[^;=()]*\{"),
)
_LONGEST_DEFINING_LINE = 300


def is_environment_file(path: Path) -> bool:
    return _ENVIRONMENT_FILE.fullmatch(path.name) is not None


def is_source(path: Path) -> bool:
    return _SOURCE.search(path.name) is not None


def is_test(path: Path) -> bool:
    return _TEST_MARK.search(path.stem) is not None


def _plain(name: str) -> str:
    """InitCommand, init-command and init_command are one name."""
    return re.sub(r"[-_ ]", "", name.lower())


@dataclass
class ProjectFiles:
    root: Path
    _codes: dict[Path, Code | None] = field(default_factory=dict)

    @cached_property
    def is_ignored(self) -> IsIgnored:
        return ignored_below(self.root, self.root)

    @cached_property
    def _by_stem(self) -> dict[str, list[Path]]:
        """Every file and folder, by name and by stem. Ignored files are sifted out later."""
        found: dict[str, list[Path]] = {}
        for number, (parent, subfolders, names) in enumerate(os.walk(self.root)):
            subfolders[:] = sorted(
                name
                for name in subfolders
                if number < _MOST_FOLDERS and self._is_own_folder(Path(parent, name))
            )
            for name in (*subfolders, *sorted(names)):
                path = Path(parent, name)
                for key in {name, _plain(path.stem)}:
                    found.setdefault(key, []).append(path)
        return found

    def _is_own_folder(self, folder: Path) -> bool:
        is_foreign = folder.name in _INSTALLED or files.stamp(folder / ".git")
        return not is_foreign and not self.is_ignored(folder, True)

    def matching(self, name: str) -> list[Path]:
        """The paths that end in `name`. If one is all of it, that alone."""
        parts = Path(re.sub(r"^(?:\.{1,3}/|@/)+", "", name)).parts
        candidates = self._by_stem.get(parts[-1], []) if parts else []
        found = [
            path
            for path in candidates
            if path.relative_to(self.root).parts[-len(parts) :] == parts
            and not self.is_ignored(path, False)
        ]
        return [path for path in found if path == self.root.joinpath(*parts)] or found

    def modules(self, name: str) -> list[Path]:
        """The source files for a name without a suffix: `InitCommand`, `app.task.queue`."""
        *folders, stem = re.split(r"[./]|::", name)
        return [
            path
            for path in self._by_stem.get(_plain(stem), [])
            if is_source(path)
            and _plain(path.stem) == _plain(stem)
            and path.parent.as_posix().endswith("/".join(["", *folders]))
            and not self.is_ignored(path, False)
        ]

    def counterparts(self, path: Path) -> list[Path]:
        """A file's tests, or what a test tests: of those so named, the nearest."""
        stem = _TEST_MARK.sub("", path.stem)
        tests = (
            f"test{stem}",
            *(stem + end for end in ("test", "tests", "spec", ".test", ".spec")),
        )
        nearness = {
            other: (other.parent == path.parent, len({*other.parent.parts} & {*path.parent.parts}))
            for name in ([stem] if is_test(path) else tests)
            for other in self._by_stem.get(_plain(name), [])
            if is_test(other) != is_test(path)
            and other.suffix[:3] == path.suffix[:3]  # .ts goes with .tsx, and .ex with .exs.
            and not self.is_ignored(other, False)
        }
        nearest = [other for other in nearness if nearness[other] == max(nearness.values())]
        return nearest if len(nearest) == 1 else []

    def definitions(self, names: Collection[str]) -> dict[str, list[tuple[Path, int]]]:
        """The file and line of each definition of these names, tests aside."""
        found: dict[str, list[tuple[Path, int]]] = {}
        if not names:
            return found
        any_name = re.compile(rf"\b(?:{'|'.join(map(re.escape, names))})\b")
        for path, text in self._sources():
            if not any(name in text for name in names) or self.is_ignored(path, False):
                continue
            for number, line in enumerate(text.split("\n"), start=1):
                for use in any_name.finditer(line) if len(line) < _LONGEST_DEFINING_LINE else ():
                    if _is_definition(line[: use.start()], line[use.end() :].rstrip()):
                        found.setdefault(use[0], []).append((path, number))
        return found

    def _sources(self) -> Iterator[tuple[Path, str]]:
        """Not through `files.read_text`, which would have every one of them watched."""
        for path in dict.fromkeys(path for paths in self._by_stem.values() for path in paths):
            if is_source(path) and not is_test(path) and not path.is_symlink():
                try:
                    if path.is_file() and path.stat().st_size <= _LARGEST_SOURCE:
                        yield path, path.read_text("utf-8", "replace")
                except OSError:
                    continue

    def refusal(self, path: Path) -> str:
        """Why a path is listed but not read, if it is."""
        real = Path(os.path.realpath(path))
        if not real.is_relative_to(self.root):
            return "outside the project, not read"
        if is_environment_file(path) or is_environment_file(real):
            return "environment file, not read"
        if files.is_folder(path):
            names = [inner.name for inner in self.inside(path)]
            more = ", …" if len(names) > _MOST_LISTED else ""
            return f"folder, holding {', '.join(names[:_MOST_LISTED]) or 'nothing'}{more}"
        return "" if files.is_file(path) else ABSENT

    def inside(self, folder: Path) -> Sequence[Path]:
        is_ignored = ignored_below(folder, self.root)
        return [
            path
            for path in files.children(folder)
            if path.name not in files.SKIPPED_FOLDERS
            and not is_ignored(path, files.is_folder(path))
        ]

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


def _is_definition(before: str, after: str) -> bool:
    is_type_import = before.split() in (["import", "type"], ["type"]) and not after.strip(" ,")
    return not (is_type_import or before.startswith("import ")) and any(
        re.fullmatch(start, before) and re.fullmatch(end, after) for start, end in _DEFINITIONS
    )
