"""Where a result may be written: never over its source or a log, nor through a stray link."""

import os
from collections.abc import Iterable
from pathlib import Path

from ctxdu.io import files
from ctxdu.io.log_lines import opened_log
from ctxdu.model.errors import InputError
from ctxdu.model.facts import Assignment

_ELSEWHERE = "write the bundle elsewhere"


def check_output(path: Path, inspected: Iterable[Path], source: Path | None) -> None:
    """Raises InputError unless a file that the user named may be written or replaced."""
    if not path.is_absolute() and ".." not in path.parts:
        _refuse_way_out(path, files.up_to_repository(Path.cwd())[-1])
    if not files.is_file(path):
        return
    if any(files.is_file(other) and other.samefile(path) for other in inspected):
        raise InputError(path, f"this file is part of the source; {_ELSEWHERE}")
    if (source and _is_kept_with(path, source)) or _is_a_log(path):
        raise InputError(path, f"this file is part of an agent's log; {_ELSEWHERE}")


def place_to_save(assignment: Assignment, source: Path) -> Path:
    """The user did not name this place, so no link may turn it into another file."""
    path = Path(assignment.save_to)
    named, work_folder = _real(source), _real(Path(assignment.work_folder))
    if not files.is_folder(named):
        named = named.parent
    folder = work_folder if named.is_relative_to(work_folder) else named
    _refuse_way_out(path, files.up_to_repository(folder)[-1])
    if path.is_symlink():
        raise InputError(path, "it is a link to another file; remove it, or use -o")
    return path


def _refuse_way_out(path: Path, project: Path) -> None:
    """A cloned project chooses its own links."""
    real = _real(path)
    if not real.is_relative_to(_real(project)):
        cause = f"a link leads outside the project; if you mean to write there, give -o {real}"
        raise InputError(path, cause)


def _is_kept_with(path: Path, source: Path) -> bool:
    """Subagents' records and saved tool results are in subfolders of a folder of the log's name."""
    if not files.is_file(source):
        return False
    return _real(source).with_suffix("") in _real(path).parents[1:] and _is_a_log(source)


def _is_a_log(path: Path) -> bool:
    """Told by content, since a subagent's log or its parent's may be anywhere."""
    from ctxdu.sources.transcript.formats import format_of  # Imports every client.

    try:
        with opened_log(path) as stream:
            return format_of(stream, path) is not None
    except InputError as error:
        raise InputError(path, f"not replaced: {error.cause}") from error


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises on a loop of links.
