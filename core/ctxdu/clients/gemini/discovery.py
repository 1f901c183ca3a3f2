"""Finds Gemini CLI's chats."""

import contextlib
import hashlib
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from ctxdu.clients.discovery import Found, found_file
from ctxdu.io import files
from ctxdu.io.parsing import parse_json
from ctxdu.io.platforms import is_same_path, named_by
from ctxdu.io.values import table, text
from ctxdu.model.errors import CtxduError


def gemini_home() -> Path:
    return named_by("GEMINI_CLI_HOME", Path.home()) / ".gemini"


def transcripts(folder: Path | None, client: str) -> Iterator[Found]:
    for project, working_folder in _projects(folder).items():
        for found in _chats_in(project / "chats", client):
            yield replace(found, folder=working_folder)


def subagents(client: str) -> Iterator[Found]:
    """Each is in a folder that is named after its parent's id."""
    for project, working_folder in _projects(None).items():
        for family in filter(files.is_folder, files.children(project / "chats")):
            for found in _chats_in(family, client):
                yield replace(found, folder=working_folder, is_subagent=True)


def working_folder_of(chat: Path) -> str:
    """Empty unless the chat is where Gemini CLI looks for those of a known folder."""
    projects = _projects(None).items()
    return next((one for project, one in projects if project / "chats" == chat.parent), "")


def _chats_in(folder: Path, client: str) -> Iterator[Found]:
    for path in files.children(folder):
        if path.suffix in (".json", ".jsonl"):
            yield from found_file(path, client)


def _projects(folder: Path | None) -> dict[Path, str]:
    """Each with its working folder, which is empty where nothing tells it.

    Older versions name a project by a hash of its path. Newer ones keep an index, and a marker.
    """
    projects = files.children(gemini_home() / "tmp")
    markers = {project.name: _marked_folder(project) for project in projects}
    named = {name: marked for name, marked in markers.items() if marked} | _indexed_folders()
    known = [*named.values(), str(folder)] if folder else named.values()
    folders = {_hashed(one): one for one in known} | named
    every = {project: folders.get(project.name, "") for project in projects}
    if folder is None:
        return every
    # On Windows the index and the markers are in lower case.
    return {
        project: str(folder) for project, one in every.items() if is_same_path(one, str(folder))
    }


def _indexed_folders() -> dict[str, str]:
    """By the name of their project."""
    with contextlib.suppress(CtxduError):
        index = table(parse_json(files.read_text(gemini_home() / "projects.json"), ""))
        names = table(index.get("projects", index))
        return {name: folder for folder, name in names.items() if text(name)}
    return {}


def _marked_folder(project: Path) -> str:
    marker = project / ".project_root"
    with contextlib.suppress(CtxduError):
        return files.read_text(marker).strip() if files.is_file(marker) else ""
    return ""


def _hashed(folder: str) -> str:
    return hashlib.sha256(folder.encode(errors="replace")).hexdigest()
