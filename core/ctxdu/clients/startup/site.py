"""The folder under review, and forgiving ways to read from it: trouble becomes a finding."""

import os
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ctxdu.io import files, git
from ctxdu.io.parsing import parse_json
from ctxdu.model.errors import InputError

_JSON_EXTRAS = re.compile(
    r'("(?:[^"\\\n]|\\.)*")|//[^\n]*|/\*.*?\*/|,(?=(?:\s|//[^\n]*\n)*+[}\]])', re.S
)


@dataclass(frozen=True)
class Loss:
    """Something that the user wrote and the model will not see."""

    code: str
    path: Path
    line: int
    message: str
    remedy: str
    text: str = ""
    breaks_cap: bool = False
    settings: dict[str, Any] = field(default_factory=dict)


@dataclass
class Site:
    folder: Path
    root: Path
    with_user: bool
    """Whether anything outside the repository counts."""
    window: int | None = None
    losses: list[Loss] = field(default_factory=list)
    _claimed: set[str] = field(default_factory=set)

    @property
    def environment(self) -> Mapping[str, str]:
        return os.environ if self.with_user else {}

    @property
    def chain(self) -> list[Path]:
        """From the repository's root down to the folder."""
        return [
            path
            for path in (*reversed(self.folder.parents), self.folder)
            if path.is_relative_to(self.root)
        ]

    def shown(self, path: Path) -> str:
        return files.shown(path, self.root)

    def scope(self, path: Path) -> str:
        if path.is_relative_to(self.root):
            return "local" if ".local." in path.name else "project"
        if path.parent in self.root.parents and path.parent != Path.home():
            return "above the repository"
        return "managed" if "etc" in path.parts or "ClaudeCode" in path.parts else "user"

    def counts(self, path: Path) -> bool:
        """Without the user's files, only what every clone of the repository has."""
        if self.with_user:
            return True
        is_inside = Path(os.path.realpath(path)).is_relative_to(self.root)
        return is_inside and not (
            ".local." in path.name and files.is_file(path) and git.is_ignored(path)
        )

    def has(self, path: Path) -> bool:
        """A broken link is there too, and reading it says what is wrong."""
        return self.counts(path) and (
            files.is_file(path) or (os.path.lexists(path) and not files.is_folder(path))
        )

    def claim(self, path: Path) -> bool:
        """True the first time that a file is seen, by any name."""
        real = os.path.realpath(path)
        is_new = real not in self._claimed
        self._claimed.add(real)
        return is_new

    def read(self, path: Path) -> str | None:
        if not self.has(path):
            return None
        try:
            if path.exists() and not path.is_file():
                raise InputError(path, "not a regular file")
            return files.read_text(path)
        except InputError as error:
            self.unreadable(path, error.cause)
            return None

    def unreadable(self, path: Path, cause: str) -> None:
        self.losses.append(
            Loss("unreadable", path, 1, f"cannot be read: {cause}", "Repair or remove it.")
        )

    def settings(self, path: Path) -> dict[str, Any]:
        """A JSON or TOML file. Malformed settings count as none."""
        text = self.read(path) or ""
        try:
            if path.suffix == ".toml":
                return tomllib.loads(text)
            if "opencode" in path.name:
                text = _JSON_EXTRAS.sub(lambda match: match[1] or "\n" * match[0].count("\n"), text)
            if isinstance(data := parse_json(text, path) if text.strip() else {}, dict):
                return data
            cause, line = "expected a map", 1
        except InputError as error:
            cause, line = error.cause, error.line or 1
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            found = re.search(r"line (\d+)", str(error))
            cause, line = "invalid TOML", int(found[1]) if found else 1
        remedy = "Repair it; until then its settings do not apply."
        self.losses.append(
            Loss("malformed-settings", path, line, f"malformed settings: {cause}", remedy)
        )
        return {}

    def children(self, folder: Path) -> list[Path]:
        try:
            return files.children(folder) if self.counts(folder) else []
        except InputError as error:
            self.unreadable(folder, error.cause)
            return []

    def walk(self, folder: Path) -> list[Path]:
        problems: list[InputError] = []
        files.touch(folder)
        found = list(files.walk(folder, problems)) if self.counts(folder) else []
        for problem in problems:
            self.unreadable(Path(problem.source), problem.cause)
        if self.has(folder):
            self.read(folder)  # A link that loops or leads nowhere.
        return found

    def below(self, *names: str) -> Iterator[Path]:
        """Files of these names in the folders further down, which load only when visited."""
        ignored = (self.read(self.root / ".gitignore") or "").split()
        return files.named_below(self.folder, names, {name.strip("/") for name in ignored})
