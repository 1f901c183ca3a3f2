"""The verdict in words. Each line fits in 78 columns."""

from typing import Any

from ctxdu.model.amounts import counted, thousands
from ctxdu.model.verdict import Advice, Verdict
from ctxdu.outputs.spend import next_message_words

_ACTIONS: dict[Advice, str] = {
    "continue": "Carry on",
    "compact": "Compact now",
    "handoff": "Hand off",
}
_MOST_CALLS_SHOWN = 500  # The recent pace says nothing of a future that distant.


def action_words(verdict: Verdict) -> str:
    return _ACTIONS[verdict.action]


def headline(verdict: Verdict) -> str:
    """What to do, and why."""
    return f"{action_words(verdict)}. {verdict.reason}"


def outlook(verdict: Verdict) -> str:
    """What each choice leads to."""
    parts = (
        calls_left(verdict),
        f"~{thousands(verdict.size_after_compaction)} tokens after compacting",
        f"~{thousands(verdict.size_after_handoff)} after a handoff",
    )
    return " · ".join(filter(None, parts))


def calls_left(verdict: Verdict) -> str:
    """Empty if the pace is not known."""
    calls = verdict.calls_left
    if calls is None:
        return ""
    if calls == 0:
        return "no calls left"
    if calls > _MOST_CALLS_SHOWN:
        return f"{_MOST_CALLS_SHOWN}+ calls left"
    return f"~{counted(calls, 'call')} left"


def payback(verdict: Verdict) -> str:
    """Empty if it is not known, or too far off."""
    calls = verdict.payback_calls
    if calls is None or calls > _MOST_CALLS_SHOWN:
        return ""
    return f"compacting repays in ~{counted(calls, 'call')}"


def costs(verdict: Verdict, now: float) -> str:
    """What carrying on costs, and when compacting would be cheaper. Empty without a price."""
    next_message = next_message_words(verdict.cache, now) if verdict.cache else ""
    return " · ".join(filter(None, (next_message, payback(verdict))))


def verdict_lines(verdict: Verdict | None, now: float) -> list[str]:
    if verdict is None:
        return []
    return list(filter(None, (headline(verdict), outlook(verdict), costs(verdict, now))))


def verdict_data(verdict: Verdict) -> dict[str, Any]:
    return {
        "action": verdict.action,
        "reason": verdict.reason,
        "urgent": verdict.is_urgent,
        "size_after_compaction": verdict.size_after_compaction,
        "size_after_handoff": verdict.size_after_handoff,
        "calls_left": verdict.calls_left,
        "payback_calls": verdict.payback_calls,
    }
