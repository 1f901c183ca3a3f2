"""What `check` concludes: its judgement, the growth since a commit, and GitHub's annotations."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from ctxdu.model.fitted import Fit, FittedItem
from ctxdu.model.review import Finding
from ctxdu.model.text import title_of
from ctxdu.outputs.masking import outgoing
from ctxdu.outputs.table import Table, TableRow
from ctxdu.outputs.wording import excesses, figure, has_own_limit

Unsized = Literal["allowed", "usual", "strict"]
"""How much of what cannot be sized fails: none, what could break a budget unseen, or all."""
_HOW_TO_ACCEPT = "To pass without knowing the whole size, give --allow-unsized."

_IN_A_MESSAGE = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_IN_A_PROPERTY = _IN_A_MESSAGE | {":": "%3A", ",": "%2C"}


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
        return has_own_limit(self.result) or bool(
            review and (review.has_caps or review.forbids_findings)
        )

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
        review = self.result.context.facts.review
        if review and review.forbids_findings:
            return ["No finding fails the check. No budget is set."]
        if self.has_a_limit:
            return ["Within the client's own caps. No budget is set."]
        return ["No limit to check against: the client has no caps, and no budget is set."]


def judged(result: Fit, unsized: Unsized) -> Judgement:
    problems = []
    for finding in filter(_fails_check, result.context.facts.causes):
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
    malformed = [
        one
        for one in context.facts.causes
        if one.code == "malformed-settings" and not one.is_forbidden
    ]
    return [
        *(Problem(text=f"cannot be sized: {label}") for label in labels),
        *(Problem(text=f"{one.place}: {one.message}", finding=one) for one in malformed),
    ]


def _fails_check(finding: Finding) -> bool:
    return finding.breaks_cap or finding.is_forbidden or _is_unreadable(finding)


def _is_unreadable(finding: Finding) -> bool:
    return finding.code == "unreadable"


@dataclass(frozen=True)
class Change:
    name: str
    before: int
    after: int
    parts: tuple["Change", ...] = ()

    @property
    def difference(self) -> int:
        return self.after - self.before


def growth(before: Fit | None, after: Fit) -> Change:
    """Of the size after verbosity, which is what `check` holds to its limits."""
    old, new = _items_by_component(before), _items_by_component(after)
    components = (
        _component_change(name, old.get(name, {}), new.get(name, {})) for name in new | old
    )
    return Change("total", before.requested if before else 0, after.requested, tuple(components))


def _items_by_component(result: Fit | None) -> dict[str, dict[str, FittedItem]]:
    components = result.components if result else ()
    return {one.name: {row.item.id: row for row in one.items} for one in components}


def _component_change(name: str, old: dict[str, FittedItem], new: dict[str, FittedItem]) -> Change:
    changes = [
        Change(
            name=row.item.label,
            before=old[id].requested if id in old else 0,
            after=new[id].requested if id in new else 0,
        )
        for id, row in (old | new).items()
    ]
    changed = [change for change in changes if change.difference]
    return Change(
        name=name,
        before=sum(change.before for change in changes),
        after=sum(change.after for change in changes),
        parts=tuple(sorted(changed, key=lambda change: -change.difference)),
    )


def growth_table(total: Change, ref: str, is_estimate: bool) -> Table:
    def figures(change: Change) -> list[str]:
        difference = f"{change.difference:+,}" if change.difference else "0"
        return [figure(change.before, is_estimate), figure(change.after, is_estimate), difference]

    rows = []
    for component in total.parts:
        if component.before or component.after:
            rows.append(TableRow(title_of(component.name), figures(component), ""))
            rows += (
                TableRow(item.name, figures(item), _note_on(item), is_item=True)
                for item in component.parts
            )
    rows.append(TableRow(total.name, figures(total), ""))
    return Table(f"Growth since {ref}", ["Before", "Now", "Change"], rows)


def _note_on(item: Change) -> str:
    if not item.before:
        return "new"
    return "" if item.after else "removed"


def annotations(judgement: Judgement, workspace: Path) -> Iterator[str]:
    """Commands for GitHub Actions. Errors come first, since it shows only the first few."""
    title = f"ctxdu {judgement.client}".strip()
    for problem in judgement.problems:
        if problem.finding:
            yield _about(problem.finding, "error", title, workspace)
        else:
            yield _command("error", {"title": title}, problem.line)
    for warning in judgement.result.warnings:
        yield _command("warning", {"title": title}, warning)
    for finding in judgement.result.context.facts.causes:
        if all(problem.finding is not finding for problem in judgement.problems):
            level = "warning" if finding.kind == "lost" else "notice"
            yield _about(finding, level, title, workspace)


def _about(finding: Finding, level: str, title: str, workspace: Path) -> str:
    properties = {}
    message = f"{finding.message}. {finding.remedy}"
    path = Path(finding.location.path)
    if path.is_relative_to(workspace):
        properties["file"] = path.relative_to(workspace).as_posix()
        properties["line"] = str(finding.location.line)
    else:
        message = f"{finding.place}: {message}"
    properties["title"] = f"{title}: {finding.code}"
    return _command(level, properties, message)


def _command(level: str, properties: dict[str, str], message: str) -> str:
    pairs = (f"{key}={_escaped(value, _IN_A_PROPERTY)}" for key, value in properties.items())
    return f"::{level} {','.join(pairs)}::{_escaped(message, _IN_A_MESSAGE)}"


def _escaped(text: str, escapes: dict[str, str]) -> str:
    return outgoing(text).translate(str.maketrans(escapes))
