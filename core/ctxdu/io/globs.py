"""Expands globs. Python's own would enter `node_modules`, and go round a loop of links."""

import os
import re
from collections import deque
from dataclasses import dataclass, field
from fnmatch import fnmatch
from pathlib import Path
from typing import TYPE_CHECKING

from ctxdu.io import files
from ctxdu.model.amounts import counted
from ctxdu.model.errors import InputError

if TYPE_CHECKING:
    from ctxdu.io.gitignore import IsIgnored

_WILDCARD = re.compile(r"[*?[]")
_ANY_FOLDERS = "**"
_MOST_FOLDERS = 20_000  # Chosen so that a glob over a whole disk gives up within seconds.
_INSTALLED = files.SKIPPED_FOLDERS | {
    "bower_components", "site-packages", "venv", ".tox", ".mypy_cache", ".pytest_cache",
    ".ruff_cache", ".next", ".hg", ".svn",
}  # fmt: skip


@dataclass
class Matches:
    paths: list[Path] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    """Why there may be more than these."""


def expand(pattern: str, base: Path, *, with_ignored: bool = False) -> Matches:
    """The paths that a name or glob stands for. A name that exists is never read as a glob."""
    path = files.joined(base, pattern)
    if files.is_file(path) or files.is_folder(path) or not _WILDCARD.search(pattern):
        return Matches([path])
    start = next(parent for parent in path.parents if files.is_folder(parent))
    parts = path.relative_to(start).parts
    if parts[-1] == _ANY_FOLDERS:
        parts = (*parts, "*")
    search = _Search(parts, None if with_ignored else _ignored_below(start, base))
    return search.run(start)


def expand_for_agent(pattern: str, base: Path) -> list[Path]:
    """A glob in an agent's settings. Agents load what it matches, ignored by git or not."""
    return expand(pattern, base, with_ignored=True).paths


def files_below(folder: Path, base: Path, problems: list[InputError] | None = None) -> Matches:
    """What `files.walk` finds, less what git ignores."""
    is_ignored = _ignored_below(folder, base)
    found = list(files.walk(folder, problems))
    kept = [path for path in found if not is_ignored(path, False)]
    left_out = len(found) - len(kept)
    return Matches(kept, [_left_out(left_out)] if left_out else [])


def _ignored_below(start: Path, base: Path) -> "IsIgnored":
    from ctxdu.io.gitignore import ignored_below  # Most sources never need it.

    return ignored_below(start, base)


def _left_out(number: int) -> str:
    return f"left out {counted(number, 'file')} that git ignores"


class _Search:
    def __init__(self, parts: tuple[str, ...], is_ignored: "IsIgnored | None") -> None:
        self._parts = parts
        self._is_ignored = is_ignored
        self._found = Matches()
        self._ignored_files = 0
        # Each folder to look in, with the position of the part that it must match next.
        self._pending: deque[tuple[Path, int]] = deque()

    def run(self, start: Path) -> Matches:
        found = self._found
        visited: set[tuple[str, int]] = set()
        folders: set[str] = set()
        self._pending.append((start, 0))
        while self._pending:
            folder, position = self._pending.pop()
            real = os.path.realpath(folder)
            folders.add(real)
            if len(folders) > _MOST_FOLDERS:
                found.notes.append(f"stopped after {_MOST_FOLDERS:,} folders")
                break
            if (real, position) not in visited:
                visited.add((real, position))
                self._look_in(folder, position)
        if self._ignored_files:
            found.notes.append(_left_out(self._ignored_files))
        found.paths.sort(key=files.natural_order)
        return found

    def _look_in(self, folder: Path, position: int) -> None:
        part = self._parts[position]
        is_last = position == len(self._parts) - 1
        if part == _ANY_FOLDERS:
            self._pending.append((folder, position + 1))
        for name, is_folder in self._entries(folder):
            is_named = name == part
            if not (is_named or fnmatch(name, part)) or not (is_folder or is_last):
                continue
            path = folder / name
            if not is_named and self._passes_over(path, is_folder):
                self._ignored_files += not is_folder
            elif not is_last:
                # Links wait until last, so that a folder is found under its own name.
                add = self._pending.appendleft if path.is_symlink() else self._pending.append
                add((path, position if part == _ANY_FOLDERS else position + 1))
            elif not (is_folder and self._parts[-2:] == (_ANY_FOLDERS, "*")):
                self._found.paths.append(path)

    def _passes_over(self, path: Path, is_folder: bool) -> bool:
        if self._is_ignored is None:
            return False
        return (is_folder and path.name in _INSTALLED) or self._is_ignored(path, is_folder)

    def _entries(self, folder: Path) -> list[tuple[str, bool]]:
        """Each name, and whether it is a folder. A link that leads nowhere is left out."""
        files.touch(folder)
        try:
            with os.scandir(folder) as listed:
                return sorted(
                    (entry.name, entry.is_dir())
                    for entry in listed
                    if not entry.is_symlink() or files.stamp(Path(entry.path))
                )
        except OSError as error:
            note = f"could not look in {folder}: {files.describe(error)}"
            if note not in self._found.notes:
                self._found.notes.append(note)
            return []
