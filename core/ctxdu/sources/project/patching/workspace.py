"""Files as they would be after some edits. Nothing is written."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from ctxdu.io import files
from ctxdu.model.errors import InputError
from ctxdu.shorten.markdown import split_lines
from ctxdu.sources.project.patching.diff import FileDiff, file_diff
from ctxdu.sources.project.patching.refusal import RefusedError

_BOM = "\ufeff"


@dataclass(frozen=True, kw_only=True)
class File:
    path: Path
    """With every link followed, since git patches nothing through one."""
    saved: str | None
    """Exactly what is on disk. None if there is no such file yet."""
    changed: dict[int, str] = field(default_factory=dict)
    """What stands in place of a saved line, by its index."""
    rewritten: str | None = None

    @property
    def lines(self) -> list[str]:
        return split_lines((self.saved or "").removeprefix(_BOM))

    @property
    def newline(self) -> str:
        saved = self.saved or ""
        return "\r\n" if 2 * saved.count("\r\n") > saved.count("\n") else "\n"

    @property
    def text(self) -> str:
        """After the edits, without any byte order mark."""
        if self.rewritten is not None:
            return self.rewritten
        return "".join(self.changed.get(index, line) for index, line in enumerate(self.lines))

    def replacing(self, span: range, text: str) -> "File":
        changed = self.changed | dict.fromkeys(span, "") | {span.start: text}
        return replace(self, changed=changed)

    def rewriting(self, text: str) -> "File":
        return replace(self, rewritten=text)


@dataclass
class Workspace:
    repository: Path
    edited: dict[Path, File] = field(default_factory=dict)

    def copy(self) -> "Workspace":
        return Workspace(self.repository, dict(self.edited))

    def open(self, named: Path) -> File:
        path = Path(os.path.realpath(named))
        if path in self.edited:
            return self.edited[path]
        if not os.path.lexists(path):
            nearest = next(parent for parent in path.parents if os.path.lexists(parent))
            if not files.is_folder(nearest):
                raise RefusedError(f"{nearest.name} is not a folder")
            return File(path=path, saved=None)
        if not files.is_file(path):
            raise RefusedError(f"{path.name} is not a regular file")
        try:
            with files.opened(path) as stream:
                saved = files.read_stream(stream, path).decode()
        except InputError as error:
            raise RefusedError(f"{path.name} cannot be read: {error.cause}") from error
        except UnicodeDecodeError as error:
            raise RefusedError(f"{path.name} is not saved as UTF-8") from error
        if "\0" in saved or ("\r" in saved and "\n" not in saved):
            raise RefusedError(f"{path.name} is not UTF-8 text with lines that git can patch")
        return File(path=path, saved=saved)

    def keep(self, file: File) -> None:
        self.edited[file.path] = file

    @contextmanager
    def all_or_nothing(self) -> Iterator[None]:
        """Undoes the edits made within it, unless they can all be part of a patch."""
        before = dict(self.edited)
        try:
            yield
            for path, file in self.edited.items():
                if before.get(path) is not file:
                    self.diff(file)
        except RefusedError:
            self.edited = before
            raise

    def name_of(self, path: Path) -> str:
        if not path.is_relative_to(self.repository):
            raise RefusedError(f"{files.shown(path, self.repository)} is outside the repository")
        return path.relative_to(self.repository).as_posix()

    def diff(self, file: File) -> FileDiff:
        mark = _BOM if (file.saved or "").startswith(_BOM) else ""
        is_settings = file.path.suffix in (".json", ".jsonc", ".toml", ".yaml")
        name = self.name_of(file.path)
        return file_diff(name, file.saved, mark + file.text, is_settings=is_settings)
