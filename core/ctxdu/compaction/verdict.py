"""Whether to carry on, compact or hand off: the figures, the rule (`judge`) and the words."""

import math
from typing import Literal, NamedTuple

from ctxdu.compaction.forecast import TYPICAL_SUMMARY, size_after_compaction, size_after_handoff
from ctxdu.model.amounts import counted, thousands
from ctxdu.model.context import Context
from ctxdu.model.facts import Timeline, Transcript
from ctxdu.model.spend import ONE_HOUR, CacheState, dollars
from ctxdu.model.work import Phase

Advice = Literal["continue", "compact", "handoff"]

# All chosen, not fitted.
_URGENT_SHARE = 0.9  # Of the size at which the client compacts. One large result can cross it.
_URGENT_CALLS = 5  # Too few to finish a step in.
_FEW_CALLS = 20  # About one step's worth.
_FILLING_SHARE = 0.6  # From here on the next step may not fit, so a pause is worth using.
_FULL_SHARE = 0.8  # From here on a better moment may not come in time.
_COSTLY_SIZE = 200_000  # Every call pays for all of it, however large the window is.
_VERY_COSTLY_SIZE = 350_000
_LEAST_SAVING = 0.3  # Of the context. Less does not repay the lost detail and the cold cache.
_SETTLING_CALLS = 5  # After a compaction, the agent is still reading back what it needs.
_MANY_COMPACTIONS = 2  # The next would be a summary of a summary of a summary.

_ACTIONS: dict[Advice, str] = {
    "continue": "Carry on",
    "compact": "Compact now",
    "handoff": "Hand off",
}
_MOST_CALLS_SHOWN = 500  # The recent pace says nothing of a future that distant.


class Situation(NamedTuple):
    """Plain figures, so that a list of transcripts can be judged without opening each in full."""

    used: int
    compacts_at: int
    """The size at which the client compacts by itself."""
    size_after_compaction: int
    size_after_handoff: int
    growth_per_call: int | None = None
    """At the recent pace. None if too few calls show it."""
    compactions: int = 0
    calls_since_compaction: int | None = None
    """None if there was no compaction, or it is not known when."""
    phase: Phase = "working"
    cache: CacheState | None = None


class Verdict(NamedTuple):
    action: Advice
    reason: str
    """One short sentence."""
    size_after_compaction: int
    size_after_handoff: int
    """Both sizes are estimates."""
    calls_left: int | None
    """Until automatic compaction, at the recent pace."""
    is_urgent: bool = False
    """Automatic compaction is near."""
    cache: CacheState | None = None
    payback_calls: int | None = None
    """After how many calls a compaction has paid for itself. None if never, or not known."""


class Reading(NamedTuple):
    """A verdict, with the few figures that a status line shows beside it."""

    used: int
    is_estimate: bool
    window: int
    until_compaction: int
    largest_label: str | None
    largest_size: int
    verdict: Verdict | None = None


def verdict_on(context: Context, used: int | None = None) -> Verdict | None:
    """None unless it is a transcript. `used` is a newer size than the log has, if one is known."""
    transcript = context.facts.transcript
    usage = context.facts.usage
    if transcript is None or usage is None:
        return None
    situation = Situation(
        used=used or usage.used,
        compacts_at=context.budget or transcript.window,
        size_after_compaction=size_after_compaction(context),
        size_after_handoff=size_after_handoff(context),
        growth_per_call=transcript.growth_per_call,
        compactions=_compactions_so_far(transcript, context.facts.timeline),
        calls_since_compaction=transcript.calls_since_compaction,
        phase=transcript.phase,
        cache=context.facts.bill.cache if context.facts.bill else None,
    )
    return judge(situation)


def _compactions_so_far(transcript: Transcript, timeline: Timeline | None) -> int:
    """At an earlier call, those that came later do not count."""
    if timeline is None or timeline.at is None:
        return transcript.compactions
    return sum(moment.is_fresh_start for moment in timeline.moments[: timeline.at])


def judge(situation: Situation) -> Verdict:
    action, reason = _advice(situation)
    return Verdict(
        action=action,
        reason=reason,
        size_after_compaction=situation.size_after_compaction,
        size_after_handoff=situation.size_after_handoff,
        calls_left=_calls_until_full(situation),
        is_urgent=_is_urgent(situation),
        cache=situation.cache,
        payback_calls=_payback_calls(situation),
    )


def _advice(situation: Situation) -> tuple[Advice, str]:
    pressure = _pressure(situation)
    is_urgent = _is_urgent(situation)
    if _has_just_compacted(situation) and not is_urgent:
        return "continue", "It has only just been compacted."
    if not pressure:
        return "continue", _why_there_is_no_hurry(situation)
    if not _is_worth_it(situation, situation.size_after_compaction):
        if _is_worth_it(situation, situation.size_after_handoff) and is_urgent:
            return "handoff", "It is nearly full, and compacting would free little."
        return "continue", "Compacting would free little: most of this is loaded again."
    if not is_urgent:
        if situation.phase == "editing":
            return "continue", "An edit is under way; make room once it is finished."
        if not _is_at_a_pause(situation) and not _cannot_wait(situation):
            return "continue", "A step is under way; make room once it is finished."
    return _way_to_make_room(situation, pressure)


def _way_to_make_room(situation: Situation, pressure: str) -> tuple[Advice, str]:
    if situation.compactions >= _MANY_COMPACTIONS:
        return "handoff", f"{pressure}, and {situation.compactions} compactions have lost detail."
    if situation.phase == "step_finished":
        return "compact", f"{pressure}, and a step is finished."
    if situation.phase == "idle":
        return "compact", f"{pressure}, and the agent is waiting."
    return "compact", f"{pressure}."


def _pressure(situation: Situation) -> str:
    """Why room should be made, as the start of a sentence. Empty if there is no need."""
    if _is_urgent(situation):
        return "Auto-compaction is near"
    if situation.used >= _COSTLY_SIZE:
        return f"Each call costs {thousands(situation.used)} tokens"
    if _share(situation) >= _FILLING_SHARE or _is_filling_fast(situation):
        return "Room is running low"
    return ""


def _is_filling_fast(situation: Situation) -> bool:
    return _fills_within(_FEW_CALLS, situation) and _share(situation) >= _FILLING_SHARE / 2


def _why_there_is_no_hurry(situation: Situation) -> str:
    if _share(situation) < _FILLING_SHARE * 2 / 3:
        return "There is plenty of room."
    return "There is still room."


def _share(situation: Situation) -> float:
    return situation.used / max(1, situation.compacts_at)


def _calls_until_full(situation: Situation) -> int | None:
    room = situation.compacts_at - situation.used
    if room <= 0:
        return 0
    if not situation.growth_per_call:
        return None
    return room // situation.growth_per_call


def _fills_within(calls: int, situation: Situation) -> bool:
    calls_left = _calls_until_full(situation)
    return calls_left is not None and calls_left <= calls


def _payback_calls(situation: Situation) -> int | None:
    """A compaction reads the prompt, writes a summary and fills the cache anew. Then it saves."""
    cache = situation.cache
    if cache is None or cache.rates is None:
        return None
    rates = cache.rates
    size_after = situation.size_after_compaction
    saving_per_call = (situation.used - size_after) * rates.cache_read
    if saving_per_call <= 0:
        return None
    summarising = situation.used * rates.cache_read + TYPICAL_SUMMARY * rates.output
    refilling = size_after * (rates.writing(cache.lifetime) - rates.cache_read)
    return math.ceil((summarising + refilling) / saving_per_call)


def _is_urgent(situation: Situation) -> bool:
    if _share(situation) >= _URGENT_SHARE:
        return True
    return _fills_within(_URGENT_CALLS, situation) and _share(situation) >= _FILLING_SHARE


def _has_just_compacted(situation: Situation) -> bool:
    calls = situation.calls_since_compaction
    return calls is not None and calls < _SETTLING_CALLS


def _is_worth_it(situation: Situation, size_after: int) -> bool:
    return situation.used - size_after >= situation.used * _LEAST_SAVING


def _is_at_a_pause(situation: Situation) -> bool:
    return situation.phase in ("idle", "step_finished")


def _cannot_wait(situation: Situation) -> bool:
    return _share(situation) >= _FULL_SHARE or situation.used >= _VERY_COSTLY_SIZE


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
    next_message = _next_call(verdict.cache, now) if verdict.cache else ""
    return " · ".join(filter(None, (next_message, payback(verdict))))


def verdict_lines(verdict: Verdict | None, now: float) -> list[str]:
    """Each fits in 78 columns."""
    if verdict is None:
        return []
    return list(filter(None, (headline(verdict), outlook(verdict), costs(verdict, now))))


def _next_call(cache: CacheState, now: float) -> str:
    """It leads with the price that applies at `now`."""
    if cache.warm_cost is None:
        return ""
    warm = dollars(cache.warm_cost, "~")
    expired = dollars(cache.expired_cost, "~")
    if cache.is_warm(now) is False:
        return f"cache cold: next call {expired}, then {warm}"
    if cache.lifetime is None:
        when = "uncached"
    elif cache.lifetime < ONE_HOUR:
        when = f"after {cache.lifetime // 60} min idle"
    else:
        when = f"after {cache.lifetime // ONE_HOUR} h idle"
    return f"next call {warm}, {expired} {when}"
