"""One line each for a task's parent, dependencies and siblings."""

from ctxdu.model.text import one_line
from ctxdu.sources.task.model import Task, TaskFolder
from ctxdu.sources.task.pieces import ComponentBuilder, CutOrder
from ctxdu.sources.task.task_parts import status_of

_MOST_SIBLINGS = 12  # The nearest. Chosen: enough to show where the task's own work ends.
_TITLE_WIDTH = 160
# On the scale of a passage's worth: only the closest passages outlast a parent or a dependency.
_WORTH = {"Parent": 0.9, "Depends on": 0.9, "Sibling": 0.55}


def add_relatives(built: ComponentBuilder, folder: TaskFolder, task: Task) -> None:
    parent = folder.by_id.get(task.parent.lower())
    dependencies = [one for id in task.depends_on if (one := folder.by_id.get(id.lower()))]
    relatives = [("Parent", parent)] if parent else []
    relatives += [("Depends on", one) for one in dependencies]
    for position, (relation, other) in enumerate(relatives):
        _add_line(built, relation, other, position)


def add_siblings(built: ComponentBuilder, folder: TaskFolder, task: Task) -> None:
    dependencies = {id.lower() for id in task.depends_on}
    siblings = [one for one in _siblings(folder, task) if one.id.lower() not in dependencies]
    for position, sibling in enumerate(siblings):
        _add_line(built, "Sibling", sibling, position)


def _add_line(built: ComponentBuilder, relation: str, other: Task, position: int) -> None:
    title = one_line(other.title, _TITLE_WIDTH)
    built.droppable(
        f"{relation} {other.id}",
        f"- **{relation}**: {other.id} {title} ({status_of(other)})",
        rank=(CutOrder.BACKGROUND, _WORTH[relation], -position),
        reason="no room for related tasks",
        origin=other.origin,
    )


def _siblings(folder: TaskFolder, task: Task) -> list[Task]:
    """Those with its parent or, if it has none, in its phase."""
    if task.parent:
        family = [one for one in folder.tasks if one.parent == task.parent]
    elif task.phase:
        family = [one for one in folder.tasks if one.phase == task.phase and not one.parent]
    else:
        return []
    position = [one.id for one in family].index(task.id)
    latest_start = len(family) - _MOST_SIBLINGS - 1
    start = max(0, min(position - _MOST_SIBLINGS // 2, latest_start))
    return [one for one in family[start : start + _MOST_SIBLINGS + 1] if one.id != task.id]
