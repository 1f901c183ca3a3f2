"""The three ways to make room: what each leaves, costs and loses."""

from dataclasses import dataclass

from ctxdu.compaction.forecast import TYPICAL_SUMMARY
from ctxdu.compaction.trim import frees_little
from ctxdu.compaction.verdict import Verdict, Way
from ctxdu.model.amounts import counted
from ctxdu.model.fitted import Fit


@dataclass(frozen=True)
class Outcome:
    way: Way
    size_after: int
    cost: float | None
    """In dollars, paid once. None without a price."""
    pays_for: str
    loses: str


def outcomes(trim: Fit, verdict: Verdict) -> tuple[Outcome, ...]:
    """Each way fills the cache anew. A compaction also reads the prompt and writes a summary."""
    cache = verdict.cache

    def cost(size_after: int, *, has_summary: bool = False) -> float | None:
        if cache is None or cache.rates is None:
            return None
        rates = cache.rates
        summarising = trim.used * rates.cache_read + TYPICAL_SUMMARY * rates.output
        return size_after * rates.writing(cache.lifetime) + (summarising if has_summary else 0)

    cuts = counted(len(trim.cuts), "cut")
    trim_loses = f"{cuts}; frees little" if frees_little(trim) else f"{cuts}; text recallable"
    summary, handoff = verdict.size_after_compaction, verdict.size_after_handoff
    summary_cost = cost(summary, has_summary=True)
    return (
        Outcome("trim", trim.fitted, cost(trim.fitted), "cache rewrite", trim_loses),
        Outcome("compact", summary, summary_cost, "summary, cache", "what the summary omits"),
        Outcome("handoff", handoff, cost(handoff), "new cache", "all but a quoted brief"),
    )
