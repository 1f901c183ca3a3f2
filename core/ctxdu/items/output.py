"""The ladder of a log, or of any other output of a program."""

from functools import partial

from ctxdu.items.results import text_at
from ctxdu.model import Count, Ladder, Level, Rank, Stage, Step
from ctxdu.shorten.output import shorten_output, standout_lines, without_routine

_KEY_LINES = 200  # Tokens for a failure or two, with their causes.
_ONE_LINE = 40
_FEW_WORDS = 4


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
