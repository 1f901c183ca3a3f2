"""Which files and folders git ignores.

Git says where its rules are and what it tracks. The patterns are matched here, so that a
`.gitignore` also holds outside a repository, and where git is missing or distrusts the owner.
"""

import os
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from pathspec import GitIgnoreSpec

from ctxdu.io import files, git
from ctxdu.model.errors import InputError

# Whether to pass over a path, given whether it is a folder.
IsIgnored = Callable[[Path, bool], bool]


def ignored_below(start: Path, base: Path) -> IsIgnored:
    """For a search from `start`. One that starts in an ignored folder names it, so skips nothing.

    Outside a repository, the rules begin at `base`.
    """
    start = _absolute(start)
    ignore = GitIgnore(_absolute(base) if start.is_relative_to(_absolute(base)) else start)
    if ignore.covers(start):
        return lambda path, is_folder: False
    return lambda path, is_folder: ignore.hides(_absolute(path), is_folder=is_folder)


def _absolute(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - git goes by a link's name, not its target


class _Repository:
    def __init__(self, root: Path) -> None:
        self._root = root
        self.ignores_case = git.ignores_case(root)

    @cached_property
    def tracked(self) -> set[Path]:
        """The files that it tracks although a pattern matches them, and their folders."""
        names = git.tracked_despite_patterns(self._root)
        return {self._root / path for name in names for path in (name, *name.parents)}


@dataclass(frozen=True, kw_only=True)
class _Rules:
    """What holds in one folder."""

    specs: tuple[tuple[Path, GitIgnoreSpec], ...] = ()
    """Each with the folder that its patterns start from. The first that matches decides."""
    repository: _Repository | None = None
    covers_all: bool = False

    def match(self, path: Path, *, is_folder: bool) -> bool:
        if self.covers_all:
            return True
        for folder, spec in self.specs:
            name = self._spelled(path.relative_to(folder).as_posix()) + ("/" if is_folder else "")
            if (is_hidden := spec.check_file(name).include) is not None:
                return is_hidden
        return False

    def hide(self, path: Path, *, is_folder: bool) -> bool:
        if not self.match(path, is_folder=is_folder):
            return False
        return not (self.repository and path in self.repository.tracked)

    def overlaid(self, file: Path, folder: Path) -> "_Rules":
        """With the patterns of `file` taking precedence."""
        if patterns := [self._spelled(pattern) for pattern in _patterns_in(file)]:
            spec = GitIgnoreSpec.from_lines(filter(_is_valid, patterns))
            return replace(self, specs=((folder, spec), *self.specs))
        return self

    def _spelled(self, text: str) -> str:
        return text.lower() if self.repository and self.repository.ignores_case else text


class GitIgnore:
    """Each repository's own rules. Outside one, the `.gitignore` files at and below `root`."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._rules: dict[Path, _Rules] = {}
        files.touch(root / ".gitignore")

    def covers(self, folder: Path) -> bool:
        """Whether a pattern ignores this folder as a whole, or one above it."""
        return self._rules_in(folder).covers_all

    def hides(self, path: Path, *, is_folder: bool) -> bool:
        if self._rules_in(path.parent).hide(path, is_folder=is_folder):
            return True
        # The rules of where a linked folder really is hold too. A link to an ignored one names it.
        real = Path(os.path.realpath(path.parent))
        if real == path.parent or self.covers(real):
            return False
        return self._rules_in(real).hide(real / path.name, is_folder=is_folder)

    def _rules_in(self, folder: Path) -> _Rules:
        if folder not in self._rules:
            inherited = self._inherited_by(folder)
            self._rules[folder] = inherited.overlaid(folder / ".gitignore", folder)
        return self._rules[folder]

    def _inherited_by(self, folder: Path) -> _Rules:
        if files.stamp(folder / ".git"):
            rules = _Rules(repository=_Repository(folder))
            for file in git.exclude_files(folder):
                rules = rules.overlaid(file, folder)
            return rules
        if folder == folder.parent:
            return _Rules()
        above = self._rules_in(folder.parent)
        if above.repository or self._root in folder.parents:
            return replace(above, covers_all=above.match(folder, is_folder=True))
        return _Rules()


def _patterns_in(path: Path) -> list[str]:
    # Not files.is_file, which would have a missing file watched in every folder of the project.
    if not os.path.isfile(path):  # noqa: PTH113
        return []
    try:
        lines = files.read_text(path).splitlines()
    except InputError:
        return []  # Git carries on without it too.
    # "a/**" hides what is in "a". pathspec would hide "a" too, and "!a/b" could not undo that.
    return [f"{line}/*" if line.endswith("/**") else line for line in lines]


def _is_valid(pattern: str) -> bool:
    """Git skips a malformed pattern, where pathspec would refuse the whole file."""
    try:
        GitIgnoreSpec.from_lines([pattern])
    except ValueError:
        return False
    return True


def ignored_by_files(path: Path, top: Path, names: tuple[str, ...]) -> bool:
    """For a program that reads ignore files of these names itself, from `top` down to the path."""
    rules = _Rules()
    for folder in files.down_from(top, path.parent):
        for name in names:
            rules = rules.overlaid(folder / name, folder)
    return rules.match(path, is_folder=files.is_folder(path))
