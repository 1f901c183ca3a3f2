"""A folder of tasks as a `Context`: exactly what one task, or its orchestrator, needs."""

import os
from collections.abc import Sequence
from dataclasses import replace
from datetime import UTC, datetime
from functools import partial
from pathlib import Path
from typing import Any

from ctxdu.io import files
from ctxdu.io.files import working_folder
from ctxdu.model.context import Component, Context, Count, Renditions
from ctxdu.model.errors import CtxduError, InputError
from ctxdu.model.facts import Assignment, Facts
from ctxdu.model.options import Options
from ctxdu.model.work import Todo, Work
from ctxdu.pruning.ids import slug
from ctxdu.pruning.layout import Part, assemble_parts
from ctxdu.sources.settings import Fields
from ctxdu.sources.task.builder import ComponentBuilder, left_out_for_budget
from ctxdu.sources.task.changes import changes_in
from ctxdu.sources.task.code import code_of
from ctxdu.sources.task.criteria import criteria_and_spec
from ctxdu.sources.task.details import (
    add_description,
    add_details,
    add_relatives,
    add_siblings,
    blockers_of,
)
from ctxdu.sources.task.locate import active_folder, find_task, require_task_folders
from ctxdu.sources.task.memory import memory_of
from ctxdu.sources.task.model import Task, TaskFolder
from ctxdu.sources.task.progress import add_progress, add_state, next_actions, progress_summary
from ctxdu.sources.task.repository import ProjectFiles
from ctxdu.sources.task.settings import (
    REQUEST_KEYS,
    AgentRole,
    BundleConfig,
    config_for,
    role_named,
)
from ctxdu.sources.task.wanted import Wanted
from ctxdu.tokens import DEFAULT_TOKENIZER, tokenizer_named

# Each component of a bundle, under its heading.
TitledComponents = list[tuple[str, Component]]

_MOST_SUGGESTED_TASKS = 6


_HEADER_ID = "task/header"
_PADDINGS = ("", " tokens", " tokens in all", " tokens, header included")
_MOST_RECOUNTS = 4


def read_request(data: dict[str, Any], name: str, base: Path, options: Options) -> Context:
    """A YAML request. Its folder is looked for beside the file, from here, then above the file."""
    request = Fields.of(data, name, REQUEST_KEYS)
    named = request.text("work_folder") or "."
    here = Path() if working_folder() else base
    candidates = [start / named for start in (base, here, *base.resolve().parents)]
    folder = next(filter(files.is_folder, candidates), base / named)
    return read(folder, options, request)


def read(named: Path, options: Options, request: Fields | None = None) -> Context:
    task_id = options.task or (request.text("task_id") if request else None)
    role = role_named(options.role or (request.text("target_agent") if request else None))
    if options.against and role.kind != "verifier":
        raise CtxduError("--against goes with --role verifier")
    folders = require_task_folders(named, task_id)
    task: Task | None = None
    if task_id:
        folder, task = find_task(folders, task_id, named)
        task = replace(task, named=options.named)
    else:
        folder = active_folder(folders)
    config = config_for(folder.root, request, options)
    warnings = list(folder.warnings)

    if role.kind == "orchestrator":
        if len(folders) > 1 and task is None:
            shown = files.shown(folder.path, Path())
            warnings.append(f"of {len(folders)} work folders, this shows {shown}")
        task = None  # An id only picks the folder: the orchestrator sees every task in it.
        sections = _for_orchestrator(folder, role, config)
    elif task is None:
        raise InputError(
            named, f"the {role.kind} needs --task ID, such as {_suggested_ids(folder)}"
        )
    elif role.kind == "verifier":
        sections = _for_verifier(folder, task, role, options)
    else:
        sections = _for_implementer(folder, task, role, config)

    tokenizer = options.tokenizer or tokenizer_named(DEFAULT_TOKENIZER)
    parts = [
        Part(f"## {title}", component, partial(left_out_for_budget, component))
        for title, component in sections
    ]
    return Context(
        kind="task",
        name=str(named),
        components=tuple(component for _, component in sections),
        tokenizer=tokenizer,
        assemble=partial(assemble_bundle, parts, tokenizer.count),
        budget=_budget(role, config, request),
        facts=_facts(named, folder, task, role),
        warnings=tuple(warnings),
    )


def _suggested_ids(folder: TaskFolder) -> str:
    ready = [task for task in folder.tasks if folder.state(task) == "ready"]
    suggested = (ready or folder.tasks)[:_MOST_SUGGESTED_TASKS]
    return ", ".join(task.id for task in suggested)


def _budget(role: AgentRole, config: BundleConfig, request: Fields | None) -> int:
    """The project's max_tokens_per_task is for implementers; a request's is for any role."""
    is_requested = request and request.section("config", None).amount("max_tokens_per_task")
    if config.max_tokens_per_task is not None and (role.kind == "implementer" or is_requested):
        return config.max_tokens_per_task
    return role.budget


def _for_implementer(
    folder: TaskFolder, task: Task, role: AgentRole, config: BundleConfig
) -> TitledComponents:
    details = _with_header(f"Context Bundle: {task.id}", role)
    add_details(details, task)
    add_relatives(details, folder, task)
    add_description(details, folder, task)
    criteria, spec, code = _criteria_spec_and_code(folder, task, None)
    progress = ComponentBuilder("progress")
    add_progress(progress, folder.progress, folder.root, task.id, config.progress_history)
    add_siblings(progress, folder, task)
    blockers = blockers_of(folder, task, prune_completed=config.prune_completed_tasks)
    return [
        ("Task Details", details.component()),
        ("Acceptance Criteria (This Task)", criteria),
        ("Relevant Specification", spec),
        ("Current Progress", progress.component()),
        ("Memory Context", memory_of(folder)),
        ("Blocking Dependencies Status", blockers),
        ("Code Context", code),
    ]


def _for_verifier(
    folder: TaskFolder, task: Task, role: AgentRole, options: Options
) -> TitledComponents:
    details = _with_header(f"Verification Context: @{role.name}", role)
    add_details(details, task)
    add_relatives(details, folder, task)
    add_siblings(details, folder, task)
    add_description(details, folder, task)
    criteria, spec, code = _criteria_spec_and_code(folder, task, options)
    return [
        ("Task Being Verified", details.component()),
        ("Spec Section to Verify Against", spec),
        ("Acceptance Criteria Checklist", criteria),
        ("Code to Review", code),
    ]


def _criteria_spec_and_code(
    folder: TaskFolder, task: Task, review: Options | None
) -> tuple[Component, Component, Component]:
    """`review` says which changes a verifier is shown."""
    criteria, spec, design = criteria_and_spec(folder, task, as_checklist=review is not None)
    project = ProjectFiles(folder.root)
    wanted = Wanted(project, folder, task)
    wanted.gather(criteria, spec, design)
    changes = list(changes_in(project, folder, review)) if review else None
    if review and review.against and not changes:
        wanted.notes.append(f"No code has changed since {review.against}")
    return criteria, spec, code_of(project, task, criteria, wanted, changes)


def _for_orchestrator(
    folder: TaskFolder, role: AgentRole, config: BundleConfig
) -> TitledComponents:
    state = _with_header("Orchestrator Context", role)
    add_state(state, folder)
    return [
        ("Current State", state.component()),
        ("Progress Summary", progress_summary(folder, config)),
        ("Next Actions", next_actions(folder)),
    ]


def _with_header(title: str, role: AgentRole) -> ComponentBuilder:
    """The start of a bundle's first component."""
    built = ComponentBuilder("task")
    built.fixed("header", header_text(title, role.name))
    return built


def _facts(named: Path, folder: TaskFolder, task: Task | None, role: AgentRole) -> Facts:
    save_to = _path_to_save(named, folder, task, role)
    assignment = Assignment(task.id if task else None, role.kind, str(folder.path), str(save_to))
    if task is None:
        title = folder.path.name
        todos = tuple(Todo(f"{one.id} {one.title}", one.status) for one in folder.tasks)
    else:
        title = f"{task.id} {task.title}"
        todos = () if task.is_finished else (Todo(title, "active"),)
    return Facts(title=title, assignment=assignment, work=Work(todos=todos))


def _path_to_save(named: Path, folder: TaskFolder, task: Task | None, role: AgentRole) -> Path:
    """In a context/ folder beside the documents, which may be in spec/."""
    spec_folder = folder.path / "spec"
    uses_spec_folder = (spec_folder / "spec.md").exists() or named.resolve() == spec_folder
    documents = spec_folder if uses_spec_folder else folder.path
    name = slug(task.id).lower().replace("/", "-") if task else "orchestrator"
    if task and role.kind != "implementer":
        # Each checking agent has its own name in its header, and so its own file.
        name += "-" + slug(role.name).lower().replace("/", "-")
    return documents / "context" / f"{name}-context.md"


def header_text(title: str, agent: str) -> str:
    generated = f"{_now():%Y-%m-%dT%H:%M:%SZ}"
    return f"# {title}\n\nGenerated: {generated}\nTarget Agent: @{agent}\nToken Estimate: "


def _now() -> datetime:
    if not (fixed := os.environ.get("SOURCE_DATE_EPOCH")):
        return datetime.now(UTC)
    try:
        return datetime.fromtimestamp(int(fixed), UTC)
    except (ValueError, OverflowError, OSError) as error:
        raise CtxduError(
            f"SOURCE_DATE_EPOCH: expected seconds since 1970, not {fixed!r}"
        ) from error


def assemble_bundle(parts: Sequence[Part], count: Count, renditions: Renditions) -> str:
    body = assemble_parts(parts, {id: text for id, text in renditions.items() if id != _HEADER_ID})
    if (header := renditions.get(_HEADER_ID)) is None:
        return body
    # The figure is part of the text that it counts, so count until it stops changing. Near 1,000
    # it can swing between two values for ever; a few more words then move it past that point.
    for padding in _PADDINGS:
        figure = count(f"{header}0\n\n") + count(body)
        for _ in range(_MOST_RECOUNTS):
            text = f"{header}{figure}{padding}\n\n{body}"
            actual = count(text)
            if actual == figure:
                return text
            figure = actual
    return text
