"""`fit_messages`: prunes a list of messages, and keeps the provider's prompt cache warm."""

import os
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from ctxdu.api.cuts import Cut
from ctxdu.api.replaying import HistoryReplay
from ctxdu.api.tracing import record_messages
from ctxdu.model.context import Tokenizer
from ctxdu.model.errors import CtxduError
from ctxdu.sources.messages.request import tokenizer_for_request
from ctxdu.tokens import tokenizer_named


@dataclass(frozen=True, kw_only=True)
class FittedMessages:
    messages: list[Any]
    """In the form that was given. A message that was not cut is the very same object."""
    tokens: int
    """What the model will see, with the system prompt and the tools."""
    cuts: list[Cut]
    """All that was shortened or dropped from the messages given, the largest saving first."""
    shortfall: int
    """How far over the budget it still is, because the rest may not be cut."""
    warnings: list[str]


def fit_messages(
    messages: Iterable[Any],
    budget: int,
    *,
    system: Any = None,
    tools: Any = None,
    tokenizer: str | None = None,
    pin: Callable[[Any], bool] | None = None,
    trace: str | os.PathLike[str] | None = None,
    model: str | None = None,
) -> FittedMessages:
    """The messages to send, within `budget` tokens. The input is never changed.

    It takes Anthropic, OpenAI Chat, Responses and `{role, parts}` messages. It cuts rarely and
    deeply, so between cuts each result extends the one before. Pass it the whole history, or its
    own last result with the new messages added.

    `system` and `tools` count toward the budget, and are never cut. A message for which `pin`
    returns true is kept whole. `trace` names a file that records each call. `model` picks the
    tokenizer, and the provider's rules for thinking blocks. Without it the form of the messages
    picks the tokenizer, and where that does not tell, the budget holds under every one.
    """
    history = _checked_messages(messages)
    budget = _checked_budget(budget)
    counter = _tokenizer(tokenizer, model, history)
    settings = {"system": system, "tools": tools, "model": model}
    replay = HistoryReplay(
        history=history,
        settings={key: value for key, value in settings.items() if value is not None},
        budget=budget,
        tokenizer=counter,
        pin=pin,
    )
    try:
        outcome = replay.run()
    except CtxduError as error:
        raise ValueError(str(error)) from None

    record_messages(
        trace,
        sent=outcome.messages,
        system=system,
        tools=tools,
        budget=budget,
        tokenizer=counter.name,
        tokens=outcome.tokens,
        given_tokens=outcome.given_tokens,
        cuts=outcome.newest_cuts,
        model=model,
    )
    return FittedMessages(
        messages=outcome.messages,
        tokens=outcome.tokens,
        cuts=sorted(outcome.cuts, key=lambda cut: -cut.saving),
        shortfall=max(0, outcome.tokens - budget),
        warnings=outcome.warnings,
    )


def _checked_messages(messages: Iterable[Any]) -> list[Any]:
    if isinstance(messages, str | bytes | dict) or not isinstance(messages, Iterable):
        raise TypeError(f"messages must be a list, not {type(messages).__name__}")
    return list(messages)


def _checked_budget(budget: int) -> int:
    if isinstance(budget, bool) or not isinstance(budget, int | float):
        raise TypeError(f"budget must be a number, not {type(budget).__name__}")
    if not 0 <= budget < float("inf"):
        raise ValueError(f"budget must be a number of tokens from 0 up, not {budget}")
    return int(budget)


def _tokenizer(name: str | None, model: str | None, history: list[Any]) -> Tokenizer:
    if not name:
        return tokenizer_for_request({"model": model, "messages": history})
    try:
        return tokenizer_named(name)
    except CtxduError as error:
        raise ValueError(str(error)) from None
