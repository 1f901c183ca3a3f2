"""The folder under review, and forgiving ways to read from it: trouble becomes a finding."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ctxdu.io import files, git
from ctxdu.io.gitignore import ignored_below
from ctxdu.io.parsing import parse_settings
from ctxdu.model.errors import InputError


@dataclass(frozen=True, kw_only=True)
class Loss:
    """Something that the user wrote and the model will not see."""

    code: str
    path: Path
    line: int | None = 1
    """None where `path` is a folder."""
    message: str
    remedy: str
    text: str = ""
    """The text that is lost."""
    missed_file: Path | None = None
    """The file that an import failed to load. Nothing is lost if it loads in another way."""
    breaks_cap: bool = False
    """It exceeds one of the client's own limits."""
    settings: dict[str, Any] = field(default_factory=dict)
    """The remedy as settings, where it is one."""


@dataclass(kw_only=True)
class Site:
    """The folder under review. A client's rules read through it, and add their losses to it."""

    folder: Path
    root: Path
    """The root of the repository."""
    with_user: bool
    """Whether anything outside the repository counts."""
    window: int | None = None
    managed_folder: Path | None = None
    """Where an administrator puts this client's files."""
    looks_below: bool = True
    """Whether to find the files further down. They are outside the total, and slow to find."""
    edited: Mapping[str, str] = field(default_factory=dict)
    """Texts that stand in for files, by their real paths, to preview a patch."""
    losses: list[Loss] = field(default_factory=list, init=False)
    _claimed: set[str] = field(default_factory=set, init=False)

    @property
    def environment(self) -> Mapping[str, str]:
        return os.environ if self.with_user else {}

    @property
    def chain(self) -> list[Path]:
        """From the repository's root down to the folder."""
        return files.down_from(self.root, self.folder)

    def lose(self, code: str, path: Path, **details: Any) -> None:
        """Takes the fields of a `Loss`."""
        self.losses.append(Loss(code=code, path=path, **details))

    def shown(self, path: Path) -> str:
        return files.shown(path, self.root)

    def scope(self, path: Path) -> str:
        """Whose file it is."""
        if path.is_relative_to(self.root):
            return "local" if _is_local(path) else "project"
        if path.parent in self.root.parents and path.parent != Path.home():
            return "above the repository"
        if self.managed_folder and path.is_relative_to(self.managed_folder):
            return "managed"
        return "user"

    def counts(self, path: Path) -> bool:
        """Whether the review may use it. Without the user's files, only what every clone has."""
        if self.with_user:
            return True
        if not Path(os.path.realpath(path)).is_relative_to(self.root):
            return False
        is_private = _is_local(path) and files.is_file(path) and git.is_ignored(path)
        return not is_private

    def has(self, path: Path) -> bool:
        """Whether a file is there. A broken link is too, so that reading it says what is wrong."""
        if self.edited and os.path.realpath(path) in self.edited:
            return True
        if not self.counts(path):
            return False
        return files.is_file(path) or (self._exists(path) and not files.is_folder(path))

    def _exists(self, path: Path) -> bool:
        """A folder that bars the way is reported: the path may well be behind it."""
        try:
            os.lstat(path)
        except PermissionError as error:
            barrier = next((one for one in path.parents if os.path.lexists(one)), path)
            self.unreadable(barrier, files.describe(error))
            return False
        except (OSError, ValueError):
            return False
        return True

    def is_claimed(self, path: Path) -> bool:
        return os.path.realpath(path) in self._claimed

    def claim(self, path: Path) -> bool:
        """True the first time that a file is seen, by any name."""
        real = os.path.realpath(path)
        is_new = real not in self._claimed
        self._claimed.add(real)
        return is_new

    def read(self, path: Path, *, skips_binary: bool = False) -> str | None:
        """None if the file is missing or cannot be read."""
        if not self.has(path):
            return None
        if (real := os.path.realpath(path)) in self.edited:
            return self.edited[real]
        try:
            if files.stamp(path) and not files.is_file(path):
                raise InputError(path, "not a regular file")
            return files.read_text(path)
        except InputError as error:
            is_not_text = not isinstance(error.__cause__, OSError)
            if not (skips_binary and is_not_text):
                self.unreadable(path, error.cause)
            return None

    def read_once(self, path: Path) -> str | None:
        """As `read`, but None too for a file that was seen before."""
        if self.has(path) and self.claim(path):
            return self.read(path)
        return None

    def unreadable(self, path: Path, cause: str) -> None:
        self.lose(
            "unreadable",
            path,
            line=None if files.is_folder(path) else 1,
            message=f"cannot be read: {cause}",
            remedy="Repair or remove it.",
        )

    def forget_misses_of(self, loaded: Iterable[Path]) -> None:
        real = {os.path.realpath(path) for path in loaded}
        self.losses = [
            loss
            for loss in self.losses
            if loss.missed_file is None or os.path.realpath(loss.missed_file) not in real
        ]

    def settings(self, path: Path) -> dict[str, Any]:
        """A JSON or TOML file. Malformed settings count as none."""
        try:
            return parse_settings(self.read(path) or "", path)
        except InputError as error:
            self.lose(
                "malformed-settings",
                path,
                line=error.line or 1,
                message=f"malformed settings: {error.cause}",
                remedy="Repair it; until then its settings do not apply.",
            )
            return {}

    def children(self, folder: Path) -> list[Path]:
        try:
            return files.children(folder) if self.counts(folder) else []
        except InputError as error:
            if self._exists(folder):
                self.unreadable(folder, error.cause)
            return []

    def walk(self, folder: Path) -> list[Path]:
        problems: list[InputError] = []
        files.touch(folder)
        found = list(files.walk(folder, problems)) if self.counts(folder) else []
        for problem in problems:
            self.unreadable(Path(problem.source), problem.cause)
        if self.has(folder):
            self.read(folder)  # This reports a link that loops or leads nowhere.
        return [path for path in found if self._exists(path)]

    def markdown_in(self, folder: Path) -> list[Path]:
        return [path for path in self.walk(folder) if path.suffix == ".md"]

    def below(self, *names: str) -> Iterator[Path]:
        """Files of these names in the folders further down, which load only when visited."""
        if not self.looks_below:
            return iter(())
        return files.named_below(self.folder, names, ignored_below(self.folder, self.root))


def _is_local(path: Path) -> bool:
    """By convention, a name such as settings.local.json marks one person's file."""
    return ".local." in path.name
