"""How much each result in working memory is still worth, given all the others."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum
from typing import NamedTuple

from ctxdu.items.outcomes import SUCCESS
from ctxdu.items.results import Result
from ctxdu.items.tool_labels import command_in, path_in
from ctxdu.shorten import signals
from ctxdu.shorten.data import as_text, json_in, standout_entries
from ctxdu.shorten.excerpt import excerpt_of
from ctxdu.shorten.lead_ins import lead_ins
from ctxdu.shorten.line_worth import LineWorth
from ctxdu.shorten.names import names_in
from ctxdu.shorten.oddity import alike_and_odd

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


class Standing(IntEnum):
    """Results are cut in this order."""

    SUPERSEDED = 0
    ROUTINE = 1
    ORDINARY = 2
    REFERRED_TO = 3
    UNRESOLVED = 4
    EXPLAINS = 5
    BINDING = 6


class Appraisal(NamedTuple):
    standing: Standing
    reason: str


_ORDINARY = Appraisal(Standing.ORDINARY, "newer results need the room")


def appraisals_of(results: Sequence[Result]) -> list[Appraisal]:
    texts = [as_text(result.body) for result in results]
    appraisals = list(map(_on_its_own, results, texts))
    _find_routine(texts, appraisals)
    _find_references(results, texts, appraisals)
    _find_superseded(results, appraisals)
    return appraisals


def lead_ins_among(results: Sequence[Result]) -> list[list[int]]:
    """For each entry of a log, the entries that it needs: "Avoid these:" for its list."""
    is_from_log = (not result.head or result.head.startswith("#") for result in results)
    openings = (result.text.partition("\n")[0] for result in results)
    return lead_ins(
        [line if wanted else "" for line, wanted in zip(openings, is_from_log, strict=True)]
    )


def _on_its_own(result: Result, text: str) -> Appraisal:
    data = json_in(text) if isinstance(result.body, str) else result.body
    if isinstance(data, dict | list):
        notable = "\n".join(standout_entries(data, LineWorth.FINDING))
        has_error = bool(standout_entries(data))
        is_routine = False
    else:
        excerpt = excerpt_of(text)
        notable = excerpt.only(LineWorth.FINDING)
        has_error = max(excerpt.worths) >= LineWorth.ERROR
        is_routine = sum(worth <= LineWorth.ROUTINE for worth in excerpt.worths) * 2 > len(
            excerpt.lines
        )
    name = re.sub(r"[-_]", " ", _NUMBERS.sub("0", result.name.lower())) if result.head else ""
    said = f"{name}\n{notable}"
    is_a_note = len(text) <= _SHORT_NOTE and not (has_error or result.fell_short)
    is_an_order = is_a_note and signals.states_an_obligation(text)
    if is_an_order or _FROM_THE_USER.search(name) or signals.sets_a_rule(said):
        return Appraisal(Standing.BINDING, "no room for all of this decision or instruction")
    if signals.gives_a_cause(said):
        standing = Standing.BINDING if signals.names_the_root_cause(said) else Standing.EXPLAINS
        return Appraisal(standing, "no room for all of this finding")
    if notable and not has_error:
        return Appraisal(Standing.UNRESOLVED, "no room for all of this finding")
    if result.fell_short or has_error:
        return Appraisal(Standing.UNRESOLVED, "no room for all of this error")
    return Appraisal(Standing.ROUTINE, "it is routine output") if is_routine else _ORDINARY


def _shape(text: str) -> str:
    return _NUMBERS.sub("0", text[:_SHAPE_LENGTH] + text[-_SHAPE_LENGTH:])


def _find_routine(texts: Sequence[str], appraisals: list[Appraisal]) -> None:
    """Of results that differ only in their numbers, the first and the last say it all."""
    shapes = list(map(_shape, texts))
    totals = Counter(shapes)
    alike, odd = alike_and_odd([text[:_SHAPE_LENGTH] for text in texts])
    seen: Counter[str] = Counter()
    for index, shape in enumerate(shapes):
        seen[shape] += 1
        is_ordinary = appraisals[index] is _ORDINARY
        is_between = (
            1 < seen[shape] < totals[shape] and appraisals[index].standing < Standing.BINDING
        )
        if is_ordinary and index in odd and alike:
            appraisals[index] = Appraisal(
                Standing.REFERRED_TO, "no room for all of this unusual result"
            )
        elif totals[shape] >= _ALIKE and (is_ordinary or is_between):
            appraisals[index] = Appraisal(Standing.ROUTINE, "other results say much the same")


def _find_references(
    results: Sequence[Result], texts: Sequence[str], appraisals: list[Appraisal]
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
            and appraisals[index] is _ORDINARY
            and _is_said(name, texts[index + 1 :])
        ):
            appraisals[index] = Appraisal(
                Standing.REFERRED_TO, "no room for all of it, though later steps refer to it"
            )


def _is_said(name: str, texts: Sequence[str]) -> bool:
    return any(name in text for text in texts)


def _find_superseded(results: Sequence[Result], appraisals: list[Appraisal]) -> None:
    later_texts: set[str] = set()
    done_later: set[tuple[str, str]] = set()
    succeeded_later: set[tuple[str, str]] = set()
    written_later: set[str] = set()
    for index in reversed(range(len(results))):
        result = results[index]
        command, path = _subject(result)
        attempt = (result.name, command or path)
        is_read = bool(path) and _READS.search(result.name) is not None
        reason = ""
        if result.head and result.text in later_texts:
            reason = "the same result came again later"
        elif appraisals[index].standing >= Standing.EXPLAINS:
            pass  # Why something went wrong stays true after it is put right.
        elif attempt in done_later and command:
            reason = "the same command was run again later"
        elif attempt in done_later and is_read:
            reason = "the same file was read again later"
        elif attempt in succeeded_later and result.failed and _is_a_retry(index, results):
            reason = "it failed, but the same step succeeded later"
        elif is_read and path in written_later:
            reason = "the file was rewritten later"
        later_texts.add(result.text)
        if result.ending == SUCCESS:
            succeeded_later.add(attempt)
        if result.head and not result.fell_short:
            done_later.add(attempt)
            if path and _WRITES.search(result.name):
                written_later.add(path)
        if reason:
            appraisals[index] = Appraisal(Standing.SUPERSEDED, reason)


def _is_a_retry(index: int, results: Sequence[Result]) -> bool:
    """A tool for many jobs, such as a shell, succeeds later whether or not this was mended."""
    name = results[index].name
    is_for_tests = re.search(r"test|lint|build|check|deploy|migrat", name, re.I) is not None
    return (
        is_for_tests
        or sum(other.name == name and other.ending == SUCCESS for other in results) == 1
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
