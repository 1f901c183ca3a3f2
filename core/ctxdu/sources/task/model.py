"""The one task model that every layout is read onto."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

from ctxdu.model.work import Status

# "blocked" waits for a stated dependency, "later" only for tasks earlier in the list, and
# "parent" for its own subtasks.
TaskState = Literal[
    "done", "cancelled", "in progress", "deferred", "blocked", "later", "parent", "ready"
]


@dataclass(frozen=True, kw_only=True)
class Task:
    id: str
    title: str
    status: Status
    origin: str
    description: str = ""
    status_word: str = ""
    """The status as its file spells it, where it does."""
    complexity: str = ""
    depends_on: tuple[str, ...] = ()
    follows: tuple[str, ...] = ()
    """Tasks that come first only by their place in a list."""
    files: tuple[str, ...] = ()
    cites: tuple[str, ...] = ()
    """Ids of criteria, or of whole requirements and stories."""
    cites_from: str = ""
    """The ancestor whose citations these are, if the task has none of its own."""
    criteria: tuple[str, ...] = ()
    """Criteria that the task spells out itself."""
    sections: tuple[str, ...] = ()
    """Names of the spec's sections that the task refers to."""
    parent: str = ""
    phase: str = ""
    is_heading: bool = False
    """It only groups other tasks, and is not counted as one."""
    deferred: str = ""
    """Why it was put off, if it was."""
    named: frozenset[str] = frozenset()
    """The ids that the user pinned or dropped in its bundle."""

    @property
    def text(self) -> str:
        return f"{self.title}\n{self.description}"

    @property
    def summary(self) -> str:
        """To rank texts by. A task is often a few words, which make sense only under its phase."""
        return "\n".join([self.text, self.phase, *self.files, *self.criteria])

    @property
    def is_finished(self) -> bool:
        return self.status in ("done", "cancelled")


@dataclass(frozen=True, kw_only=True)
class TaskFolder:
    """A list of tasks, and the documents that go with it."""

    layout: str
    path: Path
    root: Path
    """The project's root, from which code paths resolve."""
    tasks: tuple[Task, ...]
    open_without_id: tuple[str, ...] = ()
    """The titles of open checkboxes that no `--task` can name."""
    specs: tuple[Path, ...] = ()
    """The spec first, then design documents."""
    acceptance: Path | None = None
    progress: Path | None = None
    preamble: str = ""
    """What a plan says before its first task."""
    warnings: tuple[str, ...] = ()

    def is_document(self, path: Path) -> bool:
        """Whether it describes the work, and so is no part of it."""
        is_beside = self.path != self.root and path.is_relative_to(self.path) and bool(self.specs)
        is_saved_bundle = path.match("context/*-context.md")
        return path in self._documents or is_saved_bundle or (is_beside and path.suffix == ".md")

    @cached_property
    def _documents(self) -> set[Path | None]:
        lists = {self.root / task.origin.partition(":")[0] for task in self.tasks}
        return {*lists, *self.specs, self.acceptance, self.progress}

    @cached_property
    def by_id(self) -> dict[str, Task]:
        return {task.id.lower(): task for task in reversed(self.tasks)}

    @cached_property
    def _with_open_children(self) -> set[str]:
        return {task.parent for task in self.tasks if not task.is_finished}

    @cached_property
    def counted_tasks(self) -> list[Task]:
        return [task for task in self.tasks if not task.is_heading]

    @property
    def is_complete(self) -> bool:
        return not self.open_without_id and all(task.is_finished for task in self.counted_tasks)

    def tasks_in(self, state: TaskState) -> list[Task]:
        return [task for task in self.counted_tasks if self.state(task) == state]

    def waits_for(self, task: Task) -> list[str]:
        ids = dict.fromkeys((*task.depends_on, *task.follows))
        return [id for id in ids if not self._is_finished(id)]

    def _is_finished(self, id: str) -> bool:
        """A task that cannot be found is taken to be open."""
        task = self.by_id.get(id.lower())
        return task is not None and task.is_finished

    def state(self, task: Task) -> TaskState:
        if task.is_finished:
            return "done" if task.status == "done" else "cancelled"
        if task.status == "active":
            return "in progress"
        if task.deferred:
            return "deferred"
        if waiting := self.waits_for(task):
            return "blocked" if set(waiting) & set(task.depends_on) else "later"
        return "parent" if task.id in self._with_open_children else "ready"
