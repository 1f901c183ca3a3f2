"""A task's code in a bundle: its files, their changes, and the signatures of what they import."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from ctxdu.io import files
from ctxdu.model.context import Component, Count, Ladder, Level, Rank, Step
from ctxdu.model.errors import InputError
from ctxdu.pruning.code import Code
from ctxdu.pruning.files import file_ladder, named_steps
from ctxdu.pruning.prose import largest
from ctxdu.sources.task.builder import ComponentBuilder, CutOrder
from ctxdu.sources.task.changes import FileChange
from ctxdu.sources.task.imports import Import, imports_of
from ctxdu.sources.task.model import Task
from ctxdu.sources.task.paths import FileRole, role_of
from ctxdu.sources.task.repository import ABSENT, ProjectFiles
from ctxdu.sources.task.wanted import Need, Wanted, WantedFile
from ctxdu.text.markdown import fenced
from ctxdu.text.names import NamedCode, Naming, code_named_in

_RE_EXPORT_HOPS = 2  # Chosen: a package's index, then a subpackage's.
_LINES_AROUND = 15
# In tokens. Chosen so that one long file does not crowd out the others.
_A_FAIR_PART = 600
_A_GLIMPSE = 150
# The cuts at each CutOrder go on with 0 or less, so these come after them.
_OTHER_OUTLINES = (CutOrder.PROGRESS, 1)
_EXCERPTS = (CutOrder.PROGRESS, 4)
_NO_ROOM = "no room for code"
_IF_ABSENT = {
    FileRole.REMOVED: "to be removed; not found in the project",
    FileRole.EXAMPLE: "named for reference; not found in the project",
}
_NAMED_BODIES: dict[Naming, Rank] = {
    Naming.WORD: (CutOrder.IMPORTS, 1),
    Naming.CLASS: (CutOrder.PROGRESS, 2),
    Naming.FUNCTION: (CutOrder.PROGRESS, 3),
}


def code_of(
    project: ProjectFiles,
    task: Task,
    criteria: Component,
    wanted: Wanted,
    changes: Sequence[FileChange] | None,
) -> Component:
    """`changes` are for a verifier, who needs no imports."""
    built = ComponentBuilder("code")
    mentions = code_named_in("\n".join([task.text, *(item.text for item in criteria.items)]))
    for change in sorted(changes or (), key=lambda change: change.path not in wanted.found):
        name = files.shown(change.path, project.root)
        title = f"{name} ({change.why})"
        if not change.diff:
            built.droppable(name, f"### {title}\n\n", rank=_EXCERPTS, reason=_NO_ROOM, origin=name)
            continue
        frame = partial(_framed, title, "diff")
        is_named = change.path in wanted.found
        stage = CutOrder.SPEC_EXPLANATIONS if is_named else CutOrder.CODE_BODIES
        _add_extract(built, name, change.diff, frame, (stage, 2), (*_EXCERPTS, is_named))
    changed = {change.path for change in changes or ()}
    unchanged = [one for one in wanted.found.values() if one.path not in changed]
    own = [one.path for one in unchanged if one.need is Need.OWN]
    with_named_code = {path for path in own if _has_named_code(project, path, mentions)}
    for one in unchanged:
        gives_way = bool(changed or with_named_code) and one.path not in with_named_code
        _add_file(built, project, task, one, mentions, gives_way=gives_way)
    for note in dict.fromkeys(wanted.notes):
        built.droppable(note, f"({note})\n\n", rank=(CutOrder.SPEC,), reason=_NO_ROOM)
    if changes is None:
        importers = [one.path for one in unchanged if one.need in (Need.OWN, Need.WHOLE)]
        whole = {one.path for one in unchanged if one.need is not Need.DEFINITIONS}
        _add_imported_signatures(built, project, importers, whole)
    built.none_if_empty()
    return built.component()


def _has_named_code(project: ProjectFiles, path: Path, mentions: NamedCode) -> bool:
    code = project.code(path)
    return code is not None and any(one >= Naming.CLASS for one in code.mentioned(mentions))


def _add_file(
    built: ComponentBuilder,
    project: ProjectFiles,
    task: Task,
    file: WantedFile,
    mentions: NamedCode,
    *,
    gives_way: bool,
) -> None:
    """If it `gives_way`, even its outline goes before the code that the task names elsewhere."""
    name = file.name
    title = f"{name} ({file.why})"
    text, refusal = _read(project, file.path)
    if refusal and file.need is Need.OWN:
        refusal = _IF_ABSENT.get(role_of(name, task), ABSENT) if refusal == ABSENT else refusal
        built.fixed(name, f"### {title}\n({refusal})\n\n")
        return
    if refusal:
        line = f"### {title}\n({refusal})\n\n"
        built.droppable(name, line, rank=(CutOrder.IMPORTS,), reason=_NO_ROOM, origin=name)
        return
    code = project.code(file.path)
    language = code.language.name if code else file.path.suffix.lstrip(".")
    plain = partial(_framed, title, language)
    excerpts = _excerpts(text, file, code)
    if file.need is Need.OUTLINE:
        outline = code.outline() if code else text
        early, late = (CutOrder.BACKGROUND, -1), (CutOrder.CODE_BODIES, 2)
        _add_extract(built, name, outline, plain, early, late)
        return
    if file.need is Need.DEFINITIONS:
        definitions = "\n…\n".join(excerpts.values())
        _add_extract(built, name, definitions, plain, (CutOrder.CODE_BODIES, 2), (CutOrder.MEMORY,))
        return

    def frame(kept: str) -> str:
        """What the task points to follows a rendition that has lost it."""
        lost = {place: lines for place, lines in excerpts.items() if lines not in kept}
        return plain(kept) + "".join(
            f"{place}:\n{fenced(lines, language)}\n\n" for place, lines in lost.items()
        )

    def ladder(level: Level, count: Count) -> Ladder:
        rank = (CutOrder.CODE_BODIES,)
        usual = file_ladder(text, name, code, frame, rank, level, count, mentions)
        steps = list(usual.steps)
        if code:
            steps += named_steps(code, frame, mentions, _NAMED_BODIES, level, count)
        if excerpts:
            bare = file_ladder(text, name, code, plain, rank, level, count).steps[-1]
            steps.append(replace(bare, rank=_EXCERPTS))
        if file.need is not Need.OWN:
            steps.append(Step(max(steps[-1].rank, (CutOrder.MEMORY, -len(text))), _NO_ROOM))
        elif gives_way:
            stub = f"### {title}\n(left out for the budget)\n\n"
            steps.append(Step((*_OTHER_OUTLINES, -len(text)), "name only", lambda room: stub))
        return Ladder(usual.top, tuple(steps))

    is_own = file.need is Need.OWN
    built.add(name, frame(text), ladder=ladder, origin=name, note=file.why, protected=is_own)


def _read(project: ProjectFiles, path: Path) -> tuple[str, str]:
    """Its text, or else why it is not read."""
    try:
        refusal = project.refusal(path)
        return "" if refusal else files.read_text(path), refusal
    except InputError as error:
        return (
            "",
            "binary file, not read" if "binary" in error.cause else f"not read: {error.cause}",
        )


def _excerpts(text: str, file: WantedFile, code: Code | None) -> dict[str, str]:
    """The lines that the task points to, by their place."""
    lines = text.split("\n")
    spans = [(max(1, n - _LINES_AROUND), min(len(lines), n + _LINES_AROUND)) for n in file.lines]
    if code is None or file.need is Need.DEFINITIONS:  # Otherwise the outline keeps their bodies.
        spans += [(start, _end_of_block(lines, start)) for start in file.definitions]
    excerpts = {}
    covered = 0
    for start, end in sorted(spans):
        start = max(start, covered + 1)
        if start <= end:
            excerpts[f"Lines {start}-{end}"] = "\n".join(lines[start - 1 : end]).rstrip()
            covered = end
    return excerpts


def _end_of_block(lines: Sequence[str], start: int) -> int:
    """In any language, a definition ends where the next line that is no deeper begins."""
    depth = len(lines[start - 1]) - len(lines[start - 1].lstrip())
    for number, line in enumerate(lines[start:], start=start):
        if line[: depth + 1].strip() and not re.match(r"\s*(?:[\]){}]|end\b|where\b)", line):
            return number
    return len(lines)


def _add_extract(
    built: ComponentBuilder,
    name: str,
    text: str,
    frame: Callable[[str], str],
    early: Rank,
    late: Rank,
) -> None:
    """Cut `early` to a fair part, and `late` to a glimpse and then to nothing."""
    lines = text.split("\n")
    position = -len(built.items)

    def start(number: int) -> str:
        rest = [f"… ({len(lines) - number:,} more lines)"] if number < len(lines) else []
        return frame("\n".join([*lines[:number], *rest]))

    def ladder(level: Level, count: Count) -> Ladder:
        def down_to(least: int, room: int) -> str:
            return start(largest(len(lines), lambda n: count(start(n)) <= max(room, least)))

        steps = (
            Step((*early, -len(text)), "only its start", partial(down_to, _A_FAIR_PART)),
            Step((*late, 0, position), "only its start", partial(down_to, _A_GLIMPSE)),
            Step((*late, 1, position), _NO_ROOM),
        )
        return Ladder(frame(text), steps)

    built.add(name, frame(text), ladder=ladder, origin=name)


def _imported_by(
    project: ProjectFiles, path: Path, wanted: frozenset[str] | None = None, hops: int = 0
) -> Iterator[Import]:
    """What a file imports, following names through the modules that only pass them on."""
    code = project.code(path)
    for found in imports_of(code.text, code.language.name, path, project.root) if code else ():
        target = Path(os.path.normpath(found.path))
        names = _names_in_both(wanted, found.names)
        if project.is_ignored(target, False):
            continue
        if names == frozenset() or not (inner := project.code(target)):
            continue
        yield Import(target, names)
        passed_on = frozenset(name for name in names or () if not inner.defines(name))
        if passed_on and hops < _RE_EXPORT_HOPS:
            yield from _imported_by(project, target, passed_on, hops + 1)


def _names_in_both(
    one: frozenset[str] | None, other: frozenset[str] | None
) -> frozenset[str] | None:
    """None stands for every name."""
    if one is None:
        return other
    return one if other is None else one & other


def _add_imported_signatures(
    built: ComponentBuilder, project: ProjectFiles, own: list[Path], shown: set[Path]
) -> None:
    wanted: dict[Path, set[str] | None] = {}  # None stands for every name.
    for path in own:
        for found in _imported_by(project, path):
            earlier = wanted.get(found.path, set())
            if earlier is None or found.names is None:
                wanted[found.path] = None
            else:
                wanted[found.path] = earlier | found.names
    for position, (path, names) in enumerate(wanted.items()):
        code = project.code(path)
        if path in shown or not code:
            continue
        if signatures := code.signatures_of(names):
            name = files.shown(path, project.root)
            text = _framed(f"{name} (imported; signatures only)", code.language.name, signatures)
            built.droppable(
                f"{name} (imported)",
                text,
                rank=(CutOrder.IMPORTS, -position),
                reason="imported signatures",
                origin=name,
            )


def _framed(title: str, language: str, text: str) -> str:
    return f"### {title}\n{fenced(text, language)}\n\n"
