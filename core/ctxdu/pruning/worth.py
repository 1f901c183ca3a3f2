"""The one scale of worth, and where each record stands on it. No model is asked.

The weights were tuned with `make replay`, which replays real transcripts and checks what the
agent's next call needed.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from itertools import accumulate, pairwise

from ctxdu.model.context import ToolAction, Waste
from ctxdu.pruning.output import standout_lines
from ctxdu.pruning.superseded import Record, superseded
from ctxdu.text import signs


class Worth(IntEnum):
    """What is worth less is cut first."""

    SUPERSEDED = 0
    ROUTINE = 1
    ORDINARY = 2
    IN_USE = 3
    """The text of a file that the agent has lately read or written."""
    NOTABLE = 4
    """A question of the user's, or a result that is unusual or that later steps refer to."""
    ERROR = 5
    EXPLANATION = 6
    STATEMENT = 7
    """Something that the user told the agent."""
    DEED = 8
    """A one-off call that changed something. If it were forgotten, it might be made again."""
    CONCLUSION = 9
    RULE = 10
    NEWEST = 11
    ESSENTIAL = 12
    """What is left of a conversation when nothing else is."""


LASTING_GIST = 150
"""The tokens that are kept of a record above `IN_USE`, at the least."""
COMPANION_GIST = 40
"""The same for a record that only stays because it goes with such a one."""
# Chosen: old lasting records must not crowd out the work in hand.
_MOST_FOR_LASTING = 0.3
_MOST_FOR_FILES_IN_USE = 0.5
_TOKENS_AROUND_A_TURN = 12
_LEAST_WORDS_OF_A_STATEMENT = 4
_MOST_CALLS_OF_A_ONE_OFF = 2

# A file's text is worth most, since the next edit must quote it exactly.
_RESULT_WEIGHTS: dict[ToolAction, float] = {"read": 10, "edit": 2, "write": 2, "agent": 2}
_CALL_WEIGHTS: dict[ToolAction, float] = {"write": 6, "edit": 3, "plan": 3}
_REQUEST_WEIGHT = 8
_OTHER_WEIGHT = 1
_TURN_WEIGHT = 3
"""For a turn's bare record: what was called, with stubs in place of the rest."""
_HEAD_START = 2
"""Added to each age, so that the last few turns are worth about the same."""
_TYPICAL_SIZE = 500
_SIZE_EXPONENT = 0.6
"""A record twice as long is not twice as useful, so each of its tokens is worth less."""

_STATES_A_CONCLUSION = re.compile(r"root.?cause|culprit|caused by|\bdeci(?:ded|sion)\b", re.I)
_ONLY_LOOKS = re.compile(
    r"get|search|list|read|find|fetch|query|look|check|view|grep|glob|show|output|^ls$", re.I
)


@dataclass(frozen=True, kw_only=True)
class Appraisal:
    worth: Worth
    per_token: float
    """Orders the records of one worth."""
    of_its_turn: float
    """The same, for what is left of its turn when all of that is shortened."""
    waste: Waste | None


def appraise(records: Sequence[Record], room: int | None) -> list[Appraisal]:
    """A conversation, oldest first. `room` is what it must fit in, where that is known."""
    room = room or sum(record.size for record in records)
    wastes = superseded(records)
    current = {at: record for at, record in enumerate(records) if at not in wastes}
    worths = dict.fromkeys(wastes, Worth.SUPERSEDED)
    worths |= dict.fromkeys(_files_in_use(current, room), Worth.IN_USE)
    worths |= _lasting(current, room)
    return [
        Appraisal(
            worth=worths.get(at, Worth.ORDINARY),
            per_token=_per_token(record, freshness),
            of_its_turn=_TURN_WEIGHT / (_HEAD_START + record.age),
            waste=wastes.get(at),
        )
        for at, (record, freshness) in enumerate(zip(records, _freshness(records), strict=True))
    ]


def ages_in_turns(is_by_the_model: Sequence[bool]) -> list[int]:
    """A turn is a reply of the model and all that follows it, up to the next."""
    starts = [own and not before for before, own in pairwise([False, *is_by_the_model])]
    turns = list(accumulate(map(int, starts)))
    return [turns[-1] - turn for turn in turns]


def _freshness(records: Sequence[Record]) -> list[int]:
    """Each record's age, except that one about a file is nearly as fresh as its last use."""
    paths = [record.tool.paths if record.tool else () for record in records]
    last_use = {path: one.age for one, own in zip(records, paths, strict=True) for path in own}
    return [
        min([record.age, *(last_use[path] + 1 for path in own)])
        for record, own in zip(records, paths, strict=True)
    ]


def _per_token(record: Record, freshness: int) -> float:
    weight: float = _REQUEST_WEIGHT if record.kind == "request" else _OTHER_WEIGHT
    if record.tool:
        weights = _CALL_WEIGHTS if record.kind == "call" else _RESULT_WEIGHTS
        weight = weights.get(record.tool.action, _OTHER_WEIGHT)
    bulk: float = (max(1, record.size) / _TYPICAL_SIZE) ** _SIZE_EXPONENT
    return weight / (_HEAD_START + freshness) / bulk


def _files_in_use(records: dict[int, Record], room: int) -> list[int]:
    """The newest texts of files, as far as they fit in their part of the room.

    An edit may quote any line, so a long file is no less needed than a short one.
    """
    in_use = []
    allowance = room * _MOST_FOR_FILES_IN_USE
    for at, record in reversed(records.items()):
        actions = ("read",) if record.kind == "result" else ("write", "edit")
        if record.tool and record.tool.action in actions and not (record.is_stub or record.failed):
            allowance -= record.size
            if allowance < 0:
                break
            in_use.append(at)
    return in_use


def _lasting(records: dict[int, Record], room: int) -> dict[int, Worth]:
    """What should outlast the rest however old it gets, as far as it fits its part of the room."""
    requests = Counter(one.text for one in records.values() if one.kind == "request")
    calls = Counter(one.tool.name for one in records.values() if one.tool and one.kind == "call")
    worths = {at: _on_its_own(record, requests, calls) for at, record in records.items()}
    turn_sizes: Counter[str | None] = Counter()
    for record in records.values():
        turn_sizes[record.group] += min(record.size, COMPANION_GIST)

    def precedence(at: int) -> tuple[int, int]:
        # What the user said early sets the terms. Anything else matters more the newer it is.
        return -worths[at], at if worths[at] in (Worth.RULE, Worth.STATEMENT) else -at

    granted = {}
    allowance = room * _MOST_FOR_LASTING
    for at in sorted(records, key=precedence):
        record = records[at]
        cost = max(0, min(record.size, LASTING_GIST) - COMPANION_GIST)
        if record.group in turn_sizes and not record.protected:
            cost += turn_sizes[record.group] + _TOKENS_AROUND_A_TURN
        if worths[at] > Worth.ORDINARY and cost <= allowance:
            granted[at] = worths[at]
            allowance -= cost
            turn_sizes.pop(record.group, 0)
    return granted


def _on_its_own(record: Record, requests: Counter[str], calls: Counter[str]) -> Worth:
    text, tool = record.text, record.tool
    if record.kind == "request":
        return _of_request(text, is_repeated=requests[text] > 1)
    if record.kind not in ("reply", "result") or record.is_about_a_file:
        return Worth.ORDINARY
    if _STATES_A_CONCLUSION.search(text):
        return Worth.CONCLUSION
    if record.kind == "reply":
        explains = signs.gives_a_cause(text) or signs.sets_a_rule(text)
        return Worth.EXPLANATION if explains else Worth.ORDINARY
    acts = tool and tool.action == "other" and not _ONLY_LOOKS.search(tool.name)
    if acts and tool and calls[tool.name] <= _MOST_CALLS_OF_A_ONE_OFF:
        return Worth.DEED
    return Worth.ERROR if record.failed or standout_lines(text) else Worth.ORDINARY


def _of_request(text: str, *, is_repeated: bool) -> Worth:
    if signs.sets_a_rule(text):
        return Worth.RULE
    if is_repeated:
        return Worth.ORDINARY
    is_short = text.isascii() and len(text.split()) < _LEAST_WORDS_OF_A_STATEMENT
    return Worth.NOTABLE if is_short or text.rstrip().endswith("?") else Worth.STATEMENT
