"""The calls of a trace, in words and as JSON data."""

from collections.abc import Sequence
from typing import Any

from ctxdu.model.amounts import counted
from ctxdu.model.facts import Facts, TracedCall


def shown_call(facts: Facts) -> int:
    """The number of the call that the context is, from 1."""
    return (facts.timeline and facts.timeline.at) or len(facts.trace)


def call_summary(facts: Facts, mark: str) -> str:
    """`mark` goes before each figure."""
    number = shown_call(facts)
    call = facts.trace[number - 1]
    parts = [f"call {number}: sent {mark}{call.tokens:,} of {mark}{call.given_tokens:,}"]
    if call.cuts:
        parts.append(counted(len(call.cuts), "cut"))
    if call.cache_break:
        parts.append(f"{mark}{call.cache_break.tokens:,} written again")
    breaks = sum(one.cache_break is not None for one in facts.trace)
    parts.append(f"{counted(breaks, 'cache break')} in all")
    return " · ".join(parts)


def trace_data(facts: Facts) -> dict[str, Any]:
    return {"at": shown_call(facts), "calls": _calls_data(facts.trace)}


def _calls_data(calls: Sequence[TracedCall]) -> list[dict[str, Any]]:
    return [
        {
            "call": number,
            "function": call.function,
            "time": call.time,
            "budget": call.budget,
            "tokens": call.tokens,
            "given_tokens": call.given_tokens,
            "cuts": [cut._asdict() for cut in call.cuts],
            "cache_break": call.cache_break._asdict() if call.cache_break else None,
        }
        for number, call in enumerate(calls, start=1)
    ]
