"""Finds Claude Code's transcripts."""

import os
from collections.abc import Iterator
from pathlib import Path

from ctxdu.clients.claude_code import home
from ctxdu.clients.found import Found, found_file, head_of, working_folder_in
from ctxdu.io import files

_HEAD_BYTES = 16_000  # Chosen: room for the bookkeeping that comes before the first message.


def transcripts(folder: Path | None, client: str) -> Iterator[Found]:
    """Main conversations only: each links to its subagents."""
    for project in home.claude_projects(folder) if folder else home.every_project():
        for path in files.children(project):
            if path.suffix != ".jsonl" or path.name.startswith("agent-"):
                continue
            if folder is None or not _is_from_a_namesake(path, folder):
                yield from found_file(path, client)


def _is_from_a_namesake(path: Path, folder: Path) -> bool:
    """my-app and my_app share a project's name; only the records tell them apart."""
    logged = working_folder_in(head_of(path, _HEAD_BYTES))
    if logged is None or os.path.realpath(logged) == str(folder):
        return False
    longest = home.LONGEST_PROJECT_NAME
    return home.project_name(logged)[:longest] == home.project_name(str(folder))[:longest]
