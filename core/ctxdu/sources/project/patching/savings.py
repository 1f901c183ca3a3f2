"""What each remedy would really save, if it were the only one applied."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from ctxdu.model import Count
from ctxdu.model.review import Finding
from ctxdu.sources.project.patching.plan import edit
from ctxdu.sources.project.patching.project import Project
from ctxdu.sources.project.patching.refusal import RefusedError


def ranked(project: Project, findings: Sequence[Finding], count: Count) -> tuple[Finding, ...]:
    """What is lost comes first, by size. What is wasted follows, by real saving."""
    count = cache(count)
    weighed = []
    for finding in findings:
        if finding.kind == "wasted":
            saving = _saving(project, finding, count)
            weighed.append(replace(finding, saving=saving, tokens=max(0, saving)))
        else:
            weighed.append(finding)
    return tuple(sorted(weighed, key=lambda one: (one.kind != "lost", -one.tokens, -one.saving)))


def _saving(project: Project, finding: Finding, count: Count) -> int:
    def size(texts: Iterable[str]) -> int:
        return sum(map(count, texts))

    def size_of_sections(state: Project) -> int:
        return size(item.text for items in state.sections().values() for item in items)

    if finding.action == "hide":
        after = project.listing(without={Path(finding.location.path)})
        before = project.listing()
        return size(one.entry + "\n" for one in before) - size(one.entry + "\n" for one in after)
    if finding.action is None:
        return finding.tokens
    workspace = project.workspace()
    try:
        left = edit(project, workspace, finding)
    except RefusedError:
        return finding.tokens  # It is made by hand, and what that leaves behind is not known.
    # Loading again is slow, so it is kept for where other text can come in or go out too.
    may_import = any("@" in text for _, text in finding.cuts)
    if project.has_cut_text or may_import:
        return size_of_sections(project) - size_of_sections(project.after(workspace))
    return finding.tokens - count(left)
