"""The text of the few other tasks that prepare for a task, are part of it or resemble it."""

from collections.abc import Iterator

from ctxdu.sources.task.background import terms
from ctxdu.sources.task.background.likeness import Choice
from ctxdu.sources.task.background.passages import Passage
from ctxdu.sources.task.background.shelf import path_in
from ctxdu.sources.task.model import Task, TaskFolder

# Chosen by reading real bundles. Likeness is the share of a task's words that another has too.
_MOST_ALIKE = 3
_LEAST_LIKENESS_OF_A_SIBLING = 0.2
_LEAST_LIKENESS = 0.5
_LEAST_SHARED_WORDS = 3
_WORTH = 0.45  # Below the close passages, and above the loose ones.


def related_tasks(folder: TaskFolder, task: Task) -> Iterator[Choice]:
    parents = {one.parent for one in folder.tasks}
    # A parent's text is its subtasks' over again. Of a met dependency, only the id is given.
    others = [
        one
        for one in folder.tasks
        if one.description
        and one.id not in (task.id, task.parent, *parents)
        and f"] {one.id} {one.title}" not in task.description
        and not (one.id in task.depends_on and one.is_finished and not task.is_finished)
    ]
    reasons = dict.fromkeys(_alike(task, others), "a task like this one")
    for one in others:
        if one.parent == task.id:
            reasons[one] = "a subtask of this one"
        elif one.id in task.depends_on:
            reasons[one] = "this task depends on it"
        elif one.id in task.follows[-1:] and _are_siblings(one, task):
            reasons[one] = "the task before this one"
    for one in others:
        if one in reasons:
            yield Choice(passage=_as_passage(folder, one), worth=_WORTH, why=reasons[one])


def _alike(task: Task, others: list[Task]) -> list[Task]:
    own = _words(task)
    likeness = {}
    for one in others:
        shared = len(own & _words(one))
        least = _LEAST_LIKENESS_OF_A_SIBLING if _are_siblings(one, task) else _LEAST_LIKENESS
        if shared >= max(_LEAST_SHARED_WORDS, least * len(own)):
            likeness[one] = shared
    return sorted(likeness, key=lambda one: -likeness[one])[:_MOST_ALIKE]


def _words(task: Task) -> set[str]:
    return set(terms.words_in(f"{task.title}\n{task.description}"))


def _are_siblings(one: Task, other: Task) -> bool:
    return bool(one.parent) and one.parent == other.parent


def _as_passage(folder: TaskFolder, task: Task) -> Passage:
    path, _, line = task.origin.partition(":")
    return Passage(
        path=path_in(folder, folder.root / path),
        line=int(line) if line.isdigit() else 1,
        title=f"Task {task.id}: {task.title}",
        body=task.description,
    )
