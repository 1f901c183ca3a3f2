"""The parts of a bundle that come from the task itself and from the spec."""

from collections.abc import Sequence

from ctxdu.io import files
from ctxdu.model import Component, Step
from ctxdu.model.amounts import counted
from ctxdu.sources.task.documents import Criterion, Part, parts_of
from ctxdu.sources.task.model import Task, WorkFolder
from ctxdu.sources.task.pieces import Builder, Order, nested
from ctxdu.sources.task.references import (
    REFERRED,
    RELEVANT,
    Choice,
    chosen_sections,
    cited_criteria,
)

_MOST_IMPLIED_BLOCKERS = 3


def status_of(task: Task) -> str:
    return task.status_word or {"active": "in progress"}.get(task.status, task.status)


def add_details(built: Builder, task: Task) -> None:
    facts = (
        ("ID", task.id),
        ("Title", task.title),
        ("Status", status_of(task)),
        ("Phase", task.phase),
        ("Complexity", task.complexity or "not given"),
        ("Dependencies", ", ".join(task.depends_on) or "none"),
        ("Files to Modify", ", ".join(task.files) or "none named"),
    )
    built.fixed(
        f"{task.id} {task.title}", "\n".join(f"- **{k}**: {v}" for k, v in facts if v), task.origin
    )
    if task.description:
        text = f"\n{nested(task.description)}"
        built.document("description", text, [(Order.DESCRIPTION,)] * 2, None, task.origin)


def criteria_and_spec(
    work: WorkFolder, task: Task, *, as_checklist: bool
) -> tuple[Component, Component]:
    spec = [
        part for path in work.specs for part in parts_of(files.read_text(path), path.name.lower())
    ]
    tracked = parts_of(files.read_text(work.acceptance), "acceptance.md") if work.acceptance else []
    own, unknown = cited_criteria(task, [*tracked, *spec])
    cited = {criterion.id for _, criterion in own}

    built = Builder("criteria")
    for index, (part, criterion) in enumerate(own):
        starts_group = part.group and (index == 0 or own[index - 1][0].group != part.group)
        heading = f"### {part.top_of_group().section.title}\n" if starts_group else ""
        text = _as_box(criterion) if as_checklist else criterion.text.rstrip()
        built.fixed(
            f"{criterion.id} {criterion.text}" if part.group else criterion.text.lstrip("-*[ ]xX"),
            heading + text,
            part.document,
        )
    for sentence in task.criteria:
        if not any(
            sentence.startswith(id) and not sentence[len(id) :][:1].isalnum() for id in cited
        ):
            built.fixed(sentence, _as_list(sentence, as_checklist), task.origin)
    if missing := [id for id in unknown if not any(id in sentence for sentence in task.criteria)]:
        built.fixed("not found", f"(Cited, but not found in the documents: {', '.join(missing)})")
    if not built.items:
        built.fixed("none", "This task cites no acceptance criteria.")
    met = {
        c.id or c.text
        for part in tracked or spec
        for c in part.criteria
        if c.is_met and c.id not in cited
    }
    if met:
        built.fixed(
            "met by other tasks",
            f"\n({counted(len(met), 'criterion', 'criteria')} of other tasks already met)",
        )
    return built.component(), _spec(*chosen_sections(task, spec, cited), cited, bool(spec))


def _as_box(criterion: Criterion) -> str:
    text = criterion.text.strip()
    if "[ ]" in text[:8] or criterion.is_met:
        return text
    return f"- [ ] {text[2:] if text[:2] in ('- ', '* ') else text}"


def _as_list(text: str, as_checklist: bool) -> str:
    bullet, lines = "- [ ] " if as_checklist else "- ", nested(text).split("\n")
    if len(lines) > 1 and not as_checklist:
        return "\n".join(lines)
    is_loose = [bool(line) and not line.startswith((" ", "#", "- [", "`")) for line in lines]
    return "\n".join(
        bullet + line.removeprefix("- ") if loose else line
        for line, loose in zip(lines, is_loose, strict=True)
    )


def _spec(
    chosen: Sequence[Choice], unmatched: Sequence[str], cited: set[str], has_spec: bool
) -> Component:
    built, included = Builder("spec"), {choice.part for choice in chosen}
    for position, choice in enumerate(chosen):
        part = choice.part
        if part.parent in included and part not in part.parent.children:
            continue  # A labelled passage of a section that is here whole.
        text = nested(part.text_citing(cited))
        if choice.why != REFERRED and (choice.why == RELEVANT or part.parent not in included):
            # In the heading, the label lasts as long as any of the section does.
            heading, _, rest = text.partition("\n")
            text = f"{heading} ({part.document}, {choice.why})\n{rest}"
        order = (choice.why == REFERRED, -position)
        ranks = [
            (Order.SPEC_EXPLANATIONS, 0, *order),
            (Order.SPEC_EXPLANATIONS, 1, *order),
            (Order.SPEC, *order),
        ]
        drop = Step((Order.SPEC, *order), "no room for the spec")
        built.document(
            _label(part),
            f"{text}\n\n",
            ranks,
            drop,
            f"{part.document}:{part.section.line}",
            choice.why,
        )
    notes = [f"(No section matches: {'; '.join(unmatched)})"] if unmatched and has_spec else []
    if not chosen and not notes:
        notes = [
            "No section of the spec bears on this task."
            if has_spec
            else "This work folder has no spec."
        ]
    for note in notes:
        built.droppable("note", note, (Order.SPEC,), "no room for the spec")
    return built.component()


def _label(part: Part) -> str:
    top = part.top_of_group()
    return part.section.title if top is part else f"{top.section.title} › {part.section.title}"


def blockers_of(work: WorkFolder, task: Task, *, prune_completed: bool) -> Component:
    built = Builder("blockers")
    implied = [id for id in work.waits_for(task) if id not in task.depends_on]
    for id in (*task.depends_on, *implied[-_MOST_IMPLIED_BLOCKERS:]):
        if (other := work.by_id.get(id.lower())) is None:
            line = "not found"
        elif other.status == "done":
            line = "completed" if prune_completed else f"completed ({other.title})"
        else:
            line = f"{status_of(other)} ({other.title})" + (
                ", earlier in the list" if id in implied else ""
            )
        built.fixed(id, f"- {id}: {line}")
    if (more := len(implied) - _MOST_IMPLIED_BLOCKERS) > 0:
        built.fixed("earlier tasks", f"- and {counted(more, 'more open task')} earlier in the list")
    if not built.items:
        built.fixed("none", "None.")
    return built.component()
