"""Turns the chosen remedies into edits, and says why it leaves any out."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from ctxdu.model.review import Finding, Patch
from ctxdu.sources.project.patching import edits
from ctxdu.sources.project.patching.project import Project
from ctxdu.sources.project.patching.refusal import RefusedError
from ctxdu.sources.project.patching.workspace import Workspace

Edit = Callable[[Project, Workspace, Finding], object]


@dataclass
class EditPlan:
    workspace: Workspace
    refused: dict[str, str] = field(default_factory=dict)
    """Why a remedy is left out, by its finding's id."""

    def patch(self, findings: Sequence[Finding]) -> Patch:
        workspace = self.workspace
        edited = sorted(workspace.edited.items())
        diffs = {workspace.name_of(path): workspace.diff(file) for path, file in edited}
        return Patch(
            text="".join(diff.text for diff in diffs.values()),
            applied=tuple(one.id for one in findings if one.id not in self.refused),
            refused=self.refused,
            narrowed=tuple(name for name, diff in diffs.items() if diff.avoids_a_secret),
        )


def plan_of(project: Project, findings: Sequence[Finding]) -> EditPlan:
    plan = EditPlan(project.workspace())
    # Moves go first, so that a repeat inside a moved section moves with it.
    for finding in sorted(findings, key=lambda one: (one.action != "move", one.location.line)):
        if finding.action != "hide" and (cause := _attempt(project, plan.workspace, finding, edit)):
            plan.refused[finding.id] = cause
    _hide(project, plan, [finding for finding in findings if finding.action == "hide"])
    return plan


def edit(project: Project, workspace: Workspace, finding: Finding) -> str:
    """Makes any remedy's edits but a hiding. Returns the text that it leaves in place."""
    path = Path(finding.location.path)
    if finding.obstacle:
        raise RefusedError(finding.obstacle)
    if finding.action == "move":
        return edits.move_section(workspace, path, finding.location.line)
    if finding.action == "delete":
        edits.delete_passages(workspace, path, finding.passages)
    elif finding.settings:
        _by_settings(project, workspace, finding)
    else:
        raise RefusedError("it needs your judgement")
    return ""


def _attempt(project: Project, workspace: Workspace, finding: Finding, change: Edit) -> str:
    """Returns why it failed, if it did."""
    try:
        with workspace.all_or_nothing():
            change(project, workspace, finding)
    except RefusedError as refusal:
        return str(refusal)
    return ""


def _hide(project: Project, plan: EditPlan, findings: list[Finding]) -> None:
    """Clients differ, so each way is tried, and kept for the skills that it really hides."""
    causes: dict[str, str] = {}
    for way in (_by_settings, _by_front_matter, _by_policy):
        trial = plan.workspace.copy()
        tried = []
        for finding in findings:
            if cause := _attempt(project, trial, finding, way):
                causes.setdefault(finding.id, cause)
            else:
                tried.append(finding)
        if not tried:
            continue
        still_listed = {str(entry.path) for entry in project.after(trial).startup.listing}
        hidden = set()
        for finding in tried:
            is_hidden = finding.location.path not in still_listed
            if is_hidden and not _attempt(project, plan.workspace, finding, way):
                hidden.add(finding.id)
        findings = [finding for finding in findings if finding.id not in hidden]
    for finding in findings:
        if project.site.scope(Path(finding.location.path)) == "project":
            plan.refused[finding.id] = causes.get(finding.id, "no edit that was tried hides it")
        else:
            plan.refused[finding.id] = "the skill is outside the repository"


def _by_settings(project: Project, workspace: Workspace, finding: Finding) -> None:
    edits.add_settings(workspace, project.settings_path, finding.settings)


def _by_front_matter(project: Project, workspace: Workspace, finding: Finding) -> None:
    edits.hide_by_front_matter(workspace, Path(finding.location.path))


def _by_policy(project: Project, workspace: Workspace, finding: Finding) -> None:
    edits.hide_by_policy(workspace, Path(finding.location.path))
