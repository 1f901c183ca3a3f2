"""The tasks.md that Kiro and spec-kit share: checkboxes with ids, and detail below each."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from ctxdu.items.checkboxes import BOX, SIGN_BOX, status_of_box
from ctxdu.model.work import Status
from ctxdu.shorten.markdown import lines_outside_fences
from ctxdu.sources.task.layouts.numbering import as_bullets
from ctxdu.sources.task.model import Task

# Lists are remembered by their text, since every load reads all of a project's features.
LISTS_REMEMBERED = 256  # Chosen: more features than a project has open.
_HEADING = re.compile(r"(#{1,6})\s+(.*)")
_BOX = rf"\s*(?:[-*+]|#{{2,6}})\s*(?P<box>{BOX})(?P<optional>\\?\*(?=\s))?\s*[*~\[]*(?:Task )?"
_ANY_BOX = re.compile(rf"(\s*)(?:[-*+]|\d+[.)]) {BOX}")
_OUTER_BOX = re.compile(rf"(?:[-*+]|\d+[.)])\s*(?P<box>{SIGN_BOX})\s*(?P<title>\S.*)")
_AFTER_ID = r"[.\]]?[*:]*(?:\s+|$)(?P<title>.*)"
_TEXT_AT_MARGIN = re.compile(r"[^\s*+`-]|\*\*")
_ANY_LEVEL = 7  # Deeper than any heading, so that the next one starts a phase.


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


def open_without_id(text: str, tasks: Sequence[Task]) -> tuple[str, ...]:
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
