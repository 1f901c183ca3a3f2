"""Finds Claude Code's transcripts and their subagents', and says which go together."""

import contextlib
import os
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ctxdu.clients.claude_code.settings import (
    LONGEST_PROJECT_NAME,
    claude_home,
    claude_projects,
    every_project,
    project_name,
)
from ctxdu.clients.discovery import Found, found_file, head_of
from ctxdu.io import files
from ctxdu.io.files import MEGABYTE
from ctxdu.io.log_lines import lines_of, opened_log, record_in
from ctxdu.io.values import text
from ctxdu.model.errors import CtxduError, InputError

_LINES_TO_TRY = 200  # Chosen: room for the bookkeeping that comes before the first message.

_SUBAGENTS = "subagents"
_SESSION_ID = re.compile(rb'"sessionId":\s*"([\w-]+)"')
_HEAD_BYTES = 64_000  # Chosen: the id may follow the subagent's whole prompt.


def transcripts(folder: Path | None, client: str) -> Iterator[Found]:
    """Main conversations only: each links to its subagents."""
    for project in claude_projects(folder) if folder else every_project():
        for path in files.children(project):
            if path.suffix != ".jsonl" or path.name.startswith("agent-"):
                continue
            if folder is None or not _is_from_a_namesake(path, folder):
                yield from found_file(path, client)


def _is_from_a_namesake(path: Path, folder: Path) -> bool:
    """my-app and my_app share a project's name; only the records tell them apart."""
    logged = _working_folder(path)
    if logged is None:
        return False
    real = Path(os.path.realpath(logged))
    # The agent may have gone into a subfolder before the log begins.
    places = [real, *real.parents, Path(logged)]
    namesakes = [place for place in places if _short_name(place) == _short_name(folder)]
    return bool(namesakes) and _composed(folder) not in map(_composed, namesakes)


def _working_folder(path: Path) -> str | None:
    """Whole records are read, since a long first prompt can stand before their `cwd`."""
    with contextlib.suppress(CtxduError), opened_log(path, MEGABYTE) as stream:
        for line in islice(lines_of(stream, path), _LINES_TO_TRY):
            record = record_in(line) if b'"cwd"' in line else None
            if record and (logged := text(record.get("cwd"))):
                return None if "\0" in logged else logged
    return None


def _short_name(folder: Path) -> str:
    return project_name(str(folder))[:LONGEST_PROJECT_NAME]


def _composed(folder: Path) -> str:
    return unicodedata.normalize("NFC", str(folder))


def every_transcript(client: str, problems: list[InputError]) -> Iterator[Found]:
    for project in every_project():
        try:
            paths = files.children(project)
        except InputError as problem:
            problems.append(problem)
            continue
        for path in paths:
            if path.suffix == ".jsonl":
                yield from found_file(path, client, is_subagent=path.name.startswith("agent-"))
                continue
            for below in files.walk(path / _SUBAGENTS, problems):
                if below.suffix == ".jsonl" and below.name.startswith("agent-"):
                    yield from found_file(below, client, is_subagent=True)


def parent_of(path: Path) -> str:
    """In 2.1 a subagent's folder is named after the parent. In 2.0 only its records tell."""
    inside_project = path.relative_to(claude_home() / "projects").parts
    if _SUBAGENTS in inside_project[2:]:
        project, session = inside_project[:2]
        return str(claude_home() / "projects" / project / f"{session}.jsonl")
    match = _SESSION_ID.search(head_of(path, _HEAD_BYTES))
    return match[1].decode() if match else ""
