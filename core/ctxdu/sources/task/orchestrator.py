"""The orchestrator's view: where the work stands, and what can be done next."""

from ctxdu.model import Component
from ctxdu.model.text import one_line
from ctxdu.sources.task.model import Task, TaskFolder
from ctxdu.sources.task.pieces import ComponentBuilder, CutOrder
from ctxdu.sources.task.progress import log_entries
from ctxdu.sources.task.settings import BundleConfig

# In characters. Both are chosen so that no one line takes much of a small budget.
_TITLE_WIDTH = 140
_ID_LIST_WIDTH = 300


def add_state(built: ComponentBuilder, folder: TaskFolder) -> None:
    lines = (
        f"- Work Item: {folder.path.name}",
        f"- Phase: {_phase(folder)}",
        f"- Ready Tasks: {len(folder.tasks_in('ready'))}",
    )
    built.fixed("current state", "\n".join(lines))


def _phase(folder: TaskFolder) -> str:
    if folder.is_complete:
        return "complete"
    current = folder.tasks_in("in progress") or folder.tasks_in("ready")
    if current and current[0].phase:
        return current[0].phase
    return "implementation"


def progress_summary(folder: TaskFolder, config: BundleConfig) -> Component:
    built = ComponentBuilder("progress")
    done = folder.tasks_in("done")
    blocked = folder.tasks_in("blocked")
    active_ids = ", ".join(task.id for task in folder.tasks_in("in progress"))
    totals = (
        f"- Completed: {len(done)} of {len(folder.counted_tasks)} tasks",
        f"- In Progress: {one_line(active_ids, _ID_LIST_WIDTH) or 'none'}",
        f"- Blockers: {len(blocked) or 'none'}",
    )
    built.fixed("totals", "\n".join(totals))
    for position, task in enumerate(blocked):
        line = f"  - {task.id} waits for {', '.join(folder.waits_for(task))}"
        built.droppable(task.id, line, rank=(CutOrder.PROGRESS, -position), reason="later blocker")
    older = (CutOrder.OLDER_PROGRESS,)
    if not config.prune_completed_tasks:
        for task in done:
            built.droppable(task.id, f"- Done: {_named(task)}", rank=older, reason="older progress")
    entries = log_entries(folder.progress) if folder.progress else []
    first_recent = max(0, len(entries) - config.progress_history)
    for entry in entries[first_recent:]:
        built.droppable(entry.title, entry.summary, rank=older, reason="older progress")
    return built.component()


def next_actions(folder: TaskFolder) -> Component:
    built = ComponentBuilder("blockers")
    actions = [("Continue", task) for task in folder.tasks_in("in progress")]
    actions += [("Start", task) for task in folder.tasks_in("ready")]
    for position, (verb, task) in enumerate(actions):
        rank = (CutOrder.PROGRESS, -position, 1)
        built.droppable(task.id, f"- {verb} {_named(task)}", rank=rank, reason="later action")
    if not actions:
        built.fixed(
            "none", "Every task is finished." if folder.is_complete else "No task is ready."
        )
        for position, title in enumerate(folder.open_without_id):
            line = f"- Open, with no id: {one_line(title, _TITLE_WIDTH)}"
            rank = (CutOrder.PROGRESS, -position, 1)
            built.droppable(title, line, rank=rank, reason="later action")
    return built.component()


def _named(task: Task) -> str:
    return f"{task.id}: {one_line(task.title, _TITLE_WIDTH)}"
