"""The orchestrator's view: where the work stands, and what can be done next."""

from ctxdu.model import Component
from ctxdu.model.text import one_line
from ctxdu.sources.task.model import Task, WorkFolder
from ctxdu.sources.task.pieces import Builder, Order
from ctxdu.sources.task.progress import log_entries
from ctxdu.sources.task.settings import Config

_TITLE_WIDTH = 140


def add_state(built: Builder, work: WorkFolder) -> None:
    tasks = [task for task in work.tasks if not task.is_heading]
    states = [work.state(task) for task in tasks]
    current = next(
        (t for state in ("in progress", "ready") for t in tasks if work.state(t) == state), None
    )
    is_complete = all(task.is_finished for task in tasks)
    phase = "complete" if is_complete else (current and current.phase) or "implementation"
    lines = (
        f"- Work Item: {work.path.name}",
        f"- Phase: {phase}",
        f"- Ready Tasks: {states.count('ready')}",
    )
    built.fixed("current state", "\n".join(lines))


def progress_and_actions(work: WorkFolder, config: Config) -> tuple[Component, Component]:
    tasks = [task for task in work.tasks if not task.is_heading]

    def having(state: str) -> list[Task]:
        return [task for task in tasks if work.state(task) == state]

    progress = Builder("progress")
    active, blocked, done = having("in progress"), having("blocked"), having("done")
    totals = (
        f"- Completed: {len(done)} of {len(tasks)} tasks",
        f"- In Progress: {one_line(', '.join(task.id for task in active), 300) or 'none'}",
        f"- Blockers: {len(blocked) or 'none'}",
    )
    progress.fixed("totals", "\n".join(totals))
    for position, task in enumerate(blocked):
        line = f"  - {task.id} waits for {', '.join(work.waits_for(task))}"
        progress.droppable(task.id, line, (Order.PROGRESS, -position), "later blocker")
    for task in () if config.prune_completed_tasks else done:
        progress.droppable(
            task.id, f"- Done: {_named(task)}", (Order.OLDER_PROGRESS,), "older progress"
        )
    entries = log_entries(work.progress) if work.progress else []
    for entry in entries[max(0, len(entries) - config.progress_history) :]:
        progress.droppable(entry.title, entry.summary, (Order.OLDER_PROGRESS,), "older progress")

    actions = Builder("blockers")
    lines = [(t, f"- Continue {_named(t)}") for t in active] + [
        (t, f"- Start {_named(t)}") for t in having("ready")
    ]
    for position, (task, line) in enumerate(lines):
        actions.droppable(task.id, line, (Order.PROGRESS, -position, 1), "later action")
    if not lines:
        is_complete = all(task.is_finished for task in tasks)
        actions.fixed("none", "Every task is finished." if is_complete else "No task is ready.")
    return progress.component(), actions.component()


def _named(task: Task) -> str:
    return f"{task.id}: {one_line(task.title, _TITLE_WIDTH)}"
