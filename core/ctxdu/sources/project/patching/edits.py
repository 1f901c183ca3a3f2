"""The edits that remedies make. Each one raises RefusedError where it cannot be made safely."""

import re
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

from ctxdu.clients.startup import hiding
from ctxdu.model.review import FilePassage
from ctxdu.shorten.markdown import blocks
from ctxdu.sources.project.patching.refusal import RefusedError
from ctxdu.sources.project.patching.settings_text import with_settings
from ctxdu.sources.project.patching.workspace import File, Workspace

# No client loads this folder by itself, and every client can read a file in it.
MOVED_TO = "agent-docs"
_LONGEST_NAME = 40  # Characters. Chosen: the name is paid for in the pointer.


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
            raise RefusedError("its lines hold a secret, or other text too")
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
    key = hiding.FRONT_MATTER_LINE.partition(":")[0]
    lines = file.lines
    if not lines or lines[0].strip() != "---" or key in file.text:
        raise RefusedError("its front matter must be changed by hand")
    workspace.keep(file.replacing(range(1), lines[0] + hiding.FRONT_MATTER_LINE + file.newline))


def hide_by_policy(workspace: Workspace, skill: Path) -> None:
    file = workspace.open(skill.parent / hiding.POLICY_FILE)
    if re.search(rf"^(?:{hiding.POLICY_LINES[0]}|---|\{{)", file.text, re.M):
        raise RefusedError(f"{hiding.POLICY_FILE} must be changed by hand")
    policy = "".join(line + file.newline for line in hiding.POLICY_LINES)
    workspace.keep(file.rewriting(policy + file.text))


def _plain(lines: Sequence[str]) -> str:
    return "".join(lines).replace("\r\n", "\n")
