"""Where the work stands: the progress log, and the orchestrator's view of all the tasks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ctxdu.io import files
from ctxdu.model.context import Component, Step
from ctxdu.model.text import one_line
from ctxdu.sources.task.builder import ComponentBuilder, CutOrder, nested
from ctxdu.sources.task.model import Task, TaskFolder
from ctxdu.sources.task.settings import BundleConfig
from ctxdu.text.markdown import Section, sections

# The heading of an entry holds a date or an iteration, or starts with a task's id.
_ENTRY = re.compile(r"\d{4}-\d\d-\d\d|\bIteration \d|^\W*(?:[A-Z]+-\d|T\d{3})")
_SUMMARY_WIDTH = 120


# In characters. Both are chosen so that no one line takes much of a small budget.
_TITLE_WIDTH = 140
_ID_LIST_WIDTH = 300


@dataclass(frozen=True)
class LogEntry:
    title: str
    text: str
    line: int

    def is_for(self, task_id: str) -> bool:
        whole_id = rf"(?<![\w.:-]){re.escape(task_id)}(?![\w-]|[.:]\d)"  # 1.2 is not in 1.2.3.
        return re.search(whole_id, self.title, re.I) is not None

    @property
    def summary(self) -> str:
        fields = dict(re.findall(r"^[^\w\n]*+(Action|Status)\**:\**[ \t]*(.+)", self.text, re.M))
        action = fields.get("Action") or self.text.partition("\n")[2].strip().partition("\n")[0]
        status = f" ({fields['Status'].strip()})" if "Status" in fields else ""
        return f"- {self.title}: {one_line(action, _SUMMARY_WIDTH)}{status}"


def log_entries(path: Path) -> list[LogEntry]:
    """Oldest first. The template's help text and its sample entries are not entries."""
    return [
        LogEntry(title=section.title, text=nested(text), line=section.line)
        for section, text in _real_entries(files.read_text(path))
    ]


def _real_entries(text: str) -> Iterator[tuple[Section, str]]:
    found = sections(text)
    under_example = False
    for index, section in enumerate(found):
        if not _ENTRY.search(section.title) or section.level < 2:
            under_example = section.title.lower().startswith("example")
            continue
        whole = section.text
        for inner in found[index + 1 :]:
            if inner.level <= section.level or _ENTRY.search(inner.title):
                break
            whole += inner.text
        if not (under_example and re.search(r"/example\.\w", whole)):
            yield section, re.split(r"\n\n(?:---\n|<!--)", whole)[0]


def add_progress(
    built: ComponentBuilder, path: Path | None, root: Path, task_id: str, history: int
) -> None:
    entries = log_entries(path) if path else []
    newest_own = next((entry for entry in reversed(entries) if entry.is_for(task_id)), None)
    for position, entry in enumerate(entries):
        origin = f"{files.shown(path or root, root)}:{entry.line}"
        in_full = f"{entry.text}\n\n"
        if entry is newest_own:
            drop = Step((CutOrder.PROGRESS, 1), "no room for progress")
            ranks = [(CutOrder.PROGRESS,), (CutOrder.PROGRESS,)]
            built.document(entry.title, in_full, ranks=ranks, drop=drop, origin=origin)
        elif entry.is_for(task_id):
            rank = (CutOrder.OLDER_PROGRESS, 1)
            built.droppable(entry.title, in_full, rank=rank, reason="older progress", origin=origin)
        elif position >= len(entries) - history:
            rank = (CutOrder.OLDER_PROGRESS, 0)
            built.droppable(
                entry.title, entry.summary, rank=rank, reason="older progress", origin=origin
            )
    if path and not built.items:
        built.droppable(
            "no entries",
            "No entries for this task yet.",
            rank=(CutOrder.PROGRESS,),
            reason="no room for progress",
        )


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
