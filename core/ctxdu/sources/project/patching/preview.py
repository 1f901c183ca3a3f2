"""Gives a project's context its patch, and the texts that it would have after the choices."""

import contextlib
from collections import defaultdict, deque
from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path

from ctxdu.model import Context, Item
from ctxdu.model.review import Finding, Patch, Revision
from ctxdu.sources.project import items
from ctxdu.sources.project.patching import edits
from ctxdu.sources.project.patching.plan import plan_of
from ctxdu.sources.project.patching.project import Project
from ctxdu.sources.project.patching.refusal import RefusedError
from ctxdu.sources.project.patching.savings import ranked

_REVISIONS_REMEMBERED = 8  # Chosen: enough for undo, and for a change of budget or pin.


def with_remedies(context: Context, project: Project) -> Context:
    review = context.facts.review
    assert review is not None
    findings = ranked(project, review.findings, context.tokenizer.count)
    review = replace(
        review,
        findings=findings,
        patch=partial(_patch, project, findings),
        revise=lru_cache(_REVISIONS_REMEMBERED)(partial(_revise, project, context, findings)),
    )
    return replace(context, facts=context.facts._replace(review=review))


def _patch(project: Project, findings: Sequence[Finding], remedies: frozenset[str]) -> Patch:
    chosen = [finding for finding in findings if finding.id in remedies]
    return plan_of(project, chosen).patch(chosen)


def _revise(
    project: Project,
    context: Context,
    findings: Sequence[Finding],
    remedies: frozenset[str],
    drops: frozenset[str],
) -> Revision:
    chosen = [finding for finding in findings if finding.id in remedies]
    plan = plan_of(project, chosen)
    before = {component.name: component.items for component in context.components}

    # A skill that no patch can hide is still previewed, since the user can hide it by hand.
    hidden = [finding for finding in chosen if finding.action == "hide"]
    unlisted = {Path(finding.location.path) for finding in hidden}
    for item in before["skill_index"]:
        if item.id in drops and item.location:
            unlisted.add(Path(item.location.path))
    if project.has_cut_text:
        for item in (*before["instructions"], *before["working_memory"]):
            if item.id in drops and item.location:
                with contextlib.suppress(RefusedError):
                    path = Path(item.location.path)
                    edits.delete_section(plan.workspace, path, item.location.line)
    revised = project.after(plan.workspace)

    listing = list(items.listing_items(revised.site, revised.listing(without=unlisted)))
    gone = drops | {id for finding in hidden for id, _ in finding.cuts}
    texts = _by_earlier_id(before["skill_index"], listing, gone)
    if plan.workspace.edited:
        for name, sections in revised.sections().items():
            texts |= _by_earlier_id(before[name], sections, drops if project.has_cut_text else ())
    edited = [one for one in chosen if one.action and one.id not in plan.refused]
    return Revision(texts=texts, covered=frozenset(one.id for one in (*edited, *hidden)))


def _by_earlier_id(
    before: Sequence[Item], after: Sequence[Item], gone: Collection[str]
) -> dict[str, str]:
    """The new texts under the old ids. Text that was not loaded before joins the item above it."""
    texts = dict.fromkeys((item.id for item in before), "")
    staying = [item for item in before if item.id not in gone]
    if not staying:
        return texts
    # An id's number changes when an item of the same name goes, so they are matched by name.
    waiting: dict[str, deque[str]] = defaultdict(deque)
    for item in staying:
        waiting[item.label].append(item.id)
    id = staying[0].id
    for item in after:
        if namesakes := waiting[item.label]:
            id = namesakes.popleft()
        if texts[id] and not texts[id].endswith("\n"):
            texts[id] += "\n"
        texts[id] += item.text
    return texts
