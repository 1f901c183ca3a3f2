"""What `check` concludes about one fit."""

from dataclasses import dataclass

from ctxdu.model.fitted import Fit
from ctxdu.model.review import Finding
from ctxdu.outputs.wording import excesses, has_own_limit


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
            return [problem.line for problem in self.problems]
        if has_own_limit(self.result):
            return ["Within budget."]
        if self.has_a_limit:
            return ["Within the client's own caps. No budget is set."]
        return ["No limit to check against: the client has no caps, and no budget is set."]


def judged(result: Fit, *, strict: bool) -> Judgement:
    problems = []
    for finding in filter(fails_check, result.context.facts.findings):
        prefix = "over budget: " if finding.breaks_cap else ""
        text = f"{finding.place}: {finding.message}"
        problems.append(Problem(text=text, prefix=prefix, finding=finding))
    problems += [Problem(text=text, prefix="over budget: ") for text in excesses(result)]
    if strict:
        problems += [Problem(text=f"cannot be sized: {label}") for label in result.context.unsized]
    return Judgement(result=result, problems=tuple(problems))


def fails_check(finding: Finding) -> bool:
    return finding.breaks_cap or _is_unreadable(finding)


def _is_unreadable(finding: Finding) -> bool:
    return finding.code == "unreadable"
