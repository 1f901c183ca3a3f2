"""Which files and folders a project's `.gitignore` files hide."""

import os
from pathlib import Path

from pathspec import GitIgnoreSpec

from ctxdu.io import files
from ctxdu.model.errors import InputError


class GitIgnore:
    """The `.gitignore` files at and below `root`. Each is read when it is first needed."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._specs: dict[Path, GitIgnoreSpec | None] = {}
        files.touch(root / ".gitignore")

    def hides_folder(self, folder: Path) -> bool:
        return self.hides(folder, is_folder=True)

    def hides(self, path: Path, *, is_folder: bool) -> bool:
        """As in git, the nearest file with a matching pattern decides."""
        ending = "/" if is_folder else ""
        for parent in path.parents:
            if not parent.is_relative_to(self._root):
                break
            if parent not in self._specs:
                self._specs[parent] = _read_spec(parent / ".gitignore")
            spec = self._specs[parent]
            if spec is None:
                continue
            is_hidden = spec.check_file(path.relative_to(parent).as_posix() + ending).include
            if is_hidden is not None:
                return is_hidden
        return False


def _read_spec(path: Path) -> GitIgnoreSpec | None:
    # Not files.is_file, which would have a missing file watched in every folder of the project.
    if not os.path.isfile(path):  # noqa: PTH113
        return None
    try:
        lines = files.read_text(path).splitlines()
    except InputError:
        return None  # Git carries on without it too.
    # "a/**" hides what is in "a". pathspec would hide "a" too, and "!a/b" could not undo that.
    patterns = [f"{line}/*" if line.endswith("/**") else line for line in lines]
    return GitIgnoreSpec.from_lines(filter(_is_valid, patterns))


def _is_valid(pattern: str) -> bool:
    """Git skips a malformed pattern, where pathspec would refuse the whole file."""
    try:
        GitIgnoreSpec.from_lines([pattern])
    except ValueError:
        return False
    return True
