"""Finds Claude Code's transcripts together with their subagents', and says which go together."""

import re
from collections.abc import Iterator
from pathlib import Path

from ctxdu.clients.claude_code import home
from ctxdu.clients.found import Found, found_file, head_of
from ctxdu.io import files
from ctxdu.model.errors import InputError

_SUBAGENTS = "subagents"
_SESSION_ID = re.compile(rb'"sessionId":\s*"([\w-]+)"')
_HEAD_BYTES = 64_000  # Chosen: the id may follow the subagent's whole prompt.


def every_transcript(client: str, problems: list[InputError]) -> Iterator[Found]:
    for project in home.every_project():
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
    inside_project = path.relative_to(home.claude_home() / "projects").parts
    if _SUBAGENTS in inside_project[2:]:
        project, session = inside_project[:2]
        return str(home.claude_home() / "projects" / project / f"{session}.jsonl")
    match = _SESSION_ID.search(head_of(path, _HEAD_BYTES))
    return match[1].decode() if match else ""
