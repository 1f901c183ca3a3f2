"""The figures that a verdict rests on, taken from a transcript's context."""

from ctxdu.compaction.forecast import size_after_compaction, size_after_handoff
from ctxdu.compaction.verdict import judge
from ctxdu.model import Context
from ctxdu.model.facts import Timeline, Transcript
from ctxdu.model.verdict import Situation, Verdict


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
