"""Reads SKILL.md files."""

from collections.abc import Iterator
from pathlib import Path

from ctxdu.io import files, globs
from ctxdu.io.yaml_data import FrontMatter, split_front_matter
from ctxdu.items.skills import Skill
from ctxdu.model.errors import InputError


def is_skill_file(path: Path) -> bool:
    return path.name.lower() == "skill.md"


def skill_name(path: Path, front: FrontMatter) -> str:
    return front.text("name") or (path.absolute().parent.name if is_skill_file(path) else path.stem)


def skill_description(front: FrontMatter) -> str:
    """The description, or else the first paragraph, as clients do."""
    paragraphs = (
        " ".join(line.strip() for line in paragraph.split("\n") if not line.startswith("#")).strip()
        for paragraph in front.body.split("\n\n")
    )
    prose = (text for text in paragraphs if text and not text.startswith("---"))
    return front.text("description") or next(prose, "")


def read_skills(path: Path, base: Path, warnings: list[str]) -> Iterator[Skill]:
    """The skill at `path`, or every skill below it. One bad file does not hide the others."""
    if not files.is_folder(path):
        yield _read_skill(path, files.read_text(path), base, warnings)
        return
    problems: list[InputError] = []
    found = globs.files_below(path, base, problems)
    warnings += (f"{files.shown(path, base)} {note}" for note in found.notes)
    for file in filter(is_skill_file, found.paths):
        try:
            text = files.read_text(file)
        except InputError as problem:
            problems.append(problem)
            text = ""
        yield _read_skill(file, text, base, warnings)
    warnings += map(str, problems)


def _read_skill(path: Path, text: str, base: Path, warnings: list[str]) -> Skill:
    origin = files.shown(path, base)
    front = split_front_matter(text, origin)
    if front.problem:
        warnings.append(f"{front.problem}; the skill is listed with what could be read")
    details = (("When to use", front.text("when_to_use")), ("Path", origin))
    known = tuple(detail for detail in details if detail[1])
    return Skill(
        name=skill_name(path, front),
        description=skill_description(front),
        details=known,
        origin=origin,
    )
