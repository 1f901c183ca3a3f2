"""What `check` concludes about one fit."""

from dataclasses import dataclass
from typing import Literal

from ctxdu.model.fitted import Fit
from ctxdu.model.review import Finding
from ctxdu.outputs.wording import excesses, has_own_limit

Unsized = Literal["allowed", "usual", "strict"]
"""How much of what cannot be sized fails: none, what could break a budget unseen, or all."""
_HOW_TO_ACCEPT = "To pass without knowing the whole size, give --allow-unsized."


@dataclass(frozen=True, kw_only=True)
class Problem:
    text: str
    """As the JSON has it."""
    prefix: str = ""
    finding: Finding | None = None

    @property
    def line(self) -> str:
        return self.prefix + self.text


@dataclass(frozen=True, kw_only=True)
class Judgement:
    result: Fit
    problems: tuple[Problem, ...]
    advice: tuple[str, ...] = ()

    @property
    def client(self) -> str:
        """Empty unless it is of a project."""
        review = self.result.context.facts.review
        return review.client if review else ""

    @property
    def has_a_limit(self) -> bool:
        review = self.result.context.facts.review
        return has_own_limit(self.result) or bool(review and review.has_caps)

    @property
    def is_incomplete(self) -> bool:
        """Something could not be read, so the figures may be too low."""
        return any(map(_is_unreadable, self.result.context.facts.findings))

    @property
    def conclusion(self) -> list[str]:
        if self.problems:
            return [*(problem.line for problem in self.problems), *self.advice]
        if has_own_limit(self.result):
            if _unknowns(self.result, with_deferred=False):
                return ["Within budget, as far as it can be sized."]
            return ["Within budget."]
        if self.has_a_limit:
            return ["Within the client's own caps. No budget is set."]
        return ["No limit to check against: the client has no caps, and no budget is set."]


def judged(result: Fit, unsized: Unsized) -> Judgement:
    problems = []
    for finding in filter(_fails_check, result.context.facts.findings):
        prefix = "over budget: " if finding.breaks_cap else ""
        text = f"{finding.place}: {finding.message}"
        problems.append(Problem(text=text, prefix=prefix, finding=finding))
    problems += [Problem(text=text, prefix="over budget: ") for text in excesses(result)]
    is_strict = unsized == "strict"
    unknowns = []
    if is_strict or (unsized == "usual" and has_own_limit(result)):
        unknowns = _unknowns(result, with_deferred=is_strict)
    advice = [result.context.how_to_size, None if is_strict else _HOW_TO_ACCEPT]
    return Judgement(
        result=result,
        problems=(*problems, *unknowns),
        advice=tuple(filter(None, advice)) if unknowns else (),
    )


def _unknowns(result: Fit, *, with_deferred: bool) -> list[Problem]:
    """Why the real total may be higher. Settings decide what else is loaded."""
    context = result.context
    labels = [one for one in context.unsized if with_deferred or one not in context.deferred]
    malformed = [one for one in context.facts.findings if one.code == "malformed-settings"]
    return [
        *(Problem(text=f"cannot be sized: {label}") for label in labels),
        *(Problem(text=f"{one.place}: {one.message}", finding=one) for one in malformed),
    ]


def _fails_check(finding: Finding) -> bool:
    return finding.breaks_cap or _is_unreadable(finding)


def _is_unreadable(finding: Finding) -> bool:
    return finding.code == "unreadable"
