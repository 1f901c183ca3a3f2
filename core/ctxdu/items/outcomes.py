"""How a step ended, as its own fields state it. Success is never assumed."""

from collections.abc import Mapping
from typing import Any

from ctxdu.model.text import normal_key, one_line
from ctxdu.model.work import status_named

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
