"""Finds Claude Code's transcripts."""

import contextlib
import os
import unicodedata
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from ctxdu.clients.claude_code import home
from ctxdu.clients.found import Found, found_file
from ctxdu.io import files
from ctxdu.io.limits import MEGABYTE
from ctxdu.io.log_lines import lines_of, opened_log, record_in
from ctxdu.io.values import text
from ctxdu.model.errors import CtxduError

_LINES_TO_TRY = 200  # Chosen: room for the bookkeeping that comes before the first message.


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
    return home.project_name(str(folder))[: home.LONGEST_PROJECT_NAME]


def _composed(folder: Path) -> str:
    return unicodedata.normalize("NFC", str(folder))
