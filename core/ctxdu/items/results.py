"""Working-memory entries and tool results: an outcome line, then a body that can shrink."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from ctxdu.items.ids import Ids
from ctxdu.model import Count, Item, Ladder, Level, Stage, Step, SummaryVerbosity
from ctxdu.model.amounts import counted
from ctxdu.model.text import ELLIPSIS, normal_key
from ctxdu.shorten.data import SHAPE_DETAIL, as_json, as_text, shorten_value
from ctxdu.shorten.text import shorten_text

_RESULT_KEYS = frozenset({"skill_id", "success", "result", "error", "metadata"})
_FAILURE_WORDS = frozenset({"false", "no", "n", "off", "0", "failed", "failure", "error", "none"})

# The tokens that a result keeps at each step down.
_KEY_FACTS = 200  # About a paragraph.
_GIST = 40  # A sentence or two.
_OUTCOME = 24  # Its name, and whether it succeeded.
_NEWEST_KEY_FACTS = 2 * _KEY_FACTS  # The agent acts on the newest result next, so it keeps more.
_NEWEST_GIST = 2 * _GIST
# Each cap is about half the one before, so that a few steps span every size of result.
_FALLING_CAPS = (8000, 4000, 2000, 1000, 500, 250, 120, 60, 30, 15)
# Joining the head to the body can cost tokens that neither has alone.
_ALLOWANCES_FOR_THE_JOIN = (0, 1, 3)


@dataclass(frozen=True)
class Result:
    name: str
    head: str
    """What is said before the body, with its separator. The last thing to go."""
    body: Any = ""
    metadata: Any = None
    origin: str = ""

    @cached_property
    def text(self) -> str:
        return self._with_metadata(self.head + as_text(self.body), self.metadata)

    def at(self, level: Level, count: Count) -> str:
        if level is None:
            return self.text
        room = level.token_target
        if level is not SummaryVerbosity.DETAILED or self.metadata is None:
            return self.within(room, level, count)
        if count(self.text) <= room:
            return self.text
        metadata = shorten_value(self.metadata, room // 5, count)
        spent = count(self._with_metadata("", metadata)) + 2
        return self._with_metadata(self.within(room - spent, level, count), metadata)

    def within(self, room: int, level: Level, count: Count) -> str:
        """The head and as much of the body as fits."""
        detail = SHAPE_DETAIL if level is SummaryVerbosity.MINIMAL else None
        if detail is None and count(whole := (self.head + as_text(self.body))) <= room:
            return whole.rstrip() if self.body == "" else whole
        for joins in _ALLOWANCES_FOR_THE_JOIN:
            body = shorten_value(self.body, room - count(self.head) - joins, count, detail)
            text = self.head + body if body else self.outcome
            if count(text) <= room:
                return text
        return shorten_text(self.outcome, room, count)

    @property
    def outcome(self) -> str:
        head = self.head.rstrip()
        return head if self.body == "" else f"{head} {ELLIPSIS}".lstrip()

    @staticmethod
    def _with_metadata(text: str, metadata: Any) -> str:
        return f"{text.rstrip()}\nMetadata: {as_text(metadata)}" if metadata else text


def is_step_result(value: Any) -> bool:
    keys = {normal_key(key) for key in value} if isinstance(value, dict) else set()
    return "skill_id" in keys or ("success" in keys and len(keys & _RESULT_KEYS) > 1)


def step_result(data: dict[str, Any], name: str = "", origin: str = "") -> Result:
    """A `{skill_id, success, result, error, metadata}` map. Other keys are kept as well."""
    fields = {normal_key(key): value for key, value in data.items()}
    extras = {key: value for key, value in data.items() if normal_key(key) not in _RESULT_KEYS}
    skill = "" if fields.get("skill_id") is None else as_text(fields["skill_id"])
    name = _name_with_skill(name, skill)
    error = fields.get("error")
    result = fields.get("result")
    metadata = fields.get("metadata")
    if (verdict := fields.get("success")) is not None:
        failed = str(verdict).lower() in _FAILURE_WORDS
    else:
        has_nothing = not skill and result is None and not extras
        failed = bool(error) or has_nothing
    leads_with_error = failed and error not in (None, "")
    body = error if leads_with_error else result
    other = result if leads_with_error else error
    if other not in (None, ""):
        extras["result" if failed else "error"] = other
    if body is None:
        body = extras or ""
        extras = {}
    if extras:
        given = metadata if isinstance(metadata, dict) else {"metadata": metadata}
        metadata = (given if metadata else {}) | extras
    head = f"- {name}: {'failed' if failed else 'success'}" + ("" if body == "" else "\n")
    return Result(name=name, head=head, body=body, metadata=metadata or None, origin=origin)


def _name_with_skill(name: str, skill: str) -> str:
    if name and skill and name != skill:
        return f"{name} ({skill})"
    return name or skill or "unknown"


def named_value(name: str, value: Any, origin: str = "") -> Result:
    if is_step_result(value):
        return step_result(value, name, origin)
    return Result(
        name=name,
        head=f"- {name}: ",
        body=as_json(value) if value is None else value,
        origin=origin,
    )


def result_items(results: Sequence[Result]) -> list[Item]:
    """Results, oldest first."""
    ids = Ids("working_memory")
    newest = len(results) - 1
    return [
        Item(
            id=ids.next(r.name),
            label=r.name,
            text=r.text,
            ladder=partial(_ladder, r, index == newest),
            origin=r.origin,
        )
        for index, r in enumerate(results)
    ]


def earlier_results(dropped: Sequence[Item]) -> str:
    return f"({counted(len(dropped), 'result')} omitted)"


def shrinking(result: Result, least: int, level: Level, count: Count) -> Callable[[int], str]:
    """A step's shortener, which goes no lower than `least` tokens."""
    return lambda room: result.within(max(room, least), level, count)


def _ladder(result: Result, is_newest: bool, level: Level, count: Count) -> Ladder:
    down_to = partial(shrinking, result, level=level, count=count)
    outcome = min(_OUTCOME, count(result.outcome))
    if is_newest:
        steps: tuple[Step, ...] = (
            Step((Stage.SUMMARY, 1), "newest result, too long", down_to(_NEWEST_KEY_FACTS)),
            Step((Stage.STUB, 1), "newest result, too long", down_to(_NEWEST_GIST)),
            Step((Stage.VITAL_STUB, 1), "newest result, too long", down_to(outcome)),
            Step((Stage.VITAL_DROP, 1), "no room left"),
        )
    else:
        steps = (
            Step((Stage.DETAIL,), "older result", down_to(_KEY_FACTS)),
            Step((Stage.SUMMARY,), "older result", down_to(_GIST)),
            Step((Stage.STUB,), "older result", down_to(outcome)),
            Step((Stage.DROP,), "oldest result"),
        )
    return Ladder(result.at(level, count), steps)


def evenly(result: Result, stage: float, level: Level, count: Count) -> tuple[Step, ...]:
    """Steps through falling caps, so that among equals the largest gives first."""
    most_tokens = len(result.text) * 4  # A character is at most four bytes, each a token.
    return tuple(
        Step((stage, -cap), "among the largest", shrinking(result, cap, level, count))
        for cap in _FALLING_CAPS
        if cap < most_tokens
    )
