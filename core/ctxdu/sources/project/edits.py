"""The edits that remedies make, in memory alone. One that is not safe raises RefusedError."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from typing import Any

from ctxdu.clients.startup.listing import FRONT_MATTER_LINE, POLICY_FILE, POLICY_LINES
from ctxdu.io import files
from ctxdu.model.errors import InputError
from ctxdu.model.review import FilePassage
from ctxdu.sources.project.diff import FileDiff, RefusedError, file_diff
from ctxdu.sources.project.settings_edits import with_settings
from ctxdu.text.markdown import blocks, split_lines

_BOM = "\ufeff"
# No client loads this folder by itself, and every client can read a file in it.
MOVED_TO = "agent-docs"
_LONGEST_NAME = 40  # Characters. Chosen: the name is paid for in the pointer.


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
    """Files as they would be after some edits."""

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


def move_section(workspace: Workspace, path: Path, line: int) -> str:
    """Leaves its heading and a pointer, and returns those."""
    file = workspace.open(path)
    lines = file.lines
    headings = [block for block in blocks(_plain(lines)) if block.kind == "heading"]
    heading = next((block for block in headings if block.start == line - 1), None)
    if heading is None:
        raise RefusedError("the text has no heading to say when it is needed")
    end = _end_of_section(lines, line)
    while not lines[end - 1].strip():
        end -= 1
    if end <= heading.end:
        raise RefusedError("the section is only a heading")

    newline = file.newline
    target = _unused_file(workspace, heading.title)
    source = workspace.name_of(file.path)
    preface = f"Moved from `{source}`. Relative paths below start from that file.{newline * 2}"
    workspace.keep(target.rewriting(preface + "".join(lines[heading.start : end])))
    name = workspace.name_of(target.path)
    pointer = f"{newline}Before you work on this topic, read `{name}`.{newline}"
    workspace.keep(file.replacing(range(heading.end, end), pointer))
    return _plain([*lines[heading.start : heading.end], pointer])


def _unused_file(workspace: Workspace, title: str) -> File:
    stem = "-".join(re.findall(r"[^\W_]+", title.lower()))[:_LONGEST_NAME].strip("-") or "section"
    folder = workspace.repository / MOVED_TO
    names = (f"{stem}-{number}.md" if number > 1 else f"{stem}.md" for number in count(1))
    candidates = (workspace.open(folder / name) for name in names)
    return next(file for file in candidates if file.saved is None and file.rewritten is None)


def delete_section(workspace: Workspace, path: Path, line: int) -> None:
    file = workspace.open(path)
    workspace.keep(file.replacing(range(line - 1, _end_of_section(file.lines, line)), ""))


def _end_of_section(lines: list[str], line: int) -> int:
    starts = (block.start for block in blocks(_plain(lines)) if block.kind == "heading")
    return next((start for start in starts if start >= line), len(lines))


def delete_passages(workspace: Workspace, path: Path, passages: Sequence[FilePassage]) -> None:
    file = workspace.open(path)
    lines = file.lines
    for passage in passages:
        indexes = [number - 1 for number in passage.lines if number <= len(lines)]
        if _plain([lines[index] for index in indexes]).strip() != passage.text:
            raise RefusedError("its lines hold other text too")
        if indexes[0] in file.changed:
            continue  # It has moved with its section.
        # The blank line before it goes too. The one after it is context for the patch.
        before = indexes[0] - 1
        if before >= 0 and not lines[before].strip() and _is_blank_or_end(lines, indexes[-1] + 1):
            indexes.append(before)
        for index in indexes:
            file = file.replacing(range(index, index + 1), "")
    workspace.keep(file)


def _is_blank_or_end(lines: list[str], index: int) -> bool:
    return index == len(lines) or not lines[index].strip()


def add_settings(workspace: Workspace, path: Path, settings: dict[str, Any]) -> None:
    if not settings:
        raise RefusedError("no setting does this")
    file = workspace.open(path)
    workspace.keep(file.rewriting(with_settings(file.text, settings, path, file.newline)))


def hide_by_front_matter(workspace: Workspace, skill: Path) -> None:
    file = workspace.open(skill)
    key = FRONT_MATTER_LINE.partition(":")[0]
    lines = file.lines
    if not lines or lines[0].strip() != "---" or key in file.text:
        raise RefusedError("its front matter must be changed by hand")
    workspace.keep(file.replacing(range(1), lines[0] + FRONT_MATTER_LINE + file.newline))


def hide_by_policy(workspace: Workspace, skill: Path) -> None:
    file = workspace.open(skill.parent / POLICY_FILE)
    if re.search(rf"^(?:{POLICY_LINES[0]}|---|\{{)", file.text, re.M):
        raise RefusedError(f"{POLICY_FILE} must be changed by hand")
    policy = "".join(line + file.newline for line in POLICY_LINES)
    workspace.keep(file.rewriting(policy + file.text))


def _plain(lines: Sequence[str]) -> str:
    return "".join(lines).replace("\r\n", "\n")
