"""Which passages bear on a task, how much, and why.

The weights are chosen, by reading the bundles of real Kiro, spec-kit and ticket folders.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

from ctxdu.sources.task.background import terms
from ctxdu.sources.task.background.basics import basics_in
from ctxdu.sources.task.background.headings import headed_by_words_of, parallel_to
from ctxdu.sources.task.background.likeness import (
    MOST_USES_OF_A_RARE_NAME,
    Choice,
    alike_to,
    headings_of,
    query_for,
)
from ctxdu.sources.task.background.passages import Passage
from ctxdu.sources.task.background.shelf import Shelf
from ctxdu.sources.task.model import Task

# Worth is a share of the best passage's score.
_LEAST_WORTH_TO_FOLLOW = 0.5
_WORTH_AFTER_A_HOP = 0.7
_WORTH_OF_BASICS = 0.6
_WORTH_OF_LINKED = 0.65
_WORTH_OF_A_HEADING = 0.6
_LEAST_SPARE_WORTH = 0.08
_WORTH_OF_A_PHRASE = 0.5
_WORTH_FOR_CRITERIA = 0.4
_MOST_FOR_CRITERIA = 4
_MOST_STATEMENTS = 6
_MOST_DEFINITIONS = 3  # A name that more passages define is too common to follow.

# In characters: about two thirds of an implementer's budget, less the rest of a bundle.
_ROOM_FOR_LOOSE_MATCHES = 18_000

_PAPERWORK = re.compile(
    r"constitution (?:re-)?check|complexity tracking|documentation \(this feature|commit message"
    r"|^(?:next steps|revision history|change ?log|approvals?|sign-?off"
    r"|spec depth(?: required)?|request type|complexity)$",
    re.I | re.M,
)
_POINTER = re.compile(r"\b(?:Property|Decision|ADR)[ -]\d+\b")


def choose(task: Task, shelf: Shelf, *, cited: Collection[str], surroundings: str) -> list[Choice]:
    """The most relevant first. `surroundings` is text that tells of the task but is not its own."""
    passages = [
        one
        for one in shelf.passages
        if one.path in shelf.linked or not _PAPERWORK.search(headings_of(one))
    ]
    query = query_for(task, cited, surroundings)
    alike = list(alike_to(query, passages))
    found = [
        *alike,
        *_one_hop_from(alike, passages),
        *_about_its_phrases(task, passages),
        *_like_its_criteria(surroundings, passages if cited else []),
    ]
    for passage in headed_by_words_of(f"{task.title}\n{task.description}", passages):
        why = "its heading repeats the task's words"
        found.append(Choice(passage=passage, worth=_WORTH_OF_A_HEADING, why=why))
    found += _rest_of_their_sets(found, passages)
    for passage, what in basics_in(task, passages).items():
        found.append(Choice(passage=passage, worth=_WORTH_OF_BASICS, why=f"gives {what}"))
    for passage in passages:
        if passage.path in shelf.linked:
            why = "in a document that the task names"
            found.append(Choice(passage=passage, worth=_WORTH_OF_LINKED, why=why))
    best: dict[Passage, Choice] = {}
    for choice in sorted(found, key=lambda choice: -choice.worth):
        best.setdefault(choice.passage, choice)
    excerpts = _closest_statements(query, passages)
    chosen = [*best.values(), *(one for one in excerpts if one.passage not in best)]
    if not task.sections:  # Otherwise its author has said which parts of the design matter.
        chosen += _loose_matches(query, passages, chosen)
    return sorted(chosen, key=lambda choice: -choice.worth)


def _rest_of_their_sets(chosen: Sequence[Choice], passages: Sequence[Passage]) -> list[Choice]:
    return [
        Choice(
            passage=other,
            worth=choice.worth * _WORTH_AFTER_A_HOP,
            why=f"goes with {choice.passage.place}",
        )
        for choice in chosen
        for other in parallel_to(choice.passage, passages)
    ]


def _loose_matches(
    query: dict[str, float], passages: Sequence[Passage], chosen: Sequence[Choice]
) -> list[Choice]:
    """While there is much room, a missing passage costs more than a spare one."""
    room = _ROOM_FOR_LOOSE_MATCHES - sum(len(one.excerpt or one.passage.body) for one in chosen)
    taken = {one.passage for one in chosen}
    loose = alike_to(query, passages, least_worth=_LEAST_SPARE_WORTH)
    added = []
    for choice in sorted(loose, key=lambda choice: -choice.worth):
        if choice.passage not in taken and len(choice.passage.body) <= room:
            room -= len(choice.passage.body)
            added.append(choice)
    return added


def _about_its_phrases(task: Task, passages: Sequence[Passage]) -> Iterator[Choice]:
    """A heading that repeats a phrase of the task's title is about it, however common the words."""
    phrases = terms.phrases_in(task.title)
    about = [one for one in passages if phrases & terms.phrases_in(one.title)]
    if len(about) <= MOST_USES_OF_A_RARE_NAME:
        for passage in about:
            why = "its heading repeats the task's words"
            yield Choice(passage=passage, worth=_WORTH_OF_A_PHRASE, why=why)


def _like_its_criteria(surroundings: str, passages: Sequence[Passage]) -> Iterator[Choice]:
    """A task of a few words still has to meet criteria, which the design speaks of."""
    query = dict.fromkeys(terms.words_in(surroundings), 1.0)
    closest = sorted(alike_to(query, passages), key=lambda choice: -choice.worth)
    for choice in closest[:_MOST_FOR_CRITERIA]:
        if choice.worth >= _LEAST_WORTH_TO_FOLLOW:
            worth = choice.worth * _WORTH_FOR_CRITERIA
            yield replace(choice, worth=worth, why=f"{choice.why} with the task's criteria")


def _closest_statements(query: dict[str, float], passages: Sequence[Passage]) -> Iterator[Choice]:
    """From a list such as FR-001 to FR-030, which is about everything, the few about the task."""
    homes = {
        replace(passage, title="", above=(), body=statement.text.rstrip()): passage
        for passage in passages
        for statement in (passage.part.criteria if passage.part else ())
        if statement.is_statement and statement.text.rstrip() in passage.body
    }
    ranked = sorted(alike_to(query, list(homes), least_weight=0), key=lambda choice: -choice.worth)
    close = {
        one.passage for one in ranked[:_MOST_STATEMENTS] if one.worth >= _LEAST_WORTH_TO_FOLLOW
    }
    for passage in passages:
        if texts := [one.body for one, home in homes.items() if home is passage and one in close]:
            why = "only the entries most like the task"
            yield Choice(
                passage=passage, worth=_WORTH_FOR_CRITERIA, why=why, excerpt="\n".join(texts)
            )


def _one_hop_from(chosen: Sequence[Choice], passages: Sequence[Passage]) -> Iterator[Choice]:
    """What the close passages use or point to, and the rest of their own sections."""
    homes: dict[str, list[Passage]] = {}
    for passage in passages:
        names = terms.defined_in(passage.title, passage.body)
        for name in names.union(_POINTER.findall(passage.title)):
            homes.setdefault(name, []).append(passage)
    for choice in chosen:
        if choice.worth < _LEAST_WORTH_TO_FOLLOW:
            continue
        source = choice.passage
        worth = choice.worth * _WORTH_AFTER_A_HOP
        for name in dict.fromkeys([*terms.used_in(source.body), *_POINTER.findall(source.body)]):
            defining = homes.get(name, [])
            if len(defining) <= _MOST_DEFINITIONS and source not in defining:
                why = f"defines {name}, used at {source.place}"
                yield from (Choice(passage=home, worth=worth, why=why) for home in defining)
        for other in passages:
            if _belong_together(source, other):
                yield Choice(passage=other, worth=worth, why=f"goes with {source.place}")


def _belong_together(one: Passage, other: Passage) -> bool:
    """They are of one section, or of a section and its subsection. A whole document is none."""
    if one.part is None or other.part is None:
        return False
    outer, inner = sorted((one.part, other.part), key=lambda part: part.section.level)
    return outer.section.level > 1 and outer in (inner, inner.parent)
