"""Lets a run over hundreds of transcripts read each folder's settings once."""

import contextlib
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from functools import wraps
from typing import Any, ParamSpec, TypeVar

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Answers = dict[object, Any]

_answers: ContextVar[Answers | None] = ContextVar("answers", default=None)


@contextlib.contextmanager
def reusing(answers: Answers) -> Iterator[None]:
    """Within it, `reusable` functions answer from `answers`. Elsewhere they always look afresh."""
    token = _answers.set(answers)
    try:
        yield
    finally:
        _answers.reset(token)


def reusable(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    @wraps(function)
    def answer(*args: Arguments.args, **keywords: Arguments.kwargs) -> Result:
        if (answers := _answers.get()) is None:
            return function(*args, **keywords)
        question = (function, args, tuple(keywords.items()))
        if question not in answers:
            answers[question] = function(*args, **keywords)
        result: Result = answers[question]
        return result

    return answer
