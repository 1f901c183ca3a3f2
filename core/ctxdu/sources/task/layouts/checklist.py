"""The tasks.md that Kiro and spec-kit share: checkboxes with ids, and detail below each."""

import re
import textwrap
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ctxdu.io import files
from ctxdu.model.work import Status
from ctxdu.pruning.plans import BOX, SIGN_BOX, status_of_box
from ctxdu.sources.task.documents import document_in
from ctxdu.sources.task.model import Task, TaskFolder
from ctxdu.text.markdown import lines_outside_fences

# Lists are remembered by their text, since every load reads all of a project's features.
LISTS_REMEMBERED = 256  # Chosen: more features than a project has open.
_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_BOX = rf"\s*(?:[-*+]|#{{2,6}})\s*(?P<box>{BOX})(?P<optional>\\?\*(?=\s))?\s*[*~\[]*(?:Task )?"
_ANY_BOX = re.compile(rf"(\s*)(?:[-*+]|\d+[.)]) {BOX}")
_OUTER_BOX = re.compile(rf"(?:[-*+]|\d+[.)])\s*(?P<box>{SIGN_BOX})\s*(?P<title>\S.*)")
_AFTER_ID = r"[.\]]?[*:]*(?:\s+|$)(?P<title>.*)"
_TEXT_AT_MARGIN = re.compile(r"[^\s*+`-]|\*\*")
_ANY_LEVEL = 7  # Deeper than any heading, so that the next one starts a phase.


NUMBERED_ID = r"\d{1,4}[a-z]?(?:[.-]\d{1,4}[a-z]?)*"
_NUMBERED_BOX = re.compile(
    rf"(?P<indent>\s*)(?:[-*+] )?(?P<number>{NUMBERED_ID})[.)]?\s+"
    rf"(?P<box>{BOX}(?:\\?\*(?=\s))?)\s*(?P<title>.*)"
)
_BULLET_BOX = re.compile(rf"(?P<indent>\s*)[-*+] {BOX}(?:\\?\*)?\s*\**(?P<id>{NUMBERED_ID}\b)?")
_NUMBERED_HEADING = re.compile(rf"#+\s+(?:(?P<id>{NUMBERED_ID})[.:)]?\s)?")
# A bare number does not count: "404 page" is a title.
_OWN_ID = re.compile(r"[*\[]*(?:T-?\d+|\d+[a-z]?[.-]\d+)")


@dataclass(kw_only=True)
class ChecklistEntry:
    id: str
    title: str
    line: int
    status: Status = "open"
    is_optional: bool = False
    is_heading: bool = False
    phase: str = ""
    indent: int = 0
    lines: list[str] = field(default_factory=list)

    @property
    def detail(self) -> str:
        return textwrap.dedent("\n".join(self.lines)).strip()


def read_checklist(
    folder: Path,
    root: Path,
    layout: str,
    documents: Sequence[str],
    tasks_in: Callable[[str, str], tuple[Task, ...]],
) -> TaskFolder:
    """`tasks_in` is given the list's text and its path."""
    listing = document_in(folder, "tasks.md")
    text = files.read_text(listing) if listing else ""
    tasks = tasks_in(text, files.shown(listing or folder, root))
    return TaskFolder(
        layout=layout,
        path=folder,
        root=root,
        tasks=tasks,
        open_without_id=_open_without_id(text, tasks),
        specs=tuple(path for name in documents if (path := document_in(folder, name))),
        progress=document_in(folder, "progress.md"),
    )


def checklist_entries(text: str, id_pattern: str) -> Iterator[ChecklistEntry]:
    """A heading that starts with an id is given too: it may be the parent of what follows."""
    box_with_id = re.compile(f"{_BOX}(?P<id>{id_pattern}){_AFTER_ID}")
    title_with_id = re.compile(f"(?:Task )?(?P<id>{id_pattern}){_AFTER_ID}")
    current: ChecklistEntry | None = None
    phase = ""
    phase_level = _ANY_LEVEL
    # A list that was pasted from a web page has no-break spaces.
    lines = list(lines_outside_fences(text.replace("\u00a0", " ")))
    bulleted = as_bullets([line if is_prose else "" for line, is_prose in lines])
    for number, (line, is_prose) in enumerate(lines, start=1):
        box = box_with_id.match(bulleted[number - 1])
        heading = _HEADING.match(line) if is_prose else None
        if current and (box or heading or _ends_detail(current, line, is_prose)):
            yield current
            current = None
        if box:
            current = ChecklistEntry(
                id=box["id"],
                title=box["title"].strip().removesuffix("**"),
                line=number,
                status=status_of_box(box["box"]),
                is_optional=bool(box["optional"]),
                phase=phase,
                indent=len(line) - len(line.lstrip()),
            )
        elif heading:
            level = len(heading[1])
            title = heading[2]
            names_phase = title.lower().startswith("phase")
            if names_phase or level <= phase_level:
                phase = title
                is_document_title = level == 1 and not names_phase
                phase_level = _ANY_LEVEL if is_document_title else level
            if parent := title_with_id.match(title):
                current = ChecklistEntry(
                    id=parent["id"],
                    title=parent["title"],
                    line=number,
                    is_heading=True,
                    phase=phase,
                )
        elif current:
            current.lines.append(line.rstrip())
    if current:
        yield current


def _open_without_id(text: str, tasks: Sequence[Task]) -> tuple[str, ...]:
    """The titles of the open boxes at the margin that were not read as tasks."""
    task_lines = {task.origin.rpartition(":")[2] for task in tasks}
    titles = []
    for number, (line, is_prose) in enumerate(lines_outside_fences(text), start=1):
        box = _OUTER_BOX.match(line) if is_prose and str(number) not in task_lines else None
        if box and status_of_box(box["box"]) in ("open", "active"):
            titles.append(box["title"].strip())
    return tuple(titles)


def _ends_detail(entry: ChecklistEntry, line: str, is_prose: bool) -> bool:
    if line.startswith("---"):
        return True
    if entry.is_heading or not is_prose:
        return False
    other_box = _ANY_BOX.match(line)
    if other_box and len(other_box[1]) <= entry.indent:
        return True  # A sibling, though it has no id that can be read.
    # After a blank line, text at the margin is no longer part of a list item.
    return entry.lines[-1:] == [""] and _TEXT_AT_MARGIN.match(line) is not None


def parent_of(id: str) -> str:
    """1.2 and 1-2 are both below 1. Empty for an id at the top."""
    return id[: max(0, id.rfind("."), id.rfind("-"))]


def as_bullets(lines: Sequence[str]) -> list[str]:
    """The same lines, with each numbered checkbox that is a task written `- [ ] id Title`."""
    taken = {box["id"] for line in lines if (box := _BULLET_BOX.match(line)) and box["id"]}
    rewritten = list(lines)
    enclosing: list[tuple[int, str]] = []  # The indent and id of each box that is still open.
    heading = ""
    is_first_below_heading = False
    for index, line in enumerate(lines):
        if match := _NUMBERED_HEADING.match(line):
            heading = match["id"] or ""
            is_first_below_heading = True
            enclosing.clear()
        numbered = _NUMBERED_BOX.match(line)
        if (box := numbered or _BULLET_BOX.match(line)) is None:
            continue
        indent = len(box["indent"])
        enclosing = [outer for outer in enclosing if outer[0] < indent]
        id = ""
        if numbered and _OWN_ID.match(box["title"]):
            rewritten[index] = f"{box['indent']}- {box['box']} {box['title']}"
        # Steps that are numbered inside another kind of task are only its detail.
        elif numbered and all(outer_id for _, outer_id in enclosing):
            if is_first_below_heading and box["number"] != "1":
                heading = ""  # The numbers run on from the heading before.
            id = _free_id(box["number"], enclosing[-1][1] if enclosing else heading, taken)
            taken.add(id)
            rewritten[index] = f"{box['indent']}- {box['box']} {id} {box['title']}"
        is_first_below_heading = False
        enclosing.append((indent, id))
    return rewritten


def _free_id(written: str, parent: str, taken: set[str]) -> str:
    """Lists that restart, or that number every item 1, run on."""
    if not written.isdigit():
        return written
    prefix = f"{parent}." if parent else ""
    number = int(written)
    while f"{prefix}{number}" in taken:
        number += 1
    return f"{prefix}{number}"
