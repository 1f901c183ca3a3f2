"""Entries of a skill index as items."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ctxdu.items.ids import Ids
from ctxdu.model import Count, Item, Ladder, Level, Stage, Step, SummaryVerbosity
from ctxdu.model.text import normal_key
from ctxdu.shorten.data import as_text
from ctxdu.shorten.text import first_sentence, shorten_text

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
