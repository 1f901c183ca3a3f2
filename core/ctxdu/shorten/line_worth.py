"""Rates each line of a tool's output by how much its reader would miss it."""

import re
from collections import Counter
from collections.abc import Sequence
from enum import IntEnum

from ctxdu.shorten import signals
from ctxdu.shorten.oddity import alike_and_odd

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
_SAME_ERROR_SHOWN = 3  # After so many, one more of the same says little.
_REPEATED = 4  # Times that a log line comes before it counts as routine.


class LineWorth(IntEnum):
    """Lines are cut in this order."""

    PASSING = 0
    ROUTINE = 1
    SIMILAR = 2
    PLAIN = 3
    OUTLINE = 4
    TALLY = 5
    ODD = 6
    ERROR_DETAIL = 7
    FINDING = 8
    ERROR = 9
    REPORTED_FAILURE = 10


def rate(lines: Sequence[str]) -> list[LineWorth]:
    judged = [line[:_JUDGED_LENGTH].rstrip() for line in lines]
    judged = _COLOUR.sub("", "\n".join(judged)).split("\n")
    bare = [_without_place(line) for line in judged]
    if _is_source(judged, bare):
        return [
            LineWorth.OUTLINE if signals.is_definition(line) else LineWorth.PLAIN for line in bare
        ]
    if _is_a_document_on_view(judged, bare):
        return [_in_a_document(line) for line in bare]
    # Lines that differ only in their numbers read alike, so each wording is judged once.
    wordings = _NONZERO_DIGIT.sub("1", "\n".join(judged)).split("\n")
    by_wording = {line: _by_wording(line, _without_place(line)) for line in set(wordings)}
    worths = [by_wording[line] for line in wordings]
    _rate_by_company(judged, worths)
    _rate_error_details(judged, worths)
    return worths


def _without_place(line: str) -> str:
    match = _PLACE.match(line)
    return line[match.end() :] if match else line


def _is_source(lines: Sequence[str], bare: Sequence[str]) -> bool:
    filled = [line for line in bare if line.strip() and not COUNT_OF_LINES.match(line)]
    sample = filled[:: len(filled) // _SAMPLE + 1]
    if sum(map(signals.is_code, sample)) < max(2, len(sample) * _SOURCE_SHARE):
        return False
    # A compiler or a test runner quotes source code too, but reports at the margin.
    at_margin = (line for line in lines if line[:1].strip())
    return not any(signals.is_failure_report(line) or ": error" in line for line in at_margin)


def _is_a_document_on_view(lines: Sequence[str], bare: Sequence[str]) -> bool:
    """A numbered file that is no log may speak of errors, but reports none."""
    numbered = sum(_LINE_NUMBER.match(line) is not None for line in lines)
    if numbered * 2 <= len(lines):
        return False
    sample = bare[:: len(bare) // _SAMPLE + 1]
    from_a_run = sum(signals.is_log_line(line) or signals.is_passing(line) for line in sample)
    return from_a_run < len(sample) * _SOURCE_SHARE


def _in_a_document(line: str) -> LineWorth:
    if signals.is_failure_report(line) and not signals.is_code(line):
        return LineWorth.REPORTED_FAILURE
    return LineWorth.OUTLINE if signals.is_definition(line) else LineWorth.PLAIN


def _by_wording(line: str, bare: str) -> LineWorth:
    if not line or COUNT_OF_LINES.match(line):
        return LineWorth.PLAIN
    if signals.is_failure_report(line):
        return LineWorth.REPORTED_FAILURE
    if signals.is_passing(line):
        return LineWorth.PASSING
    if signals.is_tally(line) and not signals.gives_a_cause(line):
        return LineWorth.TALLY
    if signals.is_error(line) and not _is_quoted_code(bare):
        return LineWorth.REPORTED_FAILURE if " FAILED" in line else LineWorth.ERROR
    if signals.is_progress(line):
        return LineWorth.ROUTINE
    if " " in bare and signals.is_finding(line):
        return LineWorth.PLAIN if _is_quoted_code(bare) else LineWorth.FINDING
    is_marked = signals.is_definition(bare) or signals.states_an_obligation(bare)
    return LineWorth.OUTLINE if is_marked else LineWorth.PLAIN


def _is_quoted_code(line: str) -> bool:
    return line.startswith(("  ", "\t")) and signals.is_code(line)


def _rate_by_company(lines: Sequence[str], worths: list[LineWorth]) -> None:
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
        worth = worths[index]
        is_repeat = index > 0 and line == lines[index - 1]
        if worth > LineWorth.PLAIN:
            if is_repeat:
                worths[index] = LineWorth.ROUTINE
            elif seen[shape] > _SAME_ERROR_SHOWN:
                worths[index] = LineWorth.PLAIN
        elif worth is LineWorth.PLAIN:
            is_usual = totals[shape] >= _REPEATED
            is_odd = index in odd and (not is_usual or _breaks_its_run(index, alike))
            if is_odd or _was_singled_out(index, lines):
                worths[index] = LineWorth.ODD
            elif is_repeat or (is_usual and seen[shape] > 1 and signals.is_log_line(line)):
                worths[index] = LineWorth.ROUTINE
            elif index in alike or (is_usual and seen[shape] > 1):
                worths[index] = LineWorth.SIMILAR


def _was_singled_out(index: int, lines: Sequence[str]) -> bool:
    """An earlier cut kept it alone between two counts, when there was more to compare it with."""
    neighbours = [lines[at] for at in (index - 1, index + 1) if 0 <= at < len(lines)]
    return len(neighbours) == 2 and all(map(COUNT_OF_LINES.match, neighbours))


def _breaks_its_run(index: int, alike: set[int]) -> bool:
    return index - 1 in alike or index + 1 in alike


def _rate_error_details(lines: Sequence[str], worths: list[LineWorth]) -> None:
    """The lines that explain an error hang below it, or, in a traceback, lead up to it."""
    for index in [at for at, worth in enumerate(worths) if worth >= LineWorth.ERROR]:
        below = range(index + 1, min(len(lines), index + 1 + _LINES_OF_A_CAUSE))
        above = range(index - 1, max(-1, index - 1 - _LINES_OF_A_CAUSE // 2), -1)
        for neighbours in (below, above):
            for other in neighbours:
                line = lines[other]
                if worths[other] <= LineWorth.ROUTINE or (line and not _EXPLAINS.match(line)):
                    break
                if line and worths[other] in (LineWorth.PLAIN, LineWorth.OUTLINE, LineWorth.ODD):
                    worths[other] = LineWorth.ERROR_DETAIL
