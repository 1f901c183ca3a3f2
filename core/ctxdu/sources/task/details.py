"""What a bundle says of the task itself, and of its parent, dependencies and siblings."""

from ctxdu.model.context import Component, Step
from ctxdu.model.text import one_line
from ctxdu.sources.task.builder import ComponentBuilder, CutOrder, nested
from ctxdu.sources.task.model import Task, TaskFolder
from ctxdu.sources.task.paths import FileRole, role_of

_MOST_SIBLINGS = 12  # The nearest. Chosen: enough to show where the task's own work ends.
_TITLE_WIDTH = 160
_MOST_EARLIER_TASKS = 3
# On the scale of a passage's worth: only the closest passages outlast a parent or a dependency.
_WORTH = {"Parent": 0.9, "Depends on": 0.9, "Sibling": 0.55}


def status_of(task: Task) -> str:
    return task.status_word or {"active": "in progress"}.get(task.status, task.status)


def add_details(built: ComponentBuilder, task: Task) -> None:
    def files_with(role: FileRole) -> str:
        return ", ".join(path for path in task.files if role_of(path, task) is role)

    facts = (
        ("ID", task.id),
        ("Title", task.title),
        ("Status", status_of(task)),
        ("Written at", task.origin),
        ("Phase", task.phase),
        ("Complexity", task.complexity or "not given"),
        ("Dependencies", ", ".join(task.depends_on) or "none"),
        ("Files to Modify", files_with(FileRole.CHANGED)),
        ("Files to Remove", files_with(FileRole.REMOVED)),
        ("Files for Reference", files_with(FileRole.EXAMPLE)),
    )
    lines = [f"- **{name}**: {value}" for name, value in facts if value]
    built.fixed(f"{task.id} {task.title}", "\n".join(lines), task.origin)


def add_description(built: ComponentBuilder, folder: TaskFolder, task: Task) -> None:
    if task.description:
        text = f"\n{nested(task.description)}"
        rank = (CutOrder.DESCRIPTION,)
        built.document("description", text, ranks=[rank, rank], drop=None, origin=task.origin)
    if folder.preamble:
        text = f"\n### The plan's preamble\n{nested(folder.preamble)}"
        ranks = [(CutOrder.SPEC_EXPLANATIONS,), (CutOrder.SPEC,)]
        drop = Step((CutOrder.SPEC, 1), "no room for the preamble")
        built.document("preamble", text, ranks=ranks, drop=drop, origin=task.origin)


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


def blockers_of(folder: TaskFolder, task: Task, *, prune_completed: bool) -> Component:
    built = ComponentBuilder("blockers")
    for id in task.depends_on:
        if (other := folder.by_id.get(id.lower())) is None:
            line = "not found"
        elif other.status == "done":
            line = "completed" if prune_completed else f"completed ({other.title})"
        else:
            line = f"{status_of(other)} ({other.title})"
        built.fixed(id, f"- {id}: {line}")
    built.none_if_empty()
    earlier = [id for id in folder.waits_for(task) if id not in task.depends_on]
    if earlier and not task.is_finished:
        ids = ", ".join(earlier[-_MOST_EARLIER_TASKS:])
        if (more := len(earlier) - _MOST_EARLIER_TASKS) > 0:
            ids += f" and {more} more"
        built.fixed("earlier tasks", f"(Not dependencies, but earlier in the list and open: {ids})")
    return built.component()
