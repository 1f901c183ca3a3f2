"""Which criteria and sections a task refers to."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from ctxdu.sources.task.documents import THROUGH, Criterion, SpecPart
from ctxdu.sources.task.model import Task

_NESTING = re.compile(r"(?:(?<!\s)\s++)?(?:→|->|>|›)\s*")
_LINK = re.compile(r"(?:\]\([\w./-]*|\.md)#([\w-]+)")
_NUMBERED = re.compile(r"(?:\b[Ss]ections?\s+|§\s*)(\d+(?:\.\d+)*)")
_REQUIREMENT = re.compile(r"\bRequirement (\d+)\b|\bUser Story (\d+)\b")
_POINTER = re.compile(
    r"(?:\b(?:see|per|refer to"
    r"|(?:described|defined|specified|listed|detailed) (?:in|under))\b|§)([^\n.;]{3,90})",
    re.I,
)


@dataclass(frozen=True)
class ChosenSection:
    part: SpecPart
    is_direct: bool
    """The task itself refers to it. Otherwise one of the task's sections does."""

    @property
    def why(self) -> str:
        return "referred to by the task" if self.is_direct else "cross-referred to"


def cited_criteria(
    task: Task, parts: Sequence[SpecPart]
) -> tuple[list[tuple[SpecPart, Criterion]], list[str]]:
    """The task's criteria in document order, and the references that match none."""
    everything = [
        (part, criterion) for part in parts for criterion in part.criteria if criterion.id
    ]
    ids = [criterion.id for _, criterion in everything]
    wanted = {criterion.id for _, criterion in everything if task.id.lower() in criterion.owners}
    unknown = []
    for reference in task.cites:
        matches = _matching(reference, ids) or [
            criterion.id for part, criterion in everything if part.group in _spellings(reference)
        ]
        wanted.update(matches)
        if not matches:
            unknown.append(reference)
    # acceptance.md comes first, so its wording and ticked state win over the spec's copy.
    found: dict[str, tuple[SpecPart, Criterion]] = {}
    for part, criterion in everything:
        if criterion.id in wanted:
            found.setdefault(criterion.id, (part, criterion))
    return list(found.values()), unknown


def _spellings(reference: str) -> list[str]:
    """REQ-2.1 may be written 2.1 in the document, and US-1 may be US1."""
    match = re.fullmatch(r"(REQ|AC|R|US)-?0{0,9}(\d[\d.]*)", reference)
    if match is None:
        return [reference]
    prefix = "US" if match[1] == "US" else ""
    return [reference, prefix + match[2]]


def _matching(reference: str, ids: Sequence[str]) -> list[str]:
    """The ids that a reference stands for: a range, one id, or all that are below one."""
    first, _, last = reference.partition(THROUGH)
    if last:
        start = _matching(first, ids)
        end = _matching(last, ids)
        if start and end:
            return list(ids[ids.index(start[0]) : ids.index(end[-1]) + 1])
        return start + end
    for spelling in _spellings(reference):
        if spelling in ids:
            return [spelling]
        if below := [id for id in ids if id.startswith(f"{spelling}.")]:
            return below
    return []


def chosen_sections(
    task: Task, parts: Sequence[SpecPart], cited: set[str]
) -> tuple[list[ChosenSection], list[str]]:
    """The sections for a task, and the names that it gives which match none."""
    named = {name: _named(name, parts) for name in task.sections}
    # An AC-n id points into a list of criteria, not to a part of the design.
    homes = [
        p for p in parts if any(c.id in cited and (p.group or c.is_statement) for c in p.criteria)
    ]
    groups = {spelling for reference in task.cites for spelling in _spellings(reference)}
    direct = [
        *(part for found in named.values() for part in found),
        *(part.top_of_group() for part in homes),
        *(part.top_of_group() for part in parts if part.group in groups),
        *_pointed_to(task.text, parts, with_requirements=not task.cites),
    ]
    referred = [inner for part in direct for inner in part.with_descendants()]
    is_direct = dict.fromkeys(referred, True)
    for text in [part.text_citing(cited).partition("\n")[2] for part in is_direct]:
        for part in _pointed_to(text, parts):
            is_direct = dict.fromkeys(part.with_descendants(), False) | is_direct
    positions = {part: index for index, part in enumerate(parts)}

    def document_order(part: SpecPart) -> tuple[int, int]:
        # A labelled passage is not among the parts, so it takes its parent's position.
        position = positions.get(part) or positions.get(part.parent or part, 0)
        return position, part.section.line

    chosen = [
        ChosenSection(part, is_direct[part]) for part in sorted(is_direct, key=document_order)
    ]
    unmatched = [name for name, found in named.items() if not found]
    return chosen, unmatched


def _words(title: str) -> str:
    return " ".join(re.findall(r"\w+", re.sub(r"^[\s#*]*\d+(?:\.\d+)*[.)]?\s+", "", title).lower()))


def _named(name: str, parts: Sequence[SpecPart]) -> list[SpecPart]:
    """`A → B` is B inside A. B may be a bold label; if there is no B, A is given."""
    found: SpecPart | None = None
    for step in _NESTING.split(name.rpartition("#")[2]):
        inside = list(found.with_descendants()) if found else parts
        inner = _by_heading(step, inside[1:] if found else inside) or _by_label(step, inside)
        found = inner or found
    if found is None and "," in name:
        return [part for piece in name.split(",") for part in _named(piece.strip(), parts)]
    return [found] if found else []


def _by_heading(name: str, parts: Sequence[SpecPart]) -> SpecPart | None:
    if number := re.fullmatch(r"(?:[Ss]ection |§ ?)?(\d+(?:\.\d+)*)", name):
        pattern = re.compile(rf"{re.escape(number[1])}(?!\.?\d)")
        return next((part for part in parts if pattern.match(part.section.title)), None)
    wanted = _words(name)
    exact = (part for part in parts if _words(part.section.title) == wanted)
    longer = (part for part in parts if _words(part.section.title).startswith(f"{wanted} "))
    return (next(exact, None) or next(longer, None)) if wanted else None


def _by_label(name: str, parts: Sequence[SpecPart]) -> SpecPart | None:
    for part in parts:
        for index, piece in enumerate(part.content):
            if _is_label(piece) and _words(str(piece)) == _words(name):
                rest = part.content[index + 1 :]
                end = next((n for n, later in enumerate(rest) if _is_label(later)), len(rest))
                section = replace(part.section, title=name, line=part.section.line + index)
                return SpecPart(
                    document=part.document,
                    section=section,
                    parent=part,
                    content=[piece, *rest[:end]],
                )
    return None


def _is_label(piece: str | Criterion) -> bool:
    return isinstance(piece, str) and re.fullmatch(r"\*\*[^*]+\*\*:?\s*", piece) is not None


def _pointed_to(
    text: str, parts: Sequence[SpecPart], *, with_requirements: bool = True
) -> Iterator[SpecPart]:
    """The sections that a text links to, or names after a word such as "see"."""
    names = [*_LINK.findall(text), *_NUMBERED.findall(text)]
    yield from filter(None, (_by_heading(name.replace("-", " "), parts) for name in names))
    if with_requirements:
        groups = {number or f"US{story}" for number, story in _REQUIREMENT.findall(text)}
        yield from (part.top_of_group() for part in parts if part.group in groups)
    for pointer in _POINTER.findall(text):
        for part in parts:
            title = re.sub(r"^\d[\d.]*\s+|\(.*", "", part.section.title).strip("*` ")
            # One word counts only as it is written, so that "see the overview" stays prose.
            flags = re.I if " " in title else re.NOFLAG
            if (
                part.section.level > 1
                and len(title) > 3
                and re.search(rf"(?<!\w){re.escape(title)}(?!\w)", pointer, flags)
            ):
                yield part
