"""A work folder as a `Context`: exactly what one task, or its orchestrator, needs."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from ctxdu.io import files
from ctxdu.items.ids import slug
from ctxdu.items.layout import Part
from ctxdu.model import Component, Context, Item
from ctxdu.model.amounts import counted
from ctxdu.model.errors import InputError
from ctxdu.model.facts import Assignment, Facts, Todo, Work
from ctxdu.model.options import Options
from ctxdu.sources.fields import Fields
from ctxdu.sources.task import orchestrator, task_parts
from ctxdu.sources.task.code import code_of
from ctxdu.sources.task.header import assemble_bundle, header_text
from ctxdu.sources.task.locate import active_folder, find_task, require_work_folders
from ctxdu.sources.task.memory import memory_of
from ctxdu.sources.task.model import Task, WorkFolder
from ctxdu.sources.task.pieces import Builder
from ctxdu.sources.task.progress import progress_of
from ctxdu.sources.task.settings import Config, Role, config_for, request_fields, role_named
from ctxdu.tokens import DEFAULT_TOKENIZER, tokenizer_named

Sections = list[tuple[str, Component]]


def read_request(data: dict[str, Any], name: str, base: Path, options: Options) -> Context:
    """A YAML request. Its folder is looked for from the file and upwards, then from here."""
    request = request_fields(data, name)
    named = request.text("work_folder") or "."
    starts = (base, Path(), *base.resolve().parents)
    folder = next(
        (start / named for start in starts if files.is_folder(start / named)), base / named
    )
    return read(folder, options, request)


def read(folder: Path, options: Options, request: Fields | None = None) -> Context:
    task_id = options.task or (request.text("task_id") if request else None)
    role = role_named(options.role or (request.text("target_agent") if request else None))
    folders = require_work_folders(folder, task_id)
    work, task = find_task(folders, task_id, folder) if task_id else (active_folder(folders), None)
    config, warnings = config_for(work.root, request, options), list(work.warnings)
    head = Builder("task")
    if role.kind == "orchestrator":
        head.fixed("header", header_text("Orchestrator Context", role.name))
        sections = _orchestrator_sections(head, work, config)
        if len(folders) > 1 and task is None:
            warnings.append(
                f"of {len(folders)} work folders, this shows {files.shown(work.path, Path())}"
            )
    elif task is None:
        ready = [one.id for one in work.tasks if work.state(one) == "ready"] or [
            t.id for t in work.tasks
        ]
        raise InputError(folder, f"the {role.kind} needs --task ID, such as {', '.join(ready[:6])}")
    else:
        sections = _task_sections(head, work, task, role, config)

    tokenizer = options.tokenizer or tokenizer_named(DEFAULT_TOKENIZER)
    parts = [
        Part(f"## {title}", component, partial(_omitted, component.name))
        for title, component in sections
    ]
    is_asked_for = request and request.section("config", None).amount("max_tokens_per_task")
    budget = config.max_tokens_per_task if role.kind == "implementer" or is_asked_for else None
    return Context(
        "task",
        str(folder),
        tuple(component for _, component in sections),
        tokenizer,
        partial(assemble_bundle, parts, tokenizer.count),
        budget=role.budget if budget is None else budget,
        facts=_facts(folder, work, task if role.kind != "orchestrator" else None, role),
        warnings=tuple(warnings),
    )


def _task_sections(
    head: Builder, work: WorkFolder, task: Task, role: Role, config: Config
) -> Sections:
    is_verifier = role.kind == "verifier"
    title = f"Verification Context: @{role.name}" if is_verifier else f"Context Bundle: {task.id}"
    head.fixed("header", header_text(title, role.name))
    task_parts.add_details(head, task)
    criteria, spec = task_parts.criteria_and_spec(work, task, as_checklist=is_verifier)
    code = code_of(work, task, with_imports=not is_verifier)
    if not code.items:
        code = Component(
            "code", (Item("code/none", "none", "This task names no file.", protected=True),)
        )
    if is_verifier:
        return [
            ("Task Being Verified", head.component()),
            ("Spec Section to Verify Against", spec),
            ("Acceptance Criteria Checklist", criteria),
            ("Code to Review", code),
        ]
    return [
        ("Task Details", head.component()),
        ("Acceptance Criteria (This Task)", criteria),
        ("Relevant Specification", spec),
        (
            "Current Progress",
            progress_of(work.progress, work.root, task.id, config.progress_history),
        ),
        ("Memory Context", memory_of(work)),
        (
            "Blocking Dependencies Status",
            task_parts.blockers_of(work, task, prune_completed=config.prune_completed_tasks),
        ),
        ("Code Context", code),
    ]


def _orchestrator_sections(head: Builder, work: WorkFolder, config: Config) -> Sections:
    orchestrator.add_state(head, work)
    progress, actions = orchestrator.progress_and_actions(work, config)
    return [
        ("Current State", head.component()),
        ("Progress Summary", progress),
        ("Next Actions", actions),
    ]


def _omitted(component: str, dropped: Sequence[Item]) -> str:
    nouns = {"spec": ("section",), "code": ("imported file",)}.get(component, ("entry", "entries"))
    return f"({counted(len(dropped), *nouns)} left out for the budget)"


def _facts(named: Path, work: WorkFolder, task: Task | None, role: Role) -> Facts:
    is_documented_form = (
        work.path / "spec" / "spec.md"
    ).exists() or named.resolve() == work.path / "spec"
    name = slug(task.id).lower().replace("/", "-") if task else "orchestrator"
    save_to = work.path / ("spec" if is_documented_form else "") / "context" / f"{name}-context.md"
    assignment = Assignment(task.id if task else None, role.kind, str(work.path), str(save_to))
    if task is None:
        todos = tuple(Todo(f"{one.id} {one.title}", one.status) for one in work.tasks)
        return Facts(title=work.path.name, assignment=assignment, work=Work(todos=todos))
    todos = () if task.is_finished else (Todo(f"{task.id} {task.title}", "active"),)
    return Facts(title=f"{task.id} {task.title}", assignment=assignment, work=Work(todos=todos))
