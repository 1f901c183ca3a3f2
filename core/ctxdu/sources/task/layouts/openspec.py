"""OpenSpec changes: proposal.md, design.md, tasks.md, and a delta spec for each capability."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from ctxdu.io import files
from ctxdu.model.amounts import counted
from ctxdu.sources.task.documents import document_in
from ctxdu.sources.task.layouts import kiro
from ctxdu.sources.task.model import Task, TaskFolder
from ctxdu.text.markdown import Section, sections
from ctxdu.text.words import closest

LAYOUT = "openspec"
_OPERATION = re.compile(r"(ADDED|MODIFIED|REMOVED|RENAMED)\b", re.I)
_REQUIREMENT = re.compile(r"Requirement\s*[:：]\s*(.+)", re.I)
_SUMMARY_OF_PROPOSAL = ("why", "what changes")
# Characters. Criteria are never cut, so guessed ones get about a quarter of the default budget.
_MOST_GUESSED_TEXT = 8000
_MOST_GUESSED = 3


@dataclass(frozen=True)
class _Requirement:
    name: str
    operation: str
    path: str
    statement: Section
    scenarios: list[Section]

    @property
    def text(self) -> str:
        return "".join(section.text for section in (self.statement, *self.scenarios))


def is_change(folder: Path) -> bool:
    if document_in(folder, "requirements.md") or document_in(folder, "spec.md"):
        return False
    is_in_place = folder.parent.match("openspec/changes") or folder.parent.match("changes/archive")
    return is_in_place or document_in(folder, "proposal.md") is not None


def read(folder: Path, root: Path) -> TaskFolder:
    """The list of tasks is written as Kiro's is."""
    documents = (document_in(folder, name) for name in ("proposal.md", "design.md"))
    return replace(kiro.read(folder, root), layout=LAYOUT, specs=tuple(filter(None, documents)))


def with_criteria(folder: TaskFolder, task: Task) -> Task:
    """Tasks cite no requirement by id, so it gets those it names, or else those most like it."""
    requirements = list(_requirements(folder))
    named = [one for one in requirements if _is_named(one.name, task.text)]
    chosen = named or _most_like(task, requirements)
    if named:
        criteria = [_quoted(one, "named by the task") for one in named]
    else:
        room = _MOST_GUESSED_TEXT // max(1, len(chosen))
        criteria = [_quoted(_within(one, room, task), "chosen by relevance") for one in chosen]
    if others := [one for one in requirements if one not in chosen]:
        paths = ", ".join(dict.fromkeys(one.path for one in others))
        criteria.append(f"### Not quoted\n{counted(len(others), 'requirement')}, in {paths}")
    return replace(task, criteria=tuple(criteria), sections=task.sections + _summary(folder))


def _requirements(folder: TaskFolder) -> Iterator[_Requirement]:
    for path in files.walk(folder.path / "specs"):
        if path.name.lower() == "spec.md":
            yield from _requirements_in(files.read_text(path), files.shown(path, folder.root))


def _requirements_in(text: str, path: str) -> list[_Requirement]:
    found: list[_Requirement] = []
    operation = ""
    level = 0  # The level of a requirement's heading, while inside that requirement.
    for section in sections(text):
        if heading := _REQUIREMENT.match(section.title):
            level = section.level
            found.append(
                _Requirement(
                    name=heading[1], operation=operation, path=path, statement=section, scenarios=[]
                )
            )
        elif level and (section.level > level or section.title.startswith("Scenario")):
            found[-1].scenarios.append(section)
        else:
            level = 0
            delta = _OPERATION.match(section.title)
            operation = delta[1].upper() if delta else ""
    return found


def _is_named(name: str, text: str) -> bool:
    """Only as it is written, and one word only in quotes or after a label: it may be prose."""
    start = r"(?<!\w)" if " " in name else r"(?:[\"`“]|Requirements?: )"
    return re.search(rf"{start}{re.escape(name)}(?!\w)", text) is not None


def _most_like(task: Task, requirements: list[_Requirement]) -> list[_Requirement]:
    if len(requirements) == 1:
        return requirements
    # The name is repeated, so that it weighs more than the body.
    texts = [f"{one.name} {one.name} {one.text}" for one in requirements]
    return [requirements[position] for position in closest(task.summary, texts, _MOST_GUESSED)]


def _within(requirement: _Requirement, room: int, task: Task) -> _Requirement:
    """A long requirement keeps only the scenarios that are most like the task."""
    scenarios = requirement.scenarios
    if len(requirement.text) <= room:
        return requirement
    close = closest(task.summary, [one.text for one in scenarios], _MOST_GUESSED)
    kept = [scenarios[position] for position in sorted(close)]
    if len(kept) == len(scenarios):
        return requirement
    note = f"({counted(len(scenarios) - len(kept), 'other scenario')} in {requirement.path})"
    return replace(requirement, scenarios=[*kept, replace(scenarios[0], text=note)])


def _quoted(requirement: _Requirement, why: str) -> str:
    heading, _, rest = requirement.text.strip().partition("\n")
    remarks = ", ".join(filter(None, (requirement.operation, requirement.path, why)))
    return f"{heading} ({remarks})\n{rest}"


def _summary(folder: TaskFolder) -> tuple[str, ...]:
    """The proposal's sections that every task needs."""
    proposal = document_in(folder.path, "proposal.md")
    titles = [section.title for section in sections(files.read_text(proposal))] if proposal else []
    return tuple(title for title in titles if title.lower() in _SUMMARY_OF_PROPOSAL)
