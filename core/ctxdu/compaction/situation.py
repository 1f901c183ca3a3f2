"""The figures that a verdict rests on.

They are the provider's sizes and the lengths of texts, in the present window alone. No tokenizer
and no earlier window has a say, so a quick reading of a log gives the same as a full one.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from ctxdu.model.context import Context, Item
from ctxdu.model.spend import CallLog, PaidCall
from ctxdu.model.work import Phase

# Chosen: enough calls that one large result does not set the pace.
_RECENT_CALLS = 20
_FEWEST_CALLS = 4

_CHARACTERS_A_TOKEN = 4  # Few tokens are longer, so this gives the least that a text can take.
_TRIMMED_ROLES = ("call", "result", "reply", "thinking", "notice", "plan")
_MESSAGE_ROLES = (*_TRIMMED_ROLES, "request")
_ARRIVING_ROLES = ("request", "result", "notice")
_STUB_LENGTH = 150  # Chosen: about the characters that a trim leaves of an item, at the least.
_LARGE_ARRIVAL = 20_000  # Chosen, in characters. Less can wait for the next call to measure it.
_SHARE_KEPT = 1 / 3  # What a trim aims to keep of the messages.


class Situation(NamedTuple):
    used: int
    """The last prompt, its answer, and anything large that has arrived since."""
    messages: int
    """The part of that which a summary would replace."""
    trimmable: int = 0
    """About what a trim would free."""
    growth_per_call: int | None = None
    """At the recent pace. None if too few calls show it."""
    calls_since_compaction: int | None = None
    """None if the window did not begin with a compaction."""
    phase: Phase = "working"


def situation_after(calls: Sequence[PaidCall], phase: Phase, *, is_compacted: bool) -> Situation:
    """From the calls of the present window, which show whether room is short."""
    prompts = [call.prompt for call in calls]
    used = calls[-1].prompt + (calls[-1].output or 0) if calls else 0
    return Situation(
        used=used,
        messages=used - min(prompts, default=0),
        growth_per_call=_growth_per_call(prompts),
        calls_since_compaction=len(calls) if is_compacted else None,
        phase=phase,
    )


def situation_of(context: Context) -> Situation | None:
    """With what the texts show of the ways to make room. None unless it is a transcript."""
    transcript, log = context.facts.transcript, context.facts.calls
    if transcript is None or log is None:
        return None
    is_compacted = transcript.calls_since_compaction is not None
    calls = _present_calls(log, transcript.calls_since_compaction)
    situation = situation_after(calls, transcript.phase, is_compacted=is_compacted)

    items = [item for item in context.items() if item.role in _MESSAGE_ROLES]
    length = sum(len(item.text) for item in items)
    least = length // _CHARACTERS_A_TOKEN
    arrived = _tokens_arrived(items)
    used = situation.used + arrived if calls else least
    messages = min(used, max(situation.messages + arrived, least))
    share = min(1 - _SHARE_KEPT, sum(map(_trimmable_length, items)) / max(1, length))
    return situation._replace(used=used, messages=messages, trimmable=round(messages * share))


def is_large_arrival(texts: Iterable[str]) -> bool:
    """Whether what was logged since the last call counts before a call has measured it."""
    return sum(map(len, texts)) >= _LARGE_ARRIVAL


def _tokens_arrived(items: Sequence[Item]) -> int:
    texts = [item.text for item in items if item.role in _ARRIVING_ROLES and item.carried == 0]
    return sum(map(len, texts)) // _CHARACTERS_A_TOKEN if is_large_arrival(texts) else 0


def _present_calls(log: CallLog, since_compaction: int | None) -> Sequence[PaidCall]:
    first = 0 if since_compaction is None else log.shown - since_compaction
    return log.on_branch[first : log.shown]


def _trimmable_length(item: Item) -> int:
    return max(0, len(item.text) - _STUB_LENGTH) if item.role in _TRIMMED_ROLES else 0


def _growth_per_call(prompts: Sequence[int]) -> int | None:
    """The mean of the latest calls. A prompt that shrank is left out."""
    steps = pairwise(prompts[-_RECENT_CALLS - 1 :])
    growths = [later - earlier for earlier, later in steps if later > earlier]
    if len(growths) < _FEWEST_CALLS:
        return None
    return sum(growths) // len(growths)
