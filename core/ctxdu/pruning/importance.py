"""How much a reader would miss each part of a text: a line of output, or an entry of data.

`documents` rates the pieces of Markdown on the same scale.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import pairwise
from typing import Any

from ctxdu.model.amounts import counted
from ctxdu.model.text import HUGE
from ctxdu.text import signs
from ctxdu.text.outliers import (
    LEAST_ALIKE,
    SAME_WORDING,
    alike_and_odd,
    odd_in_column,
    picked_rows,
    quota_for,
)

COUNT_OF_LINES = re.compile(r"\[… ([\d,]{1,15}) (?:(passing|routine|similar) )?lines?\]$")
# What viewers, grep and diff put before a line of a file.
_PLACE = re.compile(
    r" *\d+(?:\t|→|: |\| )|[\w./-]+\.\w+[:-]\d+[:-](?!\d)|\d+[:-](?!\d)|[+-](?![-+])"
)
_LINE_NUMBER = re.compile(r" *\d+(?:\t|→|$)")
_COLOUR = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")
_NONZERO_DIGIT = re.compile(r"[1-9]")
_NUMBERS = re.compile(r"\d[\da-f]*")
_EXPLAINS = re.compile(r"\s|#|[Ee]xpected|[Rr]eceived|assert|left|right|note|help|hint|[>E] ")
_SOURCE_SHARE = 0.3  # Comments and strings make up the rest of most source files.
_SAMPLE = 60  # Lines, enough to tell source code from a log.
_JUDGED_LENGTH = 600  # Characters. The rest of a longer line is data.
_LINES_OF_A_CAUSE = 8  # An assertion's message, or the top of a stack.
_REPEATED = 4  # Times that a log line comes before it counts as routine.

_STATUS_KEY = re.compile(
    r"(?:^|[_ -])(?:status|state|success|ok|passed|outcome|conclusion|verdict|health|level|severity"
    r"|(?:exit|return|status)_?code)$"
)
_ERROR_KEY = re.compile(
    r"(?:^|_|is)(?:errors?|exception|failures?|failed|traceback)(?:_?message)?$"
)
_NAME_KEY = re.compile(r"(?:^|_)(?:id|name|title|path|file|test|nodeid|key|host|message|reason)$")
_BAD_STATE = re.compile(r"fail|error|fatal|crash|unhealthy|down$|degraded|time.?out|denied|false$")
_SHORT_VALUE = 40  # Characters. A longer text is no state, so it is compared by its type alone.


class Importance(IntEnum):
    """The parts of a text are cut in this order."""

    PASSING = 0
    ROUTINE = 1
    SIMILAR = 2
    PLAIN = 3
    LEAD = 4
    """What a reader skims: a definition, a row's name, a section's first paragraph and lists."""
    TALLY = 5
    ODD = 6
    ERROR_DETAIL = 7
    FINDING = REQUIREMENT = 8
    ERROR = 9
    REPORTED_FAILURE = 10
    HEADING = 11
    """Of a document, which keeps its outline to the last."""


def sifted(text: str, room: int = 0) -> str:
    """A huge text cut down to several times `room`, so that it can be rated. Any other, whole."""
    return _sifted(text, quota_for(room)) if len(text) > HUGE else text


@lru_cache(8)  # Fitting shortens one text to many sizes.
def _sifted(text: str, quota: int) -> str:
    if len(text) <= quota:
        return text
    lines = text.removesuffix("\n").split("\n")
    kept = []
    for before, index in pairwise([-1, *picked_rows(lines, quota), len(lines)]):
        if left_out := index - before - 1:
            kept.append(f"[… {counted(left_out, 'line')}]")
        kept += lines[index : index + 1]
    return "\n".join(kept)


@lru_cache(256)
def rate_text(text: str) -> list[Importance]:
    return rate_lines(text.removesuffix("\n").split("\n"))


def rate_lines(lines: Sequence[str]) -> list[Importance]:
    judged = [line[:_JUDGED_LENGTH].rstrip() for line in lines]
    judged = _COLOUR.sub("", "\n".join(judged)).split("\n")
    bare = [_without_place(line) for line in judged]
    if _is_source(judged, bare):
        return list(map(_in_a_file, bare))
    if _is_a_document_on_view(judged, bare):
        return [
            Importance.REPORTED_FAILURE if _is_a_report(line) else _in_a_file(line) for line in bare
        ]
    # Lines that differ only in their numbers read alike, so each wording is judged once.
    wordings = _NONZERO_DIGIT.sub("1", "\n".join(judged)).split("\n")
    by_wording = {line: _by_wording(line, _without_place(line)) for line in set(wordings)}
    ratings = [by_wording[line] for line in wordings]
    _rate_by_company(judged, ratings)
    _rate_error_details(judged, ratings)
    return ratings


def _without_place(line: str) -> str:
    match = _PLACE.match(line)
    return line[match.end() :] if match else line


def _is_source(lines: Sequence[str], bare: Sequence[str]) -> bool:
    filled = [line for line in bare if line.strip() and not COUNT_OF_LINES.match(line)]
    sample = filled[:: len(filled) // _SAMPLE + 1]
    if sum(map(signs.is_code, sample)) < max(2, len(sample) * _SOURCE_SHARE):
        return False
    # A compiler or a test runner quotes source code too, but reports at the margin.
    at_margin = (line for line in lines if line[:1].strip())
    return not any(signs.is_failure_report(line) or ": error" in line for line in at_margin)


def _is_a_document_on_view(lines: Sequence[str], bare: Sequence[str]) -> bool:
    """A numbered file that is no log may speak of errors, but reports none."""
    numbered = sum(_LINE_NUMBER.match(line) is not None for line in lines)
    if numbered * 2 <= len(lines):
        return False
    sample = bare[:: len(bare) // _SAMPLE + 1]
    from_a_run = sum(signs.is_log_line(line) or signs.is_passing(line) for line in sample)
    return from_a_run < len(sample) * _SOURCE_SHARE


def _is_a_report(line: str) -> bool:
    return signs.is_failure_report(line) and not signs.is_code(line)


def _in_a_file(line: str) -> Importance:
    return Importance.LEAD if signs.is_definition(line) else Importance.PLAIN


def _by_wording(line: str, bare: str) -> Importance:
    if not line or COUNT_OF_LINES.match(line):
        return Importance.PLAIN
    if signs.is_failure_report(line):
        return Importance.REPORTED_FAILURE
    if signs.is_passing(line):
        return Importance.PASSING
    if signs.is_tally(line) and not signs.gives_a_cause(line):
        return Importance.TALLY
    if signs.is_error(line) and not _is_quoted_code(bare):
        return Importance.REPORTED_FAILURE if " FAILED" in line else Importance.ERROR
    if signs.is_progress(line):
        return Importance.ROUTINE
    if " " in bare and signs.is_finding(line):
        return Importance.PLAIN if _is_quoted_code(bare) else Importance.FINDING
    is_marked = signs.is_definition(bare) or signs.states_an_obligation(bare)
    return Importance.LEAD if is_marked else Importance.PLAIN


def _is_quoted_code(line: str) -> bool:
    return line.startswith(("  ", "\t")) and signs.is_code(line)


def _rate_by_company(lines: Sequence[str], ratings: list[Importance]) -> None:
    """What comes again and again is worth less, and what breaks a pattern more."""
    uncounted = ["" if COUNT_OF_LINES.match(line) else line for line in lines]
    alike, odd = alike_and_odd(uncounted)
    shapes = _NUMBERS.sub("0", "\n".join(uncounted)).split("\n")
    totals = Counter(shapes)
    seen: Counter[str] = Counter()
    for index, (line, shape) in enumerate(zip(uncounted, shapes, strict=True)):
        if not line:
            continue
        seen[shape] += 1
        rating = ratings[index]
        is_repeat = index > 0 and line == lines[index - 1]
        if rating > Importance.PLAIN:
            if is_repeat:
                ratings[index] = Importance.ROUTINE
            elif seen[shape] > SAME_WORDING:
                ratings[index] = Importance.PLAIN
        elif rating is Importance.PLAIN:
            is_usual = totals[shape] >= _REPEATED
            breaks_a_run = index - 1 in alike or index + 1 in alike
            is_odd = index in odd and (breaks_a_run or not is_usual)
            if is_odd or _was_singled_out(index, lines):
                ratings[index] = Importance.ODD
            elif is_repeat or (is_usual and seen[shape] > 1 and signs.is_log_line(line)):
                ratings[index] = Importance.ROUTINE
            elif index in alike or (is_usual and seen[shape] > 1):
                ratings[index] = Importance.SIMILAR


def _was_singled_out(index: int, lines: Sequence[str]) -> bool:
    """An earlier cut kept it alone between two counts, when there was more to compare it with."""
    neighbours = [lines[at] for at in (index - 1, index + 1) if 0 <= at < len(lines)]
    return len(neighbours) == 2 and all(map(COUNT_OF_LINES.match, neighbours))


def _rate_error_details(lines: Sequence[str], ratings: list[Importance]) -> None:
    """The lines that explain an error hang below it, or, in a traceback, lead up to it."""
    for index in [at for at, rating in enumerate(ratings) if rating >= Importance.ERROR]:
        below = range(index + 1, min(len(lines), index + 1 + _LINES_OF_A_CAUSE))
        above = range(index - 1, max(-1, index - 1 - _LINES_OF_A_CAUSE // 2), -1)
        for neighbours in (below, above):
            for other in neighbours:
                line = lines[other]
                if ratings[other] <= Importance.ROUTINE or (line and not _EXPLAINS.match(line)):
                    break
                if line and ratings[other] in (Importance.PLAIN, Importance.LEAD, Importance.ODD):
                    ratings[other] = Importance.ERROR_DETAIL


class RatedData:
    """The importance of each entry of one value, worked out once."""

    def __init__(self) -> None:
        self._rated: dict[int, list[Importance]] = {}

    def of_entries(self, parent: dict[str, Any] | list[Any]) -> list[Importance]:
        if id(parent) not in self._rated:
            self._rated[id(parent)] = self._rate(parent)
        return self._rated[id(parent)]

    def of(self, value: Any) -> Importance:
        if isinstance(value, str):
            return _of_text(value)
        if not isinstance(value, dict | list):
            return Importance.PLAIN
        return _of_a_whole(self.of_entries(value))

    def _rate(self, parent: dict[str, Any] | list[Any]) -> list[Importance]:
        if isinstance(parent, dict):
            values = list(parent.values())
            ratings = [
                max(_of_key(str(key), child), self.of(child)) for key, child in parent.items()
            ]
        else:
            values = parent
            ratings = list(map(self.of, parent))
        for index, key in _odd_rows(values):
            ratings[index] = max(ratings[index], Importance.ODD)
            row = values[index]
            if isinstance(row, dict) and key in row:
                inner = self.of_entries(row)
                position = list(row).index(key)
                inner[position] = max(inner[position], Importance.ODD)
        return ratings


def _of_a_whole(parts: list[Importance]) -> Importance:
    """Only a part that stands out raises what holds it."""
    return max((part for part in parts if part >= Importance.ODD), default=Importance.PLAIN)


def _of_text(text: str) -> Importance:
    if "\n" in text:
        return _of_a_whole(rate_text(sifted(text)))
    if signs.is_error(text) and not signs.is_passing(text):
        return Importance.ERROR
    is_finding = " " in text and signs.is_finding(text)
    return Importance.FINDING if is_finding else Importance.PLAIN


def _of_key(key: str, value: Any) -> Importance:
    key = key.lower()
    if _ERROR_KEY.search(key):
        return Importance.ERROR if value else Importance.PLAIN
    if isinstance(value, str | list) and value and _is_finding_key(key):
        return Importance.FINDING
    if isinstance(value, dict | list):
        return Importance.PLAIN
    if _STATUS_KEY.search(key):
        is_bad_exit = key.startswith(("exit", "return")) and str(value) not in ("0", "None")
        is_bad = is_bad_exit or _BAD_STATE.match(str(value).lower())
        return Importance.ERROR if is_bad else Importance.TALLY
    return Importance.LEAD if _NAME_KEY.search(key) else Importance.PLAIN


def _is_finding_key(key: str) -> bool:
    return (
        key.startswith(("finding", "hypothesis"))
        or signs.gives_a_cause(key)
        or signs.sets_a_rule(key)
    )


def _odd_rows(rows: list[Any]) -> Iterator[tuple[int, str]]:
    """The position of each odd row, with the key that makes it so."""
    if len(rows) < LEAST_ALIKE:
        return
    tables = [_cells(row) for row in rows]
    keys = {key: None for cells in tables for key in cells}
    if len(keys) > 2 * max(map(len, tables)):
        return  # These are not rows of one table.
    for key in keys:
        column = [cells.get(key) for cells in tables]
        yield from ((index, key) for index in odd_in_column(column))


def _cells(row: Any) -> dict[str, Hashable]:
    if isinstance(row, list):
        row = {str(position): cell for position, cell in enumerate(row)}
    if not isinstance(row, dict):
        return {"": _comparable(row)}
    cells: dict[str, Hashable] = {}
    for key, value in row.items():
        if isinstance(value, dict):
            cells |= {f"{key}.{inner}": _comparable(cell) for inner, cell in value.items()}
        else:
            cells[key] = _comparable(value)
    return cells


def _comparable(value: Any) -> Hashable:
    if isinstance(value, dict | list):
        return bool(value)
    return "long text" if len(str(value)) > _SHORT_VALUE else str(value)
