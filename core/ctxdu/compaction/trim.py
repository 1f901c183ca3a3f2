"""What a trim keeps when the user sets no size, and whether it is worth making."""

from dataclasses import replace

from ctxdu.compaction.verdict import LITTLE_TRIM
from ctxdu.fit import fit
from ctxdu.model.errors import InputError
from ctxdu.model.fitted import Fit
from ctxdu.sources.transcript.ladders import WindowLadders
from ctxdu.sources.transcript.live import TranscriptContext

# Tuned on real transcripts, where the two together keep a third. The second is of the agent's older
# work, which long messages that stay whole must not crowd out.
_SHARE_OF_THE_MESSAGES = 0.27
_LEAST_SHARE_OF_THE_WORK = 0.26
_NEWEST_STEPS = 2  # Chosen: the one in hand, and the one that led to it.

_NO_TRANSCRIPT = (
    "it is not an agent's transcript, and no session was found for it; "
    "`ctxdu sessions` lists them, and `ctxdu bundle` cuts other text"
)


def transcript_of(result: Fit) -> TranscriptContext:
    context = result.context
    if not isinstance(context, TranscriptContext):
        raise InputError(context.name, _NO_TRANSCRIPT)
    return context


def trimmed(result: Fit) -> Fit:
    context, choices = transcript_of(result), result.choices
    ladders = context.ladders
    if choices.budget is not None:
        return result
    if choices.drops and not choices.trims(context):
        return fit(context, replace(choices, spared=frozenset(ladders.ids) - choices.drops))
    newest = _newest(ladders) - choices.drops
    budget = _default_budget(result, ladders, newest | choices.pins)
    preview = fit(context, replace(choices, budget=budget, spared=newest))
    # Nobody asked for this size, so missing it is no shortfall.
    return replace(preview, budget=max(budget, preview.fitted))


def frees_little(preview: Fit) -> bool:
    return preview.used - preview.fitted < preview.used * LITTLE_TRIM


def _newest(ladders: WindowLadders) -> frozenset[str]:
    lines = zip(ladders.ids, ladders.lines, ladders.ages, strict=True)
    return frozenset(
        id for id, line, age in lines if age < _NEWEST_STEPS and line.entry.kind != "thinking"
    )


def _default_budget(result: Fit, ladders: WindowLadders, whole: frozenset[str]) -> int:
    """The share is of the visible messages. Thinking that may go comes on top."""
    messages = work = thinking = 0
    for index, (id, line) in enumerate(zip(ladders.ids, ladders.lines, strict=True)):
        cuts = ladders.of(index)
        if cuts is None:
            continue
        if line.entry.kind == "thinking":
            thinking += 0 if id in whole else line.tokens
        elif cuts.is_work or line.entry.kind == "request" or line.entry.invoked_skill:
            messages += cuts.text_size
            work += cuts.text_size if cuts.is_work and id not in whole else 0
    saving = min(messages * (1 - _SHARE_OF_THE_MESSAGES), work * (1 - _LEAST_SHARE_OF_THE_WORK))
    return result.used - thinking - int(saving)
