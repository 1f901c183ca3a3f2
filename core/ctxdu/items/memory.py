"""Working memory as items. What is worth least is cut first, and among equals the oldest."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from ctxdu.items.ids import Ids
from ctxdu.items.results import Result
from ctxdu.items.standing import Appraisal, Standing, appraisals_of, lead_ins_among
from ctxdu.model import Count, Item, Ladder, Level, Rank, Stage, Step, SummaryVerbosity
from ctxdu.model.amounts import counted
from ctxdu.model.text import ends_in_colon
from ctxdu.shorten.output import without_routine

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


def _sizes_and_drop(standing: Standing) -> tuple[_Sizes, Rank]:
    if standing is Standing.SUPERSEDED:
        return (((Stage.DETAIL, -3), _STUB),), (Stage.STUB, -2)
    if standing is Standing.ROUTINE:
        return (((Stage.DETAIL, -1), _GIST), ((Stage.SUMMARY, -1), _STUB)), (Stage.STUB, -1)
    if standing is Standing.ORDINARY:
        sizes = (
            ((Stage.DETAIL, 0), _KEY_FACTS),
            ((Stage.SUMMARY, 0), _GIST),
            ((Stage.STUB, 0), _STUB),
        )
        return sizes, (Stage.DROP, 0)
    key_facts = ((Stage.DETAIL, standing), _KEY_FACTS)
    finding = ((Stage.STUB, standing), _FINDING)
    if standing < Standing.UNRESOLVED:
        return (key_facts, finding, ((Stage.DROP, 1, standing), _GIST)), (Stage.DROP, 2, standing)
    gist = ((Stage.VITAL_STUB, 0, standing), _GIST)
    return (key_facts, finding, gist), (Stage.VITAL_STUB, 0, standing, 1)


def result_items(results: Sequence[Result]) -> list[Item]:
    """Results, oldest first."""
    ids = Ids("working_memory")
    appraisals = appraisals_of(results)
    needs = lead_ins_among(results)
    for index, needed in enumerate(needs):
        for lead_in in needed:
            is_rule = appraisals[lead_in].standing is Standing.BINDING
            if is_rule and ends_in_colon(results[lead_in].text):
                appraisals[index] = appraisals[lead_in]
    drops = [(*_sizes_and_drop(one.standing)[1], at) for at, one in enumerate(appraisals)]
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
            ladder=partial(
                _ladder, result, appraisals[at], drops[at], at == newest, at in lead_ins
            ),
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
    appraisal: Appraisal,
    drop: Rank,
    is_newest: bool,
    is_lead_in: bool,
    level: Level,
    count: Count,
) -> Ladder:
    top = result.at(level, count)
    sizes = _NEWEST if is_newest else _sizes_and_drop(appraisal.standing)[0]
    reason = "no room for all of the newest result" if is_newest else appraisal.reason
    if is_lead_in and "\n" not in result.text:
        return Ladder(top, (Step(drop, "all that it introduces was cut"),))
    steps = []
    if isinstance(result.body, str) and level is not SummaryVerbosity.MINIMAL:
        routine = "routine lines were replaced by a count"
        steps.append(
            Step((Stage.DETAIL, -2), routine, partial(_less_routine, result, level, count))
        )
    is_telling = is_newest or appraisal.standing > Standing.ORDINARY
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
