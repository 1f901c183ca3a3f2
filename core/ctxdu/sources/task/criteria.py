"""A task's acceptance criteria in a bundle, each printed once."""

import re
from collections.abc import Sequence

from ctxdu.io import files
from ctxdu.model.amounts import counted
from ctxdu.model.context import Component
from ctxdu.pruning.plans import SIGN_BOX
from ctxdu.sources.task.builder import ComponentBuilder, nested
from ctxdu.sources.task.documents import CRITERION_ID, Criterion, SpecPart, parts_of
from ctxdu.sources.task.model import Task, TaskFolder
from ctxdu.sources.task.passages import Passage
from ctxdu.sources.task.references import cited_criteria
from ctxdu.sources.task.spec import spec_of
from ctxdu.text.markdown import lines_outside_fences


def criteria_and_spec(
    folder: TaskFolder, task: Task, *, as_checklist: bool
) -> tuple[Component, Component, list[Passage]]:
    documents = {path: parts_of(files.read_text(path), path.name.lower()) for path in folder.specs}
    spec = [part for parts in documents.values() for part in parts]
    tracked = (
        parts_of(files.read_text(folder.acceptance), "acceptance.md") if folder.acceptance else []
    )
    own, unknown = cited_criteria(task, [*tracked, *spec])
    cited = {criterion.id for _, criterion in own}

    built = ComponentBuilder("criteria")
    if task.cites_from:
        built.fixed("inherited", f"(It cites none itself. Task {task.cites_from} cites these.)")
    previous_group = ""
    for part, criterion in own:
        text = _as_box(criterion) if as_checklist else criterion.text.rstrip()
        if part.group:
            label = f"{criterion.id} {criterion.text}"
            if part.group != previous_group:
                text = f"### {part.top_of_group().section.title}\n{text}"
        else:
            label = criterion.text
        # Stored pins and scripts hold ids that were made before the markup was taken off.
        built.fixed(_plain(label), text, part.document, id_from=label.lstrip("-*[ ]xX"))
        previous_group = part.group
    printed = {_wording(line) for _, criterion in own for line in criterion.text.split("\n")}
    for sentence in task.criteria:
        if any(_starts_with_id(_plain(sentence), id) for id in cited):
            continue
        if fresh := _without_lines(sentence, printed):
            built.fixed(sentence, _as_list(fresh, as_checklist), task.origin)
            printed.update(map(_wording, fresh.split("\n")))
    if missing := [id for id in unknown if not any(id in sentence for sentence in task.criteria)]:
        built.fixed("not found", f"(Cited, but not found in the documents: {', '.join(missing)})")
    if built.items and (met := _met_by_other_tasks(tracked or spec, cited)):
        number = counted(met, "criterion", "criteria")
        built.fixed("met by other tasks", f"\n({number} of other tasks already met)")
    built.none_if_empty()
    return built.component(), *spec_of(folder, task, documents, [one for _, one in own])


def _plain(text: str) -> str:
    """Without its bullet, checkbox and bold type."""
    return re.sub(rf"^\s*(?:[-*+]\s+)?(?:{SIGN_BOX}\s+)?", "", text).replace("**", "")


def _wording(line: str) -> str:
    """What a criterion says, however it is numbered and marked up."""
    without_id = re.sub(rf"^(?:{CRITERION_ID.pattern}|\d+\.)", "", _plain(line))
    return " ".join(re.findall(r"\w+", without_id.lower()))


def _without_lines(text: str, printed: set[str]) -> str:
    """Drops the criteria that are printed already. Details and scenarios may repeat, and stay."""
    kept = []
    is_under_heading = False
    for line, is_prose in lines_outside_fences(text):
        is_under_heading = is_under_heading or line.startswith("#")
        is_criterion = (
            is_prose and not is_under_heading and not line.startswith(" ") and _wording(line)
        )
        if not (is_criterion and _wording(line) in printed):
            kept.append(line)
    return "\n".join(kept).strip("\n")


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
