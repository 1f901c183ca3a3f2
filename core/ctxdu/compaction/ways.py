"""The three ways to make room: what each leaves, costs and loses."""

from dataclasses import dataclass

from ctxdu.compaction.forecast import TYPICAL_SUMMARY
from ctxdu.compaction.trim import frees_little
from ctxdu.compaction.verdict import Verdict, Way
from ctxdu.model.amounts import counted
from ctxdu.model.fitted import Fit


@dataclass(frozen=True, kw_only=True)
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
    return (
        Outcome(
            way="trim",
            size_after=trim.fitted,
            cost=cost(trim.fitted),
            pays_for="cache rewrite",
            loses=f"{cuts}; frees little" if frees_little(trim) else f"{cuts}; text recallable",
        ),
        Outcome(
            way="compact",
            size_after=verdict.size_after_compaction,
            cost=cost(verdict.size_after_compaction, has_summary=True),
            pays_for="summary, cache",
            loses="what the summary omits",
        ),
        Outcome(
            way="handoff",
            size_after=verdict.size_after_handoff,
            cost=cost(verdict.size_after_handoff),
            pays_for="new cache",
            loses="all but a quoted brief",
        ),
    )
