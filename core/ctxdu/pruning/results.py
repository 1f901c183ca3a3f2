"""A step's result: how it ended, in a line that stays, and a body that can shrink."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ctxdu.io.parsing import json_in
from ctxdu.model.amounts import counted
from ctxdu.model.context import Count, Level, Step, SummaryVerbosity
from ctxdu.model.text import ELLIPSIS, normal_key, one_line
from ctxdu.model.work import status_named
from ctxdu.pruning.data import (
    SHAPE_DETAIL,
    as_json,
    as_text,
    shorten_value,
    standout_entries,
)
from ctxdu.pruning.importance import Importance
from ctxdu.pruning.prose import shorten_text
from ctxdu.pruning.stubs import names_within, stub
from ctxdu.text.names import is_file_name, names_in

SUCCESS = "success"
FAILED = "failed"

_YES_OR_NO_KEYS = ("success", "succeeded", "ok")
_STATUS_KEYS = ("status", "state", "outcome")
_FAILURE_FLAGS = ("failed", "is_error")
OUTCOME_KEYS = (*_YES_OR_NO_KEYS, *_STATUS_KEYS, *_FAILURE_FLAGS)

_SUCCESS_WORDS = frozenset({"true", "yes", "y", "on", "1", "ok", "pass", "passed", "successful"})
_FAILURE_WORDS = frozenset(
    {"false", "no", "n", "off", "0", "fail", "failed", "failure", "error", "errored", "none"}
)
_LONGEST_WORD = 40  # Characters. The outcome is the last thing to be cut.

_RESULT_KEYS = frozenset({"skill_id", "success", "result", "error", "metadata"})

# As `build_working_memory_entry` writes one.
_BUILT_ENTRY = re.compile(
    r"([^\n]{1,200}: (success|failed)(?:\n|\Z))(.*?)(?:\nMetadata: (\S.*))?", re.S
)
_SHARE_FOR_NAMES = 5  # A fifth of the room may go to the names in what was cut.
_LEAST_ROOM_FOR_NAMES = 100
# Each cap is about half the one before, so that a few steps span every size of result.
_FALLING_CAPS = (8000, 4000, 2000, 1000, 500, 250, 120, 60, 30, 15)
# Joining the head to the body can cost tokens that neither has alone.
_ALLOWANCES_FOR_THE_JOIN = (0, 1, 3)


def stated_outcome(step: Mapping[str, Any]) -> str:
    """SUCCESS, FAILED or the step's own word; empty if it states none. Any failure wins."""
    fields = {normal_key(key): value for key, value in step.items()}
    stated = [_outcome(key, fields.get(key)) for key in (*_YES_OR_NO_KEYS, *_STATUS_KEYS)]
    if FAILED in stated or any(fields.get(key) is True for key in _FAILURE_FLAGS):
        return FAILED
    return next(filter(None, stated), "")


def _outcome(key: str, value: object) -> str:
    if not isinstance(value, str | int | float):
        return ""
    word = one_line(str(value), _LONGEST_WORD)
    if key in _STATUS_KEYS and word.isdigit():
        return f"{key} {word}"  # A code: 0 is good in a shell, and 1 is bad.
    if word.lower() in _FAILURE_WORDS:
        return FAILED
    return SUCCESS if word.lower() in _SUCCESS_WORDS or status_named(word) == "done" else word


@dataclass(frozen=True)
class Result:
    name: str
    head: str
    """What is said before the body, with its separator. The last thing to go."""
    body: Any = ""
    metadata: Any = None
    origin: str = ""
    ending: str = ""
    """How the step ended, as `stated_outcome` gives it."""

    @property
    def failed(self) -> bool:
        return self.ending == FAILED

    @property
    def fell_short(self) -> bool:
        """It failed, or ended in a word of its own, such as "timeout"."""
        return self.ending not in ("", SUCCESS)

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
        # However long its name is, a failure must still say so.
        marker = f"{ELLIPSIS}: {self.ending}" if self.fell_short else ELLIPSIS
        return shorten_text(self.outcome, room, count, marker)

    def with_lost_names(self, room: int, level: Level, count: Count) -> str:
        """As `within`, with a last line for the files that only the cut text named."""
        text = self.within(room, level, count)
        is_prose = isinstance(self.body, str) and json_in(self.body) is None
        if room < _LEAST_ROOM_FOR_NAMES or not is_prose:
            return text
        files = filter(is_file_name, names_in(self.body))
        if not (lost := names_within(files, room // _SHARE_FOR_NAMES, count, known=text)):
            return text
        line = f"\n[The cut text named: {', '.join(lost)}]"
        named = self.within(room - count(line) - 1, level, count) + line
        return named if count(named) <= room else text

    def as_stub(self, room: int, count: Count) -> str:
        """The head, what the body was, and the names that it held."""
        head = self.head.rstrip()
        body = as_text(self.body)
        if names_in(body) and head.strip("- "):
            is_data = not isinstance(self.body, str) or json_in(body) is not None
            what = "JSON" if is_data else counted(body.strip().count("\n") + 1, "line")
            text = f"{head} {stub(what, body, room - count(head) - 1, count, known=head)}"
            if count(text) <= room:
                return text
        return self.within(room, None, count)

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
    has_nothing = not skill and result is None and not extras
    ending = stated_outcome(data) or (FAILED if error or has_nothing else "")
    leads_with_error = ending not in ("", SUCCESS) and error not in (None, "")
    body = error if leads_with_error else result
    other = result if leads_with_error else error
    if body and other and standout_entries([other], Importance.FINDING):
        # Metadata is the first thing to go, and this says what went wrong.
        body = {"error": error, "result": result}
    elif other not in (None, ""):
        extras["result" if leads_with_error else "error"] = other
    if body is None:
        body = extras or ""
        extras = {}
    if extras:
        given = metadata if isinstance(metadata, dict) else {"metadata": metadata}
        metadata = (given if metadata else {}) | extras
    head = f"- {name}: {ending}".rstrip() + ("" if body == "" else "\n")
    return Result(
        name=name, head=head, body=body, metadata=metadata or None, origin=origin, ending=ending
    )


def _name_with_skill(name: str, skill: str) -> str:
    if name and skill and name != skill:
        return f"{name} ({skill})"
    return name or skill or "unknown"


def named_value(name: str, value: Any, origin: str = "") -> Result:
    if is_step_result(value):
        return step_result(value, name, origin)
    return headed(name, f"- {name}: ", as_json(value) if value is None else value, origin)


def headed(name: str, head: str, body: Any, origin: str) -> Result:
    """A body that is itself a working-memory entry gives its first line to the head."""
    entry = _BUILT_ENTRY.fullmatch(body) if isinstance(body, str) else None
    if entry is None:
        return Result(name=name, head=head, body=body, origin=origin)
    return Result(
        name=name,
        head=head + entry[1],
        body=entry[3],
        metadata=entry[4],
        origin=origin,
        ending=entry[2],
    )


def shrinking(result: Result, least: int, level: Level, count: Count) -> Callable[[int], str]:
    """A step's shortener, which goes no lower than `least` tokens."""
    return lambda room: result.within(max(room, least), level, count)


def evenly(result: Result, stage: float, level: Level, count: Count) -> tuple[Step, ...]:
    """Steps through falling caps, so that among equals the largest gives first."""
    most_tokens = len(result.text) * 4  # A character is at most four bytes, each a token.
    return tuple(
        Step((stage, -cap), "it is among the largest", shrinking(result, cap, level, count))
        for cap in _FALLING_CAPS
        if cap < most_tokens
    )


def text_at(text: str, level: Level, count: Count) -> str:
    """A program's output or data, with no head, within the cap of a verbosity."""
    return Result(name="", head="", body=text).at(level, count)
