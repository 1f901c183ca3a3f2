"""Whether to carry on, compact or hand off. `judge` is the whole rule."""

import math

from ctxdu.compaction.forecast import TYPICAL_SUMMARY
from ctxdu.model.amounts import thousands
from ctxdu.model.verdict import Advice, Situation, Verdict
from ctxdu.spend.cache import write_rate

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


def judge(situation: Situation) -> Verdict:
    action, reason = _advice(situation)
    return Verdict(
        action=action,
        reason=reason,
        size_after_compaction=situation.size_after_compaction,
        size_after_handoff=situation.size_after_handoff,
        calls_left=_calls_left(situation),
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


def _calls_left(situation: Situation) -> int | None:
    room = situation.compacts_at - situation.used
    if room <= 0:
        return 0
    if not situation.growth_per_call:
        return None
    return room // situation.growth_per_call


def _fills_within(calls: int, situation: Situation) -> bool:
    calls_left = _calls_left(situation)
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
    refilling = size_after * (write_rate(rates, cache.lifetime) - rates.cache_read)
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
