"""The parts of a bundle that come from the task itself and from the spec."""

from collections.abc import Sequence

from ctxdu.io import files
from ctxdu.model import Component, Step
from ctxdu.model.amounts import counted
from ctxdu.sources.task.documents import Criterion, SpecPart, parts_of
from ctxdu.sources.task.model import Task, TaskFolder
from ctxdu.sources.task.pieces import ComponentBuilder, CutOrder, nested
from ctxdu.sources.task.references import (
    REFERRED,
    RELEVANT,
    ChosenSection,
    chosen_sections,
    cited_criteria,
)

_MOST_IMPLIED_BLOCKERS = 3


def status_of(task: Task) -> str:
    return task.status_word or {"active": "in progress"}.get(task.status, task.status)


def add_details(built: ComponentBuilder, task: Task) -> None:
    facts = (
        ("ID", task.id),
        ("Title", task.title),
        ("Status", status_of(task)),
        ("Phase", task.phase),
        ("Complexity", task.complexity or "not given"),
        ("Dependencies", ", ".join(task.depends_on) or "none"),
        ("Files to Modify", ", ".join(task.files) or "none named"),
    )
    lines = [f"- **{name}**: {value}" for name, value in facts if value]
    built.fixed(f"{task.id} {task.title}", "\n".join(lines), task.origin)
    if task.description:
        text = f"\n{nested(task.description)}"
        rank = (CutOrder.DESCRIPTION,)
        built.document("description", text, ranks=[rank, rank], drop=None, origin=task.origin)


def criteria_and_spec(
    folder: TaskFolder, task: Task, *, as_checklist: bool
) -> tuple[Component, Component]:
    spec = [
        part for path in folder.specs for part in parts_of(files.read_text(path), path.name.lower())
    ]
    tracked = (
        parts_of(files.read_text(folder.acceptance), "acceptance.md") if folder.acceptance else []
    )
    own, unknown = cited_criteria(task, [*tracked, *spec])
    cited = {criterion.id for _, criterion in own}

    built = ComponentBuilder("criteria")
    previous_group = ""
    for part, criterion in own:
        text = _as_box(criterion) if as_checklist else criterion.text.rstrip()
        if part.group:
            label = f"{criterion.id} {criterion.text}"
            if part.group != previous_group:
                text = f"### {part.top_of_group().section.title}\n{text}"
        else:
            label = criterion.text.lstrip("-*[ ]xX")
        built.fixed(label, text, part.document)
        previous_group = part.group
    for sentence in task.criteria:
        if not any(_starts_with_id(sentence, id) for id in cited):
            built.fixed(sentence, _as_list(sentence, as_checklist), task.origin)
    if missing := [id for id in unknown if not any(id in sentence for sentence in task.criteria)]:
        built.fixed("not found", f"(Cited, but not found in the documents: {', '.join(missing)})")
    if not built.items:
        built.fixed("none", "This task cites no acceptance criteria.")
    if met := _met_by_other_tasks(tracked or spec, cited):
        number = counted(met, "criterion", "criteria")
        built.fixed("met by other tasks", f"\n({number} of other tasks already met)")
    chosen, unmatched = chosen_sections(task, spec, cited)
    return built.component(), _spec(chosen, unmatched, cited, has_spec=bool(spec))


def _starts_with_id(sentence: str, id: str) -> bool:
    """AC-1 does not start "AC-12 ..."."""
    next_character = sentence[len(id) : len(id) + 1]
    return sentence.startswith(id) and not next_character.isalnum()


def _met_by_other_tasks(parts: Sequence[SpecPart], cited: set[str]) -> int:
    others = [one for part in parts for one in part.criteria if one.id not in cited]
    return len({one.id or one.text for one in others if one.is_met})


def _as_box(criterion: Criterion) -> str:
    text = criterion.text.strip()
    if "[ ]" in text[:8] or criterion.is_met:
        return text
    return f"- [ ] {text[2:] if text[:2] in ('- ', '* ') else text}"


def _as_list(text: str, as_checklist: bool) -> str:
    lines = nested(text).split("\n")
    if len(lines) > 1 and not as_checklist:
        return "\n".join(lines)
    bullet = "- [ ] " if as_checklist else "- "
    for index, line in enumerate(lines):
        # Indented lines, headings, checkboxes and code stay as they are.
        if line and not line.startswith((" ", "#", "- [", "`")):
            lines[index] = bullet + line.removeprefix("- ")
    return "\n".join(lines)


def _spec(
    chosen: Sequence[ChosenSection], unmatched: Sequence[str], cited: set[str], *, has_spec: bool
) -> Component:
    built = ComponentBuilder("spec")
    included = {choice.part for choice in chosen}
    for position, choice in enumerate(chosen):
        part = choice.part
        if part.parent in included and part not in part.parent.children:
            continue  # A labelled passage of a section that is here whole.
        text = nested(part.text_citing(cited))
        if choice.why != REFERRED and (choice.why == RELEVANT or part.parent not in included):
            # Say why it is here in its heading, which is the last line to be cut.
            heading, _, rest = text.partition("\n")
            text = f"{heading} ({part.document}, {choice.why})\n{rest}"
        # What the task refers to is cut last; among equals, later sections are cut first.
        order = (choice.why == REFERRED, -position)
        built.document(
            _label(part),
            f"{text}\n\n",
            ranks=[
                (CutOrder.SPEC_EXPLANATIONS, 0, *order),
                (CutOrder.SPEC_EXPLANATIONS, 1, *order),
                (CutOrder.SPEC, *order),
            ],
            drop=Step((CutOrder.SPEC, *order), "no room for the spec"),
            origin=f"{part.document}:{part.section.line}",
            note=choice.why,
        )
    note = ""
    if not has_spec:
        note = "This work folder has no spec."
    elif unmatched:
        note = f"(No section matches: {'; '.join(unmatched)})"
    elif not chosen:
        note = "No section of the spec bears on this task."
    if note:
        built.droppable("note", note, rank=(CutOrder.SPEC,), reason="no room for the spec")
    return built.component()


def _label(part: SpecPart) -> str:
    top = part.top_of_group()
    return part.section.title if top is part else f"{top.section.title} › {part.section.title}"


def blockers_of(folder: TaskFolder, task: Task, *, prune_completed: bool) -> Component:
    built = ComponentBuilder("blockers")
    implied = [id for id in folder.waits_for(task) if id not in task.depends_on]
    for id in (*task.depends_on, *implied[-_MOST_IMPLIED_BLOCKERS:]):
        if (other := folder.by_id.get(id.lower())) is None:
            line = "not found"
        elif other.status == "done":
            line = "completed" if prune_completed else f"completed ({other.title})"
        else:
            line = f"{status_of(other)} ({other.title})"
            if id in implied:
                line += ", earlier in the list"
        built.fixed(id, f"- {id}: {line}")
    if (more := len(implied) - _MOST_IMPLIED_BLOCKERS) > 0:
        built.fixed("earlier tasks", f"- and {counted(more, 'more open task')} earlier in the list")
    if not built.items:
        built.fixed("none", "None.")
    return built.component()
