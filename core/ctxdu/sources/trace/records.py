"""The lines of a trace, checked and with their parts put back in place."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ctxdu.model.facts import RecordedCut
from ctxdu.sources.trace.parts import unpacked
from ctxdu.tokens import TOKENIZER_NAMES


class DamagedLineError(Exception):
    pass


@dataclass(frozen=True, kw_only=True)
class RecordedCall:
    function: str
    time: str | None
    budget: int
    tokenizer: str
    tokens: int
    given_tokens: int
    pins: frozenset[str]
    cuts: tuple[RecordedCut, ...]
    sent: list[Any]
    """The messages that were returned, or the lines of the text."""
    given: dict[str, Any]
    """The system prompt and tools, or the keys of a context file."""


def recorded_call(record: Mapping[str, Any], parts: dict[int, Any]) -> RecordedCall:
    """Adds the line's new parts to `parts`, where later lines find them."""
    try:
        parts.update({int(number): part for number, part in record["parts"].items()})
        content = {key: unpacked(reference, parts) for key, reference in record["content"].items()}
        sent = list(content.pop("sent"))
        cuts = tuple(map(_cut, content.pop("cuts")))
        call = RecordedCall(
            function=str(record["function"]),
            time=str(record["time"]),
            budget=int(record["budget"]),
            tokenizer=record["tokenizer"],
            tokens=int(record["tokens"]),
            given_tokens=int(record["given_tokens"]),
            pins=frozenset(map(str, record.get("pins", ()))),
            cuts=cuts,
            sent=sent,
            given=content,
        )
    except (LookupError, TypeError, ValueError, AttributeError, OverflowError) as error:
        raise DamagedLineError from error
    if call.tokenizer not in TOKENIZER_NAMES:
        raise DamagedLineError
    return call


def _cut(data: Mapping[str, Any]) -> RecordedCut:
    return RecordedCut(
        id=str(data["id"]),
        label=str(data["label"]),
        action=str(data["action"]),
        reason=str(data["reason"]),
        saving=int(data["saving"]),
    )
