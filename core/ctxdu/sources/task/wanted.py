"""Which files a task needs, and the statement that puts each in its bundle."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path

from ctxdu.io import files, globs
from ctxdu.model.context import Component
from ctxdu.sources.task.model import Task, TaskFolder
from ctxdu.sources.task.passages import Passage
from ctxdu.sources.task.paths import names_of_files, paths_in, with_trees_spelled_out
from ctxdu.sources.task.repository import ProjectFiles, is_source, is_test
from ctxdu.text import words
from ctxdu.text.names import code_named_in

# Chosen: more could not fit a task's budget.
_MOST_MATCHES = 200
_MOST_LISTED = 12
_MOST_FROM_A_STATEMENT = 8
_MOST_OTHERS = 24
_MOST_CLOSE_LINES = 4
_MODULE = re.compile(r"(?<![\w-])\w[\w-]*+(?:(?:[./]|::)\w[\w-]*+)++", re.A)
_CAPITALISED = re.compile(r"(?<=[^.\n:*#-] )[A-Z][a-z]{2,}\b|\b[A-Z]{2,}[a-z]{2}\w*", re.A)
_INDEXES = ("__init__.py", "index.ts", "index.js", "mod.rs")


class Need(Enum):
    OWN = auto()
    """The task names the file. Something of it always stays."""
    WHOLE = auto()
    DEFINITIONS = auto()
    OUTLINE = auto()


@dataclass
class WantedFile:
    path: Path
    name: str
    why: str
    need: Need
    lines: list[int] = field(default_factory=list)
    """Those that the task points to."""
    definitions: list[int] = field(default_factory=list)
    """Where the functions and classes that the task names begin."""


class Wanted:
    """The files in `found` are in the order of how plainly the task asks for them."""

    def __init__(self, project: ProjectFiles, folder: TaskFolder, task: Task) -> None:
        self.found: dict[Path, WantedFile] = {}
        self.notes: list[str] = []
        self._project = project
        self._folder = folder
        self._task = task
        self._text = "\n".join([task.text, *task.criteria])

    def gather(self, criteria: Component, spec: Component, design: Sequence[Passage]) -> None:
        task = self._task
        for name in task.files:
            self._add_own(name)
        self._add_from_own_words()
        named = code_named_in(self._text).as_code
        names = sorted({*(part for name in named for part in name.split(".")), *task.sections})
        self._add_components(names, design)
        self._add_definitions([*names, *_CAPITALISED.findall(self._text)])
        self._add_modules([*names, *_MODULE.findall(self._text)], "the task names it", Need.WHOLE)
        self._add_neighbours()
        has_code = any(map(files.is_file, self.found))
        for item in criteria.items:
            self._add_named_in(item.text, "named by a criterion")
        for item in spec.items:
            if item.note == "referred to by the task":
                self._add_named_in(item.text, f"named at {item.origin}, which the task refers to")
        if parent := self._folder.by_id.get(task.parent.lower()):
            # In a list, a parent's text goes on with that of all its subtasks.
            own_text = re.split(r"^- \[.\] \d", parent.text, flags=re.M)[0]
            self._add_named_in(own_text, f"named by the parent task, {parent.id}")
        if not has_code:
            self._add_from_surroundings(design)
            self._add_neighbours()

    def _add(self, path: Path, why: str, need: Need) -> WantedFile | None:
        if path not in self.found:
            is_full = sum(one.need is not Need.OWN for one in self.found.values()) >= _MOST_OTHERS
            if need is not Need.OWN and (is_full or self._folder.is_document(path)):
                return None
            self.found[path] = WantedFile(path, files.shown(path, self._project.root), why, need)
        return self.found[path]

    def _add_own(self, name: str) -> None:
        root = self._project.root
        spelled = re.sub(r":\d[\d:-]*$", "", name.replace("\\", "/").replace("\0", ""))
        path = Path(os.path.normpath(files.joined(root, spelled)))
        # Only a star makes a glob: brackets are ordinary in the routes of web frameworks.
        if "*" in spelled:
            for match in self._globbed(spelled):
                self._add(match, f"matches the task's {name}", Need.OWN)
            return
        if not files.stamp(path):
            if "/" not in spelled and files.is_file(self._folder.path / spelled):
                return  # Such as design.md, which the bundle quotes as the spec and not as code.
            if matches := self._project.matching(spelled):
                self._add_match(spelled, matches, Need.OWN)
                return
        self.found.setdefault(path, WantedFile(path, spelled, "named by the task", Need.OWN))

    def _add_match(self, name: str, matches: Sequence[Path], need: Need) -> None:
        root = self._project.root
        folders = tuple(one.rstrip("/") for one in self._task.files if one.endswith("/"))
        matches = [one for one in matches if one.parent.as_posix().endswith(folders)] or matches
        if len(matches) == 1:
            spelling = "" if files.shown(matches[0], root) == name else f" as {name}"
            self._add(matches[0], f"named by the task{spelling}", need)
        elif not any(one in self.found for one in matches):
            listed = ", ".join(files.shown(one, root) for one in matches[:_MOST_LISTED])
            more = ", …" if len(matches) > _MOST_LISTED else ""
            self.notes.append(f"{name} matches {len(matches)} files: {listed}{more}")

    def _globbed(self, pattern: str) -> list[Path]:
        found = globs.expand(pattern, self._project.root)
        notes = [*found.notes] if found.paths else [*found.notes, "matches no file"]
        if len(found.paths) > _MOST_MATCHES:
            notes.append(f"stopped at {_MOST_MATCHES} of {len(found.paths):,} matches")
        self.notes += [f"{pattern} {note}" for note in notes]
        return found.paths[:_MOST_MATCHES]

    def _add_from_own_words(self) -> None:
        """Any word that the repository shows to be a file, and the line given with it."""
        for name, line in names_of_files("\n".join([self._text, *self._task.files])):
            matches = self._project.matching(name)
            # A document that the task links to is quoted with the spec.
            is_linked = name.endswith(".md") and name in self._task.text
            if matches and name not in self._task.files and not is_linked:
                self._add_match(name, matches, Need.WHOLE)
            known = [self.found[path] for path in matches if path in self.found]
            if line and len(known) == 1 and line not in known[0].lines:
                known[0].lines.append(line)

    def _add_components(self, names: Iterable[str], design: Sequence[Passage]) -> None:
        """A design gives a component's file on a line with its name, or under it as a heading."""
        lines = list(_lines_with_files(design))
        for name in names:
            mention = re.compile(rf"(?<![\w/.-]){re.escape(name)}(?![\w/-]|\.\w)", re.A)
            beside = [(one, line) for one, line in lines if mention.search(line)]
            below = [(one, line) for one, line in lines if mention.search(one.title)]
            for passage, line in [*below[:1], *beside[:2]]:
                why = f"{passage.place} gives it for {name}"
                paths = self._files_in(line)
                if not paths and name in self._task.sections:
                    new = [one for one in paths_in(line) if not self._project.matching(one)]
                    paths = [self._project.root / one for one in new[:1]]
                for path in paths:
                    if not self._project.is_ignored(path, False):
                        self._add(path, why, Need.WHOLE)

    def _add_definitions(self, names: Iterable[str]) -> None:
        identifiers = {name for name in names if name.isidentifier() and len(name) > 2}
        stems = {path.stem for path in self.found}
        for name, places in self._project.definitions(identifiers).items():
            places = [place for place in places if place[0] in self.found] or places
            if len(places) == 1 and (name not in stems or places[0][0] in self.found):
                path, line = places[0]
                if wanted := self._add(path, f"defines {name}", Need.DEFINITIONS):
                    wanted.definitions.append(line)

    def _add_modules(self, names: Iterable[str], why: str, need: Need) -> None:
        for name in dict.fromkeys(names):
            if len(found := self._project.modules(name)) == 1 and not paths_in(name):
                self._add(found[0], f"{why}: {name}", need)

    def _add_neighbours(self) -> None:
        for one in [one for one in self.found.values() if is_source(one.path)]:
            relation = "tested by" if is_test(one.path) else "tests"
            for other in self._project.counterparts(one.path):
                self._add(other, f"{relation} {one.name}", Need.OUTLINE)
        for one in [one for one in self.found.values() if one.need is Need.OWN]:
            others: list[Path] = []
            why = f"in {one.name}, which the task names"
            if self._project.refusal(one.path).startswith("folder"):
                others = list(filter(is_source, self._project.inside(one.path)))
            elif is_source(one.path) and not is_test(one.path) and not files.stamp(one.path):
                others = [one.path.with_name(index) for index in _INDEXES]
                why = f"the index of the folder that gets {one.path.name}"
            for other in others[:_MOST_FROM_A_STATEMENT]:
                if not self._project.refusal(other) and not self._project.is_ignored(other, False):
                    self._add(other, why, Need.OUTLINE)

    def _add_from_surroundings(self, design: Sequence[Passage]) -> None:
        """For a task that leads to no existing file, weaker statements are better than none."""
        task = self._task
        title = re.findall(r"(?<![\w./])[A-Za-z]\w++(?![./]\w)", task.title)
        phrases = [" ".join(title[at : at + n]) for n in (3, 2, 1) for at in range(1, len(title))]
        self._add_modules(phrases, "its name is in the task's title", Need.OUTLINE)
        lines = [(one, line) for one, line in _lines_with_files(design) if self._files_in(line)]
        texts = [f"{one.title} {line}" for one, line in lines]
        for at in words.closest(task.text, texts, _MOST_CLOSE_LINES):
            passage, line = lines[at]
            self._add_named_in(line, f"named at {passage.place}, in words like the task's")
        for id in () if task.files else (*task.depends_on, *task.follows[-1:]):
            if earlier := self._folder.by_id.get(id.lower()):
                self._add_named_in(earlier.text, f"named by task {earlier.id}, which comes before")

    def _add_named_in(self, text: str, why: str) -> None:
        for path in self._files_in(with_trees_spelled_out(text))[:_MOST_FROM_A_STATEMENT]:
            self._add(path, why, Need.OUTLINE)

    def _files_in(self, text: str) -> list[Path]:
        """The readable files that it names beyond doubt."""
        matches = (self._project.matching(name) for name, _ in names_of_files(text))
        certain = dict.fromkeys(found[0] for found in matches if len(found) == 1)
        return [path for path in certain if not self._project.refusal(path)]


def _lines_with_files(design: Sequence[Passage]) -> Iterator[tuple[Passage, str]]:
    for passage in design:
        if not passage.path.lower().endswith("tasks.md"):
            for line in with_trees_spelled_out(f"{passage.title}\n{passage.body}").split("\n"):
                if names_of_files(line):
                    yield passage, line
