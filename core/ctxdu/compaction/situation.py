"""The figures that a verdict rests on, taken from a transcript's context."""

from ctxdu.compaction.forecast import size_after_compaction, size_after_handoff
from ctxdu.compaction.verdict import judge
from ctxdu.model import Context
from ctxdu.model.verdict import Situation, Verdict


def verdict_on(context: Context) -> Verdict | None:
    """None unless it is a transcript."""
    situation = situation_of(context)
    return judge(situation) if situation else None


def situation_of(context: Context) -> Situation | None:
    transcript = context.facts.transcript
    usage = context.facts.usage
    if transcript is None or usage is None:
        return None
    work = context.facts.work
    return Situation(
        used=usage.used,
        compacts_at=context.budget or transcript.window,
        size_after_compaction=size_after_compaction(context),
        size_after_handoff=size_after_handoff(context),
        growth_per_call=transcript.growth_per_call,
        compactions=transcript.compactions,
        calls_since_compaction=transcript.calls_since_compaction,
        phase=getattr(work, "phase", "working"),
        can_say_what_to_keep=transcript.compact_takes_text,
        at_stake=sum(todo.is_open for todo in work.todos),
    )
