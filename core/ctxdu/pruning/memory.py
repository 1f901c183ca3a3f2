"""Working memory as items. What is worth least is cut first, and among equals the oldest."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from ctxdu.io.parsing import json_in
from ctxdu.model.amounts import counted
from ctxdu.model.context import (
    Count,
    Item,
    Ladder,
    Level,
    Rank,
    Stage,
    Step,
    SummaryVerbosity,
    ToolAction,
    Waste,
)
from ctxdu.pruning.data import as_text, standout_entries
from ctxdu.pruning.excerpts import excerpt_of
from ctxdu.pruning.ids import Ids
from ctxdu.pruning.importance import Importance
from ctxdu.pruning.output import without_routine
from ctxdu.pruning.results import FAILED, SUCCESS, Result
from ctxdu.pruning.superseded import Record, RecordKind, superseded
from ctxdu.pruning.worth import Worth
from ctxdu.text import signs
from ctxdu.text.markdown import lead_ins
from ctxdu.text.names import names_in
from ctxdu.text.sentences import ends_in_colon
from ctxdu.text.tool_labels import command_in, path_in

# The tokens that a result keeps at each step down.
_KEY_FACTS = 200  # About a paragraph.
_FINDING = 100  # An error with its cause, or a decision with its reason.
_GIST = 40  # A sentence or two.
_STUB = 30  # Its name, its outcome, and a file or two that it named.
_OUTCOME = 0  # Its name, and whether it succeeded.
_FAILED = "failed"

_Sizes = tuple[tuple[Rank, int], ...]
# The agent acts on the newest result next, so it keeps more.
_NEWEST: _Sizes = (
    ((Stage.SUMMARY, 1), 2 * _KEY_FACTS),
    ((Stage.DROP, 0.5), _FINDING),
    ((Stage.VITAL_STUB, -1), _GIST),
    ((Stage.VITAL_STUB, 1), _OUTCOME),
)

_NUMBERS = re.compile(r"\d[\d,.]*")
_FROM_THE_USER = re.compile(
    r"\b(?:user|human|operator)\b(?: (?:message|input|reply|request|0)|\W*$)"
)
_WRITES = re.compile(r"write|overwrite|create", re.I)
_READS = re.compile(r"read|view|cat\b|open", re.I)
_SHORT_NOTE = 400  # Characters, about a paragraph.
_ALIKE = 3  # So many results of one shape are routine.
_SHAPE_LENGTH = 200  # Characters, enough to tell two kinds of result apart.
_WIDESPREAD = 0.5  # A name that more of the results hold points to none of them.


class Rating(NamedTuple):
    worth: Worth
    reason: str


_ORDINARY = Rating(Worth.ORDINARY, "newer results need the room")


@dataclass(frozen=True, kw_only=True)
class _StepTool:
    """What a step did, as far as its name and its fields tell."""

    name: str
    text: str
    action: ToolAction
    command: str
    paths: Sequence[str]
    arguments: Any = None
    span: str = ""
    replaces_todo_list: bool = False


def _sizes_and_drop(worth: Worth) -> tuple[_Sizes, Rank]:
    if worth is Worth.SUPERSEDED:
        return (((Stage.DETAIL, -3), _STUB),), (Stage.STUB, -2)
    if worth is Worth.ROUTINE:
        return (((Stage.DETAIL, -1), _GIST), ((Stage.SUMMARY, -1), _STUB)), (Stage.STUB, -1)
    if worth is Worth.ORDINARY:
        sizes = (
            ((Stage.DETAIL, 0), _KEY_FACTS),
            ((Stage.SUMMARY, 0), _GIST),
            ((Stage.STUB, 0), _STUB),
        )
        return sizes, (Stage.DROP, 0)
    key_facts = ((Stage.DETAIL, worth), _KEY_FACTS)
    finding = ((Stage.STUB, worth), _FINDING)
    if worth < Worth.ERROR:
        return (key_facts, finding, ((Stage.DROP, 1, worth), _GIST)), (Stage.DROP, 2, worth)
    gist = ((Stage.VITAL_STUB, 0, worth), _GIST)
    return (key_facts, finding, gist), (Stage.VITAL_STUB, 0, worth, 1)


def result_items(results: Sequence[Result]) -> list[Item]:
    """Results, oldest first."""
    ids = Ids("working_memory")
    ratings = ratings_of(results)
    needs = _lead_ins_among(results)
    for index, needed in enumerate(needs):
        for lead_in in needed:
            is_rule = ratings[lead_in].worth is Worth.RULE
            if is_rule and ends_in_colon(results[lead_in].text):
                ratings[index] = ratings[lead_in]
    drops = [(*_sizes_and_drop(one.worth)[1], at) for at, one in enumerate(ratings)]
    newest = len(results) - 1
    if results:
        drops[newest] = (Stage.VITAL_DROP, 1)
    for index in reversed(range(len(results))):
        for lead_in in needs[index]:
            drops[lead_in] = max(drops[lead_in], (*drops[index], 1))
    lead_ins = {lead_in for needed in needs for lead_in in needed}
    return [
        Item(
            id=ids.next(result.name),
            label=result.name,
            text=result.text,
            ladder=partial(_ladder, result, ratings[at], drops[at], at == newest, at in lead_ins),
            origin=result.origin,
            note=_FAILED if result.failed else "",
        )
        for at, result in enumerate(results)
    ]


def earlier_results(dropped: Sequence[Item]) -> str:
    failures = sum(item.note == _FAILED for item in dropped)
    failed = f", {failures:,} failed" if failures else ""
    return f"({counted(len(dropped), 'result')} omitted{failed})"


def _ladder(
    result: Result,
    rating: Rating,
    drop: Rank,
    is_newest: bool,
    is_lead_in: bool,
    level: Level,
    count: Count,
) -> Ladder:
    top = result.at(level, count)
    sizes = _NEWEST if is_newest else _sizes_and_drop(rating.worth)[0]
    reason = "no room for all of the newest result" if is_newest else rating.reason
    if is_lead_in and "\n" not in result.text:
        return Ladder(top, (Step(drop, "all that it introduces was cut"),))
    steps = []
    if isinstance(result.body, str) and level is not SummaryVerbosity.MINIMAL:
        routine = "routine lines were replaced by a count"
        steps.append(
            Step((Stage.DETAIL, -2), routine, partial(_less_routine, result, level, count))
        )
    is_telling = is_newest or rating.worth > Worth.ORDINARY
    for rank, least in sizes:
        as_stub = least == _STUB and not is_telling
        steps.append(Step(rank, reason, _shrinking(result, least, as_stub, level, count)))
    return Ladder(top, (*steps, Step(drop, reason)))


def _less_routine(result: Result, level: Level, count: Count, room: int) -> str:
    body = without_routine(result.body)
    return (result if body == result.body else replace(result, body=body)).at(level, count)


def _shrinking(
    result: Result, least: int, as_stub: bool, level: Level, count: Count
) -> Callable[[int], str]:
    def shorten(room: int) -> str:
        room = max(room, least, min(_STUB, count(result.outcome)))
        if as_stub and room <= _GIST and count(result.text) > room:
            return result.as_stub(room, count)
        return result.with_lost_names(room, level, count)

    return shorten


def ratings_of(results: Sequence[Result]) -> list[Rating]:
    texts = [as_text(result.body) for result in results]
    ratings = list(map(_on_its_own, results, texts))
    _find_routine(texts, ratings)
    _find_references(results, texts, ratings)
    _find_superseded(results, ratings)
    return ratings


def _lead_ins_among(results: Sequence[Result]) -> list[list[int]]:
    """For each entry of a log, the entries that it needs: "Avoid these:" for its list."""
    is_from_log = (not result.head or result.head.startswith("#") for result in results)
    openings = (result.text.partition("\n")[0] for result in results)
    return lead_ins(
        [line if wanted else "" for line, wanted in zip(openings, is_from_log, strict=True)]
    )


def _on_its_own(result: Result, text: str) -> Rating:
    data = json_in(text) if isinstance(result.body, str) else result.body
    if isinstance(data, dict | list):
        notable = "\n".join(standout_entries(data, Importance.FINDING))
        has_error = bool(standout_entries(data))
        is_routine = False
    else:
        excerpt = excerpt_of(text)
        notable = excerpt.only(Importance.FINDING)
        has_error = max(excerpt.ratings) >= Importance.ERROR
        is_routine = sum(worth <= Importance.ROUTINE for worth in excerpt.ratings) * 2 > len(
            excerpt.lines
        )
    name = re.sub(r"[-_]", " ", _NUMBERS.sub("0", result.name.lower())) if result.head else ""
    said = f"{name}\n{notable}"
    is_a_note = len(text) <= _SHORT_NOTE and not (has_error or result.fell_short)
    is_an_order = is_a_note and signs.states_an_obligation(text)
    if is_an_order or _FROM_THE_USER.search(name) or signs.sets_a_rule(said):
        return Rating(Worth.RULE, "no room for all of this decision or instruction")
    if signs.gives_a_cause(said):
        worth = Worth.CONCLUSION if signs.names_the_root_cause(said) else Worth.EXPLANATION
        return Rating(worth, "no room for all of this finding")
    if notable and not has_error:
        return Rating(Worth.ERROR, "no room for all of this finding")
    if result.fell_short or has_error:
        return Rating(Worth.ERROR, "no room for all of this error")
    return Rating(Worth.ROUTINE, "it is routine output") if is_routine else _ORDINARY


def _shape(text: str) -> str:
    return _NUMBERS.sub("0", text[:_SHAPE_LENGTH] + text[-_SHAPE_LENGTH:])


def _find_routine(texts: Sequence[str], ratings: list[Rating]) -> None:
    """Of results that differ only in their numbers, the first and the last say it all."""
    shapes = list(map(_shape, texts))
    totals = Counter(shapes)
    seen: Counter[str] = Counter()
    for index, shape in enumerate(shapes):
        seen[shape] += 1
        is_ordinary = ratings[index] is _ORDINARY
        is_between = 1 < seen[shape] < totals[shape] and ratings[index].worth < Worth.CONCLUSION
        if totals[shape] >= _ALIKE and (is_ordinary or is_between):
            ratings[index] = Rating(Worth.ROUTINE, "other results say much the same")


def _find_references(
    results: Sequence[Result], texts: Sequence[str], ratings: list[Rating]
) -> None:
    """A later step refers to the result that first gave a name, or to a step by its own name."""
    first: dict[str, int] = {}
    holders: Counter[str] = Counter()
    for index, text in enumerate(texts):
        for name in names_in(text):
            first.setdefault(name, index)
            holders[name] += 1
        first.setdefault(results[index].name, index)
        holders[results[index].name] += 1
    most = max(2, len(results) * _WIDESPREAD)
    for name, index in first.items():
        if (
            1 < holders[name] <= most
            and ratings[index] is _ORDINARY
            and _is_said(name, texts[index + 1 :])
        ):
            ratings[index] = Rating(
                Worth.NOTABLE, "no room for all of it, though later steps refer to it"
            )


def _is_said(name: str, texts: Sequence[str]) -> bool:
    return any(name in text for text in texts)


def _find_superseded(results: Sequence[Result], ratings: list[Rating]) -> None:
    successes = Counter(result.name for result in results if result.ending == SUCCESS)
    records = []
    for index, result in enumerate(results):
        tool = _tool_of(result, successes[result.name])
        call = Record("call", result.text, tool, str(index), result.fell_short)
        # An entry of a log has no head, and is no step.
        kinds: tuple[RecordKind, ...] = ("call", "result") if result.head else ("other", "other")
        records += [call._replace(kind=kind) for kind in kinds]
    wastes = superseded(records)
    for index, rating in enumerate(ratings):
        waste = wastes.get(2 * index + 1)
        # Why something went wrong stays true after it is put right.
        if waste and (waste is Waste.SAME_OUTPUT or rating.worth < Worth.EXPLANATION):
            ratings[index] = Rating(Worth.SUPERSEDED, waste.value)


def _tool_of(result: Result, successes: int) -> _StepTool:
    command, path = _subject(result)
    action: ToolAction = "run" if command else "other"
    if path and not command and _WRITES.search(result.name):
        action = "write"
    elif path and not command and _READS.search(result.name):
        action = "read"
    # A tool for many jobs, such as a shell, succeeds later whether or not a failure was mended.
    is_comparable = successes == 1 and result.ending in (SUCCESS, FAILED)
    return _StepTool(
        name=result.name,
        text="" if is_comparable else result.text,
        action=action,
        command=command,
        paths=[path] if path else [],
    )


def _subject(result: Result) -> tuple[str, str]:
    """The command that a step ran and the file that it was about, where it says."""
    places = [result.metadata, result.body]
    if isinstance(result.metadata, dict):
        places += result.metadata.values()
    command = next(filter(None, map(command_in, places)), "")
    if isinstance(result.body, str) and result.body.startswith("$ "):
        command = result.body[2:].partition("\n")[0]
    return command, next(filter(None, map(path_in, places)), "")
