"""What a trim keeps when the user sets no size, and whether it is worth making."""

from dataclasses import replace

from ctxdu.fit import fit
from ctxdu.model.errors import InputError
from ctxdu.model.fitted import Fit
from ctxdu.sources.transcript.ladders import SHARE_KEPT, WindowLadders
from ctxdu.sources.transcript.live import TranscriptContext

# All chosen.
_NEWEST_STEPS = 2
_LEAST_SHARE_OF_THE_WORK = 0.2  # Long messages that cannot be cut must not crowd out all the rest.
_LITTLE = 0.1  # Of the context. Less does not repay writing the cache anew.

_MESSAGES = ("request", "reply", "call", "result")


def transcript_of(result: Fit) -> TranscriptContext:
    context = result.context
    if not isinstance(context, TranscriptContext):
        raise InputError(context.name, "it is not an agent's transcript; `ctxdu bundle` can cut it")
    return context


def trimmed(result: Fit) -> Fit:
    context, choices = transcript_of(result), result.choices
    ladders = context.ladders
    if choices.budget is not None:
        return result
    if choices.drops and not choices.trims(context):
        return fit(context, replace(choices, spared=frozenset(ladders.ids) - choices.drops))
    newest = _newest(ladders) - choices.drops
    budget = _default_budget(result, newest | choices.pins)
    preview = fit(context, replace(choices, budget=budget, spared=newest))
    # Nobody asked for this size, so missing it is no shortfall.
    return replace(preview, budget=max(budget, preview.fitted))


def frees_little(preview: Fit) -> bool:
    return preview.used - preview.fitted < preview.used * _LITTLE


def _newest(ladders: WindowLadders) -> frozenset[str]:
    lines = zip(ladders.ids, ladders.lines, ladders.ages, strict=True)
    return frozenset(
        id for id, line, age in lines if age < _NEWEST_STEPS and line.entry.kind != "thinking"
    )


def _default_budget(result: Fit, whole: frozenset[str]) -> int:
    messages = [row for row in result.items() if row.item.role in _MESSAGES]
    cuttable = [row for row in messages if row.item.role != "request" and row.item.id not in whole]
    thinking = [row for row in result.items() if row.item.role == "thinking" and row.item.stub]
    wanted = sum(row.tokens for row in messages) * (1 - SHARE_KEPT)
    most = sum(row.tokens for row in cuttable) * (1 - _LEAST_SHARE_OF_THE_WORK)
    return result.used - int(min(wanted, most)) - sum(r.tokens for r in thinking if not r.pinned)
