"""Whether to carry on, trim, compact or hand off: the rule (`judge`) and the words."""

import math
from collections import Counter
from typing import Literal, NamedTuple

from ctxdu.compaction.forecast import TYPICAL_SUMMARY, size_after_compaction, size_after_handoff
from ctxdu.compaction.situation import Situation, situation_of
from ctxdu.model.amounts import counted, thousands
from ctxdu.model.context import Component, Context
from ctxdu.model.spend import ONE_HOUR, CacheState, dollars
from ctxdu.model.text import one_line, title_of

Way = Literal["continue", "trim", "compact", "handoff"]

# All chosen, not fitted.
_URGENT_SHARE = 0.9  # Of the size at which the client compacts. One large result can cross it.
_URGENT_CALLS = 5  # Too few to finish a step in.
_FEW_CALLS = 20  # About one step's worth.
_FILLING_SHARE = 0.6  # From here on the next step may not fit, so a pause is worth using.
_FULL_SHARE = 0.8  # From here on a better moment may not come in time.
_COSTLY_SIZE = 200_000  # Every call pays for all of it, however large the window is.
_VERY_COSTLY_SIZE = 350_000
_LEAST_SAVING = 0.3  # Of the context. Less does not repay the lost detail and the cold cache.
LITTLE_TRIM = 0.1  # Of the context. Less does not repay writing the cache anew.
_SETTLING_CALLS = 5  # After a compaction, the agent is still reading back what it needs.

_ACTIONS: dict[Way, str] = {
    "continue": "Carry on",
    "trim": "Trim now",
    "compact": "Compact now",
    "handoff": "Hand off",
}
_PAUSES = {"step_finished": ", and a step is finished", "idle": ", and the agent is waiting"}
_MOST_CALLS_SHOWN = 100  # The recent pace says nothing of a future that distant.
_CONTENTS = {
    "system": "the client's own prompt",
    "tools": "lists of tools",
    "skill_index": "the list of skills",
    "plan": "plans",
    "working_memory": "the summary and memory",
    "unattributed": "text that is not logged",
}
_LEAST_SECOND_CAUSE = 0.1  # Of the context.
_TOOL_WIDTH = 14


class Verdict(NamedTuple):
    way: Way
    reason: str
    """One short sentence."""
    calls_left: int | None
    """Until automatic compaction, at the recent pace."""
    is_urgent: bool
    """Automatic compaction is near."""
    size_after_compaction: int = 0
    size_after_handoff: int = 0
    """These two estimates, and what follows, need the whole window. They have no say in `way`."""
    cache: CacheState | None = None
    payback_calls: int | None = None
    """After how many calls a compaction has paid for itself. None if never, or not known."""
    cause: str = ""
    """What fills the window most, as a sentence."""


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
    """None unless it is a transcript. `used` is the client's own size, which its log may lag."""
    situation, usage = situation_of(context), context.facts.usage
    if situation is None or usage is None:
        return None
    size = max(used or 0, usage.used)
    if size > max(usage.used, situation.used):
        situation = situation._replace(used=size, messages=situation.messages + size - usage.used)
    cache = context.facts.bill.cache if context.facts.bill else None
    size_after = size_after_compaction(context)
    return judge(situation, context.budget or usage.total)._replace(
        size_after_compaction=size_after,
        size_after_handoff=size_after_handoff(context),
        cache=cache,
        payback_calls=_payback_calls(size, size_after, cache),
        cause=_main_cause(context, usage.used),
    )


def _main_cause(context: Context, used: int) -> str:
    """By component, since many small items can fill a window as well as one large one."""
    largest = sorted(context.components, key=_size, reverse=True)
    if not largest or not _size(largest[0]):
        return ""
    first, *others = largest
    words = f"{_amount(first)} is {_contents(first)}{_main_tool(first)}"
    if others and _size(others[0]) >= used * _LEAST_SECOND_CAUSE:
        words += f", and {_amount(others[0])} {_contents(others[0])}"
    return f"{words}."


def _size(component: Component) -> int:
    return sum(item.size or 0 for item in component.items)


def _amount(component: Component) -> str:
    is_estimate = any(item.basis == "estimated" and item.size for item in component.items)
    return ("~" if is_estimate else "") + thousands(_size(component))


def _contents(component: Component) -> str:
    return _CONTENTS.get(component.name, title_of(component.name))


def _main_tool(component: Component) -> str:
    sizes: Counter[str] = Counter()
    for item in component.items:
        sizes[item.facets.get("tool", "")] += item.size or 0
    tool, size = sizes.most_common(1)[0]
    name = one_line(tool.rpartition("__")[2], _TOOL_WIDTH)
    return f" (mostly {name})" if tool and size * 2 > _size(component) else ""


def judge(situation: Situation, compacts_at: int) -> Verdict:
    """`compacts_at` is the size at which the client compacts by itself."""
    room = _Room(situation.used, compacts_at, situation.growth_per_call)
    way, reason = _advice(situation, room)
    return Verdict(way=way, reason=reason, calls_left=room.calls_left, is_urgent=room.is_urgent)


def is_short_of_room(situation: Situation, compacts_at: int) -> bool:
    """Unless it is, the calls alone decide the verdict."""
    return bool(_Room(situation.used, compacts_at, situation.growth_per_call).pressure)


def _is_worth_it(before: int, after: int) -> bool:
    return before - after >= before * _LEAST_SAVING


class _Room(NamedTuple):
    used: int
    compacts_at: int
    growth_per_call: int | None = None

    @property
    def share(self) -> float:
        return self.used / max(1, self.compacts_at)

    @property
    def calls_left(self) -> int | None:
        left = self.compacts_at - self.used
        if left <= 0:
            return 0
        return left // self.growth_per_call if self.growth_per_call else None

    def fills_within(self, calls: int) -> bool:
        return self.calls_left is not None and self.calls_left <= calls

    @property
    def is_urgent(self) -> bool:
        if self.share >= _URGENT_SHARE:
            return True
        return self.fills_within(_URGENT_CALLS) and self.share >= _FILLING_SHARE

    @property
    def cannot_wait(self) -> bool:
        return self.share >= _FULL_SHARE or self.used >= _VERY_COSTLY_SIZE

    @property
    def pressure(self) -> str:
        """Why room should be made, as the start of a sentence. Empty if there is no need."""
        if self.is_urgent:
            return "Auto-compaction is near"
        if self.used >= _COSTLY_SIZE:
            return f"Each call costs {thousands(self.used)} tokens"
        is_filling_fast = self.fills_within(_FEW_CALLS) and self.share >= _FILLING_SHARE / 2
        return "Room is running low" if self.share >= _FILLING_SHARE or is_filling_fast else ""


def _advice(situation: Situation, room: _Room) -> tuple[Way, str]:
    calls = situation.calls_since_compaction
    if calls is not None and calls < _SETTLING_CALLS and not room.is_urgent:
        return "continue", "It has only just been compacted."
    if not room.pressure:
        is_roomy = room.share < _FILLING_SHARE * 2 / 3
        return "continue", "There is plenty of room." if is_roomy else "There is still room."
    if not _is_worth_it(room.used, room.used - situation.messages + TYPICAL_SUMMARY):
        if room.is_urgent:
            return "handoff", "It is nearly full, and a trim or a summary would free little."
        return "continue", "A trim or a summary would free little of this."
    if not room.is_urgent:
        if situation.phase == "editing":
            return "continue", "An edit is under way; make room once it is finished."
        if situation.phase == "working" and not room.cannot_wait:
            return "continue", "A step is under way; make room once it is finished."
    return _way_to_make_room(situation, room)


def _way_to_make_room(situation: Situation, room: _Room) -> tuple[Way, str]:
    """A trim loses least, so it comes first. A summary of a summary loses most."""
    trimmed = _Room(room.used - situation.trimmable, room.compacts_at)
    if situation.trimmable < room.used * LITTLE_TRIM:
        drawback = "a trim would free little"
    elif trimmed.pressure or not _is_worth_it(room.used, trimmed.used):
        drawback = "a trim would leave too much"
    else:
        return "trim", f"{room.pressure}{_PAUSES.get(situation.phase, '')}."
    way: Way = "compact" if situation.calls_since_compaction is None else "handoff"
    return way, f"{room.pressure}, and {drawback}."


def _payback_calls(used: int, size_after: int, cache: CacheState | None) -> int | None:
    """A compaction reads the prompt, writes a summary and fills the cache anew. Then it saves."""
    if cache is None or cache.rates is None:
        return None
    rates = cache.rates
    saving_per_call = (used - size_after) * rates.cache_read
    if saving_per_call <= 0:
        return None
    summarising = used * rates.cache_read + TYPICAL_SUMMARY * rates.output
    refilling = size_after * (rates.writing(cache.lifetime) - rates.cache_read)
    return math.ceil((summarising + refilling) / saving_per_call)


def action_words(verdict: Verdict) -> str:
    return _ACTIONS[verdict.way]


def headline(verdict: Verdict) -> str:
    """What to do, and why."""
    return f"{action_words(verdict)}. {verdict.reason}"


def calls_left(verdict: Verdict) -> str:
    """Empty if the pace is not known, or the end is too far off to matter."""
    calls = verdict.calls_left
    if calls is None or calls > _MOST_CALLS_SHOWN:
        return ""
    if calls == 0:
        return "no calls left"
    return f"~{counted(calls, 'call')} left"


def verdict_lines(verdict: Verdict | None, now: float) -> list[str]:
    """Each fits in 78 columns."""
    if verdict is None:
        return []
    after = (
        f"~{thousands(verdict.size_after_compaction)} tokens after compacting · "
        f"~{thousands(verdict.size_after_handoff)} after a handoff"
    )
    outlook = " · ".join(filter(None, (calls_left(verdict), after)))
    lines = (headline(verdict), verdict.cause, outlook, next_call(verdict.cache, now))
    return list(filter(None, lines))


def next_call(cache: CacheState | None, now: float) -> str:
    """It leads with the price that applies at `now`. Empty without a price."""
    if cache is None or cache.warm_cost is None:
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
