"""Finds pi's transcripts. Their folders' names are lossy, so each one's header is read."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from ctxdu.clients.discovery import Found, found_file, head_of, working_folder_in
from ctxdu.io import files
from ctxdu.io.platforms import named_by

_HEAD_BYTES = 8192  # Chosen: room for a header with the longest of paths.


def pi_home() -> Path:
    return named_by("PI_CODING_AGENT_DIR", Path.home() / ".pi/agent").expanduser()


def sessions_folder() -> Path:
    return named_by("PI_CODING_AGENT_SESSION_DIR", pi_home() / "sessions").expanduser()


def folder_for(working_folder: str) -> Path:
    """Where pi looks for a project's sessions."""
    if os.environ.get("PI_CODING_AGENT_SESSION_DIR"):
        return sessions_folder()
    name = re.sub(r"[/\\:]", "-", working_folder.removeprefix("/"))
    return sessions_folder() / f"--{name}--"


def transcripts(folder: Path | None, client: str) -> Iterator[Found]:
    for path in _logs():
        if folder is None or _is_from(path, folder):
            yield from found_file(path, client)


def _logs() -> Iterator[Path]:
    """There is a folder for each project, except in a place that the user chose."""
    for child in files.children(sessions_folder()):
        paths = files.children(child) if files.is_folder(child) else [child]
        yield from (path for path in paths if path.suffix == ".jsonl")


def _is_from(path: Path, folder: Path) -> bool:
    logged = working_folder_in(head_of(path, _HEAD_BYTES))
    return logged is not None and os.path.realpath(logged) == str(folder)
