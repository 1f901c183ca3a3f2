"""Finds Gemini CLI's chats."""

import contextlib
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from ctxdu.clients.found import Found, found_file
from ctxdu.io import files
from ctxdu.io.folders import named_by
from ctxdu.io.parsing import parse_json
from ctxdu.io.values import table, text
from ctxdu.model.errors import CtxduError


def gemini_home() -> Path:
    return named_by("GEMINI_CLI_HOME", Path.home()) / ".gemini"


def transcripts(folder: Path | None, client: str) -> Iterator[Found]:
    for project in _projects(folder):
        for path in files.children(project / "chats"):
            if path.suffix in (".json", ".jsonl"):
                yield from found_file(path, client)


def _projects(folder: Path | None) -> list[Path]:
    """Older versions name a project by a hash of its path, and newer ones keep an index."""
    projects = gemini_home() / "tmp"
    if folder is None:
        return files.children(projects)
    names = {hashlib.sha256(os.fsencode(folder)).hexdigest()}
    with contextlib.suppress(CtxduError):
        index = table(parse_json(files.read_text(gemini_home() / "projects.json"), ""))
        if name := text(table(index.get("projects", index)).get(str(folder))):
            names.add(name)
    return [projects / name for name in sorted(names)]
