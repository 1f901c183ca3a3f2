"""Where a source stands and what to do next, in the words of the screen's first line."""

from dataclasses import dataclass
from typing import Literal

from ctxdu.compaction.verdict import Verdict, action_words
from ctxdu.model.amounts import counted, thousands
from ctxdu.model.fitted import Fit
from ctxdu.model.text import title_of
from ctxdu.outputs.wording import figure

Tone = Literal["good", "warning", "bad", "neutral"]
_KEYS = {"continue": "", "trim": "t", "compact": "c", "handoff": "b"}


@dataclass(frozen=True)
class Advice:
    headline: str
    tone: Tone
    reason: str
    """Keys in it stand between backticks."""
    key: str = ""
    """The key that does what the headline says."""
    outlook: str = ""
    """The line below it."""


def advice_on(result: Fit, verdict: Verdict | None, *, is_subagent: bool = False) -> Advice:
    facts = result.context.facts
    if verdict and facts.timeline and facts.timeline.at:
        return Advice(
            "Looking back",
            "neutral",
            f"This is what call {facts.timeline.at} was sent.",
            outlook="`[` and `]` move by one call · `n` returns to now",
        )
    if verdict and is_subagent:
        reason = "Only its report reaches the parent, so there is nothing to compact."
        return Advice("Subagent", "neutral", reason, outlook=verdict.cause)
    if verdict:
        return _on_a_transcript(result, verdict)
    if facts.trace:
        return _on_a_trace(result)
    if facts.findings:
        return _on_findings(result)
    if facts.review and not _is_over(result):
        reason = f"These {_tokens(result, result.used)} are added to every session."
        return Advice("Nothing to fix", "good", reason)
    return _on_the_budget(result)


def _on_a_transcript(result: Fit, verdict: Verdict) -> Advice:
    tone: Tone = "good" if verdict.way == "continue" else "warning"
    return Advice(
        action_words(verdict),
        "bad" if verdict.is_urgent else tone,
        verdict.reason,
        key=_KEYS[verdict.way],
        outlook=_trim_outlook(result) if result.has_pruning else verdict.cause,
    )


def _trim_outlook(trim: Fit) -> str:
    from ctxdu.compaction.trim import frees_little

    cuts = counted(len(trim.cuts), "cut")
    ending = ", which frees little" if frees_little(trim) else "; their text can be recalled"
    return f"`t` trims it to ~{thousands(trim.fitted)} tokens, with {cuts}{ending}"


def _on_a_trace(result: Fit) -> Advice:
    calls = result.context.facts.trace
    if over := sum(call.tokens > call.budget for call in calls):
        reason = "What is protected does not fit. `[` steps back to them."
        return Advice(f"{counted(over, 'call')} over budget", "bad", reason)
    breaks = [call.cache_break for call in calls if call.cache_break]
    if not breaks:
        reason = "No call broke the cache. `[` steps back through them."
        return Advice("Every call fits", "good", reason)
    rewritten = _tokens(result, sum(one.tokens for one in breaks))
    reason = f"{rewritten} were written again. `{{` goes to the cause."
    return Advice(counted(len(breaks), "cache break"), "warning", reason)


def _on_findings(result: Fit) -> Advice:
    findings = result.context.facts.causes
    chosen = result.choices.remedies
    if ticked := sum(any(part.id in chosen for part in finding.each) for finding in findings):
        reason = f"They leave {_tokens(result, result.fitted)}. `A` copies them as a patch."
        return Advice(f"{ticked} of {len(findings)} ticked", "good", reason)
    lost = sum(finding.tokens for finding in findings if finding.kind == "lost")
    wasted = sum(finding.tokens for finding in findings if finding.kind == "wasted")
    harm = f"{_tokens(result, wasted)} wasted on each call"
    if lost > wasted or not wasted:
        harm = f"{_tokens(result, lost)} never reach the model"
    if not (lost or wasted):
        harm = "Their size in tokens is not known"
    return Advice(
        counted(len(findings), "finding"),
        "bad" if lost > wasted else "warning",
        f"{harm}.",
        outlook="`Space` ticks a remedy and shows its saving; `a` copies it for you to apply.",
    )


def _on_the_budget(result: Fit) -> Advice:
    if result.shortfall:
        reason = f"What must stay is {result.shortfall:,} over. `e` raises the budget."
        return Advice("Cannot fit", "bad", reason)
    remedy = "`b` copies the fitted bundle; `p` shows the cuts."
    if result.excess:
        headline = f"Over budget by {result.excess:,}"
        return Advice(headline, "warning", remedy)
    if _is_over(result):
        worst = max(result.components, key=lambda component: component.excess)
        headline = f"{title_of(worst.name).capitalize()} is {worst.excess:,} over"
        return Advice(headline, "warning", remedy)
    if result.budget is None:
        reason = "`e` sets a budget, to see what would be cut."
        return Advice("No budget", "neutral", reason)
    spare = _tokens(result, result.budget - result.requested)
    return Advice("It fits", "good", f"{spare} to spare. `b` copies the bundle.")


def _is_over(result: Fit) -> bool:
    return bool(result.excess) or any(component.excess for component in result.components)


def _tokens(result: Fit, amount: int) -> str:
    return f"{figure(amount, result.is_estimate)} tokens"
