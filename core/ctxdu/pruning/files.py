"""The ladder of a whole file: code goes down to its outline, and a log to its failures."""

from collections.abc import Callable, Mapping
from functools import partial

from ctxdu.io.parsing import json_in
from ctxdu.model.context import Count, Ladder, Level, Rank, Stage, Step, SummaryVerbosity
from ctxdu.pruning.code import Code, Detail, language_of
from ctxdu.pruning.data import shorten_json
from ctxdu.pruning.documents import shorten_markdown
from ctxdu.pruning.output import shorten_output, standout_lines, without_routine
from ctxdu.pruning.prose import shorten_text
from ctxdu.pruning.results import text_at
from ctxdu.text.names import NOTHING_NAMED, NamedCode, Naming

# Tokens kept of a file that has no grammar: enough to show what kind of file it is.
_OUTLINE_OF_OTHER_TEXT = 120
_WITH_BODIES = (None, SummaryVerbosity.DETAILED)

_KEY_LINES = 200  # Tokens for a failure or two, with their causes.
_ONE_LINE = 40
_FEW_WORDS = 4


def parsed_code(text: str, path: str) -> Code | None:
    """None for a language without a grammar, or a file too broken to outline."""
    language = language_of(path)
    code = Code(text, language) if language else None
    return code if code and code.is_understood else None


def file_ladder(
    text: str,
    path: str,
    code: Code | None,
    frame: Callable[[str], str],
    rank: Rank,
    level: Level,
    count: Count,
    named: NamedCode = NOTHING_NAMED,
) -> Ladder:
    """`frame` puts a heading and a fence around a rendition.

    The functions in `named` keep their bodies; `named_steps` goes on to those.
    """

    framed = partial(_framed, frame, count)

    def step(order: int, reason: str, shorten: Callable[[int], str]) -> Step:
        """Among files at the same step, the longest goes first."""
        return Step(rank=(*rank, order, -len(text)), reason=reason, shorten=framed(shorten))

    def by_structure(room: int) -> str:
        return _by_structure(text, path, max(room, _OUTLINE_OF_OTHER_TEXT), count)

    if code is None:
        is_capped = level in (SummaryVerbosity.MINIMAL, SummaryVerbosity.STANDARD)
        top = framed(by_structure)(level.token_target) if level and is_capped else frame(text)
        return Ladder(top=top, steps=(step(0, "outline only", by_structure),))
    if level in _WITH_BODIES:
        steps = (
            step(
                0,
                "bodies left out",
                lambda room: code.within(room, count, named, down_to=Detail.BODIES),
            ),
            step(1, "signatures only", lambda room: code.within(room, count, named)),
        )
        return Ladder(top=frame(text), steps=steps)
    detail = Detail.DOCS if level is SummaryVerbosity.MINIMAL else Detail.BODIES
    # Verbosity has taken every body, so no step may bring a named one back.
    rest = step(1, "signatures only", lambda room: code.within(room, count))
    return Ladder(top=frame(code.outline(detail)), steps=(rest,))


def named_steps(
    code: Code,
    frame: Callable[[str], str],
    named: NamedCode,
    ranks: Mapping[Naming, Rank],
    level: Level,
    count: Count,
) -> list[Step]:
    """The steps that cut what `file_ladder` spared."""
    if level not in _WITH_BODIES:
        return []
    return [
        Step(
            rank=(*ranks[mention], -len(code.text)),
            reason="no room for a body that the task names",
            shorten=_framed(
                frame, count, partial(code.within, count=count, named=named, up_to=mention)
            ),
        )
        for mention in sorted(code.mentioned(named))
    ]


def _framed(
    frame: Callable[[str], str], count: Count, shorten: Callable[[int], str]
) -> Callable[[int], str]:
    return lambda room: frame(shorten(room - count(frame(""))))


def _by_structure(text: str, path: str, room: int, count: Count) -> str:
    if count(text) <= room:
        return text
    if (data := json_in(text)) is not None:
        return shorten_json(data, room, count)
    if path.lower().endswith((".md", ".mdx", ".markdown", ".txt", ".rst")):
        return shorten_markdown(text, room, count)
    # In most other formats, indentation is the structure.
    for depth in (8, 4, 2, 0):
        lines = [
            line
            for line in text.split("\n")
            if len(line) - len(line.lstrip()) <= depth and line.strip()
        ]
        if count(outer := "\n".join([*lines, "… (indented lines left out)"])) <= room:
            return outer
    return shorten_text(outer, room, count)


def output_ladder(text: str, drop: Rank, level: Level, count: Count) -> Ladder:
    """`drop` is its rank if nothing in it stands out."""
    has_errors = bool(standout_lines(text))

    def down_to(least: int, room: int) -> str:
        return shorten_output(text, max(room, least), count)

    reason = "only the lines that stand out are kept"
    last = (Stage.VITAL_STUB, 1) if has_errors else drop
    steps = (
        Step(
            (Stage.DETAIL - 1,),
            "routine lines were replaced by a count",
            lambda _: without_routine(text),
        ),
        Step((Stage.SUMMARY, has_errors), reason, partial(down_to, _KEY_LINES)),
        Step(
            (Stage.VITAL_STUB if has_errors else Stage.STUB,), reason, partial(down_to, _ONE_LINE)
        ),
        Step(last, reason, partial(down_to, _FEW_WORDS)),
        Step(max(drop, (Stage.VITAL_DROP,)) if has_errors else drop, "no room left"),
    )
    return Ladder(text_at(text, level, count), steps)
