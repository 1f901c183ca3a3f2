"""Skills, read from SKILL.md files or data, as the entries of an index."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from ctxdu.io import files, globs
from ctxdu.io.yaml_data import FrontMatter, split_front_matter
from ctxdu.model.context import Count, Item, Ladder, Level, Stage, Step, SummaryVerbosity
from ctxdu.model.errors import InputError
from ctxdu.model.text import normal_key
from ctxdu.pruning.data import as_text
from ctxdu.pruning.ids import Ids
from ctxdu.pruning.prose import shorten_text
from ctxdu.text.sentences import first_sentence

_LEAST_USEFUL_DESCRIPTION = 4  # Fewer tokens than this say nothing about a skill.


@dataclass(frozen=True)
class Skill:
    name: str
    description: str = ""
    details: tuple[tuple[str, str], ...] = ()
    """Labelled lines for detailed verbosity, such as when to use it and its path."""
    origin: str = ""


def skill_from_data(name: str, value: Any) -> Skill:
    """A skill from its summary, or from a map of facts about it."""
    if not isinstance(value, dict):
        return Skill(name, "" if value is None else as_text(value))
    fields = {key: as_text(fact) for key, fact in value.items() if fact not in (None, "", [], name)}
    key = next((key for key in fields if normal_key(key) in ("description", "summary")), "")
    description = fields.pop(key, "")
    if not description and fields:
        return Skill(name, "; ".join(f"{key}: {fact}" for key, fact in fields.items()))
    return Skill(name=name, description=description, details=tuple(fields.items()))


def skill_items(skills: Sequence[Skill]) -> list[Item]:
    ids = Ids("skill_index")
    return [
        Item(
            id=ids.next(s.name),
            label=s.name,
            text=_full_entry(s),
            ladder=partial(_ladder, s, position),
            origin=s.origin,
        )
        for position, s in enumerate(skills)
    ]


def and_more(dropped: Sequence[Item]) -> str:
    return f"… and {len(dropped)} more"


def _entry(name: str, description: str) -> str:
    return f"- {name}: {description}" if description else f"- {name}"


def _full_entry(skill: Skill) -> str:
    details = (f"\n  {label}: {text}" for label, text in skill.details)
    return _entry(skill.name, skill.description) + "".join(details)


def _ladder(skill: Skill, position: int, level: Level, count: Count) -> Ladder:
    name = _entry(skill.name, "")
    minimal = _entry(skill.name, first_sentence(skill.description))
    standard = _entry(skill.name, skill.description)

    def between(longest: str, shortest: str, room: int) -> str:
        if room < count(shortest) + _LEAST_USEFUL_DESCRIPTION:
            return shortest
        return max(shorten_text(longest, room, count), shortest, key=len)

    full = _full_entry(skill)
    steps = (
        Step(
            (Stage.DETAIL, -position),
            "its details go before any description",
            partial(between, full, standard),
        ),
        Step(
            (Stage.SUMMARY, -len(standard)),
            "only its first sentence is kept",
            partial(between, standard, minimal),
        ),
        Step((Stage.STUB, -len(minimal)), "only its name is kept", partial(between, minimal, name)),
        Step((Stage.DROP, -position), "no room for its name"),
    )
    tops: dict[Level, str] = {
        SummaryVerbosity.MINIMAL: minimal,
        SummaryVerbosity.STANDARD: standard,
    }
    return Ladder(tops.get(level, full), steps)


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
