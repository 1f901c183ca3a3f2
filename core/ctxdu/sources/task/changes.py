"""What has changed in the work tree since a commit, as one diff for each file."""

import difflib
import io
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ctxdu.io import files, git
from ctxdu.io.secrets import known_secrets, masked
from ctxdu.model.errors import InputError
from ctxdu.model.options import Options
from ctxdu.sources.task.model import TaskFolder
from ctxdu.sources.task.repository import ABSENT, ProjectFiles

_CONTEXT_LINES = 5
_MOST_LINES = 20_000  # Chosen: comparing takes quadratic time, and no one reviews such a file.
_LARGE_FILE_POINTER = b"version https://git-lfs"


@dataclass(frozen=True)
class FileChange:
    path: Path
    why: str
    diff: str = ""


def changes_in(project: ProjectFiles, folder: TaskFolder, options: Options) -> Iterator[FileChange]:
    since = f"since {options.against}" if options.against else "in the work tree"
    for path, before in git.changed_files(project.root, options.against):
        if folder.is_document(path) or project.is_ignored(path, False):
            continue
        refusal = project.refusal(path)
        what = f"{'added' if before is None else 'changed'} {since}"
        if refusal == ABSENT:
            yield FileChange(path, f"deleted {since}")
        elif refusal:
            yield FileChange(path, f"{what}; {refusal}")
        elif not (before or b"").startswith(_LARGE_FILE_POINTER):
            try:
                old = files.text_in(io.BytesIO(before or b""), path)
                new = files.read_text(path)
                if before is None or old.splitlines() != new.splitlines():
                    yield FileChange(path, what, _diff(path, old, new, redact=options.redact))
            except InputError as error:
                yield FileChange(path, f"{what}; not read: {error.cause}")


def _diff(path: Path, old: str, new: str, *, redact: bool) -> str:
    if max(old.count("\n"), new.count("\n")) > _MOST_LINES:
        raise InputError(path, "too long to compare")
    if redact:
        # Beforehand, since a hunk may lack the lines that show a value to be a secret.
        old, new = masked(known_secrets.of_this_source().learn(old)), masked(new)
    lines = difflib.unified_diff(old.splitlines(), new.splitlines(), n=_CONTEXT_LINES, lineterm="")
    return "\n".join(list(lines)[2:])
