"""Which passages bear on a task, how much, and why.

The weights are chosen, by reading the bundles of real Kiro, spec-kit and ticket folders.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from ctxdu.sources.task.background import terms
from ctxdu.sources.task.background.basics import basics_in
from ctxdu.sources.task.background.headings import headed_by_words_of, parallel_to
from ctxdu.sources.task.background.passages import Passage
from ctxdu.sources.task.background.shelf import Shelf
from ctxdu.sources.task.model import Task

# What a term of the task weighs, beside a word of its own text.
_NAME_WEIGHT = 2.0
_ID_WEIGHT = 1.0
_SURROUNDINGS_WEIGHT = 0.3  # A word of its criteria, parent, phase or folders.
_TITLE_REPEATS = 3
# Worth is a share of the best passage's score.
_LEAST_WORTH = 0.25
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
_MOST_USES_OF_A_RARE_NAME = 4
_MOST_NAMES_SHOWN = 3

# In characters: about two thirds of an implementer's budget, less the rest of a bundle.
_ROOM_FOR_LOOSE_MATCHES = 18_000

_MARK = "`"  # Sets names and ids apart from the stems of words.
_PAPERWORK = re.compile(
    r"constitution (?:re-)?check|complexity tracking|documentation \(this feature|commit message"
    r"|^(?:next steps|revision history|change ?log|approvals?|sign-?off"
    r"|spec depth(?: required)?|request type|complexity)$",
    re.I | re.M,
)
_POINTER = re.compile(r"\b(?:Property|Decision|ADR)[ -]\d+\b")


@dataclass(frozen=True, kw_only=True)
class Choice:
    passage: Passage
    worth: float
    why: str
    excerpt: str = ""
    """What to print, if not the whole passage."""


def choose(task: Task, shelf: Shelf, *, cited: Collection[str], surroundings: str) -> list[Choice]:
    """The most relevant first. `surroundings` is text that tells of the task but is not its own."""
    passages = [
        one
        for one in shelf.passages
        if one.path in shelf.linked or not _PAPERWORK.search(_headings(one))
    ]
    query = _query(task, cited, surroundings)
    alike = list(_alike(query, passages))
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
    loose = _alike(query, passages, least_worth=_LEAST_SPARE_WORTH)
    added = []
    for choice in sorted(loose, key=lambda choice: -choice.worth):
        if choice.passage not in taken and len(choice.passage.body) <= room:
            room -= len(choice.passage.body)
            added.append(choice)
    return added


def _headings(passage: Passage) -> str:
    return "\n".join([*passage.above, passage.title])


def _query(task: Task, cited: Collection[str], surroundings: str) -> dict[str, float]:
    file_names = [path.rstrip("/").rpartition("/")[2] for path in task.files]
    text = "\n".join([task.title, task.description, *task.criteria, *file_names])
    without_folders = re.sub(r"(?<![\w/.-])(?:[\w.-]+/){2,}", "", text)
    query = dict.fromkeys(terms.words_in(f"{surroundings}\n{text}"), _SURROUNDINGS_WEIGHT)
    query |= dict.fromkeys(terms.words_in(without_folders), 1.0)
    query |= {_MARK + name: 2 * _SURROUNDINGS_WEIGHT for name in terms.names_in(surroundings)}
    query |= {_MARK + id: _ID_WEIGHT for id in (*cited, *task.cites)}
    query |= {_MARK + name: _NAME_WEIGHT for name in terms.names_in(without_folders)}
    return query


def _terms_of(passage: Passage) -> Counter[str]:
    text = "\n".join([*passage.above, *[passage.title] * _TITLE_REPEATS, passage.body])
    marked = [*terms.tokens_in(text), *terms.requirement_ids_in(text)]
    return Counter([*terms.words_in(text), *(_MARK + name for name in marked)])


def _alike(
    query: dict[str, float],
    passages: Sequence[Passage],
    least_weight: float = 1,
    least_worth: float = _LEAST_WORTH,
) -> Iterator[Choice]:
    """A passage must share a term of `least_weight`: by default, one of the task's own."""
    shares = terms.bm25(query, [_terms_of(passage) for passage in passages])
    scores = [sum(shared.values()) for shared in shares]
    best = max(scores, default=0)
    passages_with = Counter(term for shared in shares for term in shared)
    rare_names = {
        term
        for term, number in passages_with.items()
        if _is_own_name(term, query) and number <= _MOST_USES_OF_A_RARE_NAME
    }
    for passage, shared, score in zip(passages, shares, scores, strict=True):
        is_telling = any(query[term] >= least_weight for term in shared)
        if (is_telling and score >= best * least_worth) or not rare_names.isdisjoint(shared):
            yield Choice(passage=passage, worth=score / best, why=_what_is_shared(passage, shared))


def _is_own_name(term: str, query: dict[str, float]) -> bool:
    """An identifier or requirement id of the task itself, and not of its surroundings."""
    return term.startswith(_MARK) and query[term] >= _ID_WEIGHT


def _about_its_phrases(task: Task, passages: Sequence[Passage]) -> Iterator[Choice]:
    """A heading that repeats a phrase of the task's title is about it, however common the words."""
    phrases = terms.phrases_in(task.title)
    about = [one for one in passages if phrases & terms.phrases_in(one.title)]
    if len(about) <= _MOST_USES_OF_A_RARE_NAME:
        for passage in about:
            why = "its heading repeats the task's words"
            yield Choice(passage=passage, worth=_WORTH_OF_A_PHRASE, why=why)


def _like_its_criteria(surroundings: str, passages: Sequence[Passage]) -> Iterator[Choice]:
    """A task of a few words still has to meet criteria, which the design speaks of."""
    query = dict.fromkeys(terms.words_in(surroundings), 1.0)
    closest = sorted(_alike(query, passages), key=lambda choice: -choice.worth)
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
    ranked = sorted(_alike(query, list(homes), least_weight=0), key=lambda choice: -choice.worth)
    close = {
        one.passage for one in ranked[:_MOST_STATEMENTS] if one.worth >= _LEAST_WORTH_TO_FOLLOW
    }
    for passage in passages:
        if texts := [one.body for one, home in homes.items() if home is passage and one in close]:
            why = "only the entries most like the task"
            yield Choice(
                passage=passage, worth=_WORTH_FOR_CRITERIA, why=why, excerpt="\n".join(texts)
            )


def _what_is_shared(passage: Passage, shared: dict[str, float]) -> str:
    """The weightiest terms, as the passage spells them."""
    spellings: dict[str, str] = {}
    for word in re.findall(
        r"[A-Za-zÀ-ӿ]+|[\u30a0-\ud7ff]+", f"{passage.body} {_headings(passage)}"
    ):
        spellings.update(dict.fromkeys(terms.words_in(word), word))
    weightiest = sorted(shared, key=lambda term: -shared[term])
    spelled = (spellings.get(term, term.removeprefix(_MARK)) for term in weightiest)
    named = (f"requirement {word}" if word[0].isdigit() else word for word in spelled)
    distinct = {word.lower(): word for word in named}
    return f"shares {', '.join(list(distinct.values())[:_MOST_NAMES_SHOWN])}"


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
