"""What the chosen remedies would do: their patch, their savings, and the texts that they leave.

The client's own loading rules run on the edited files, so that a preview cannot differ from them.
"""

import contextlib
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from ctxdu.clients.startup.rules import Startup, StartupRules
from ctxdu.clients.startup.site import Site
from ctxdu.io import files
from ctxdu.io.encoding import plain_newlines
from ctxdu.model.context import Count, Item
from ctxdu.model.review import Finding, Patch, Revision
from ctxdu.sources.project import edits, items
from ctxdu.sources.project.diff import RefusedError
from ctxdu.sources.project.edits import Workspace


@dataclass(frozen=True, kw_only=True)
class Project:
    """What one client loads in one folder."""

    site: Site
    startup: Startup
    rules: StartupRules

    @property
    def settings_path(self) -> Path:
        return files.joined(self.site.folder, self.rules.settings_file)

    @property
    def has_cut_text(self) -> bool:
        """Whether a cap cuts a file that is loaded, so that removing text lets more in."""
        listed = {entry.path for entry in self.startup.listing}
        caps = (loss for loss in self.site.losses if loss.breaks_cap and loss.path not in listed)
        return any(loss.code != "listing-overflow" for loss in caps)

    def workspace(self) -> Workspace:
        return Workspace(files.up_to_repository(self.site.root)[-1])

    def after(self, workspace: Workspace) -> "Project":
        if not workspace.edited:
            return self
        texts = {str(path): plain_newlines(file.text) for path, file in workspace.edited.items()}
        site = replace(self.site, edited=texts, looks_below=False)
        return replace(self, site=site, startup=self.rules.load(site))

    def sections(self) -> dict[str, tuple[Item, ...]]:
        return items.sections_by_component(self.site, self.startup)


_Edit = Callable[[Project, Workspace, Finding], object]


def patch_for(project: Project, findings: Sequence[Finding], remedies: frozenset[str]) -> Patch:
    chosen = [finding for finding in findings if finding.id in remedies]
    workspace, refused = _apply(project, chosen)
    edited = sorted(workspace.edited.items())
    diffs = {workspace.name_of(path): workspace.diff(file) for path, file in edited}
    return Patch(
        text="".join(diff.text for diff in diffs.values()),
        applied=tuple(one.id for one in chosen if one.id not in refused),
        refused=refused,
        narrowed=tuple(name for name, diff in diffs.items() if diff.avoids_a_secret),
    )


def _apply(project: Project, findings: Sequence[Finding]) -> tuple[Workspace, dict[str, str]]:
    """The edited files, and why a remedy is left out, by its finding's id."""
    workspace = project.workspace()
    refused = {}
    # Moves go first, so that a repeat inside a moved section moves with it.
    for finding in sorted(findings, key=lambda one: (one.action != "move", one.location.line)):
        if finding.action != "hide" and (cause := _attempt(project, workspace, finding, _edit)):
            refused[finding.id] = cause
    to_hide = [finding for finding in findings if finding.action == "hide"]
    return workspace, refused | _hide(project, workspace, to_hide)


def _edit(project: Project, workspace: Workspace, finding: Finding) -> str:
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


def _attempt(project: Project, workspace: Workspace, finding: Finding, change: _Edit) -> str:
    """Returns why it failed, if it did."""
    try:
        with workspace.all_or_nothing():
            change(project, workspace, finding)
    except RefusedError as refusal:
        return str(refusal)
    return ""


def _hide(project: Project, workspace: Workspace, findings: list[Finding]) -> dict[str, str]:
    """Clients differ, so each way is tried, and kept for the skills that it really hides.

    Returns why the others stay.
    """
    causes: dict[str, str] = {}
    ways: tuple[_Edit, ...] = (
        _by_settings,
        lambda _, trial, one: edits.hide_by_front_matter(trial, Path(one.location.path)),
        lambda _, trial, one: edits.hide_by_policy(trial, Path(one.location.path)),
    )
    for way in ways:
        trial = workspace.copy()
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
            if is_hidden and not _attempt(project, workspace, finding, way):
                hidden.add(finding.id)
        findings = [finding for finding in findings if finding.id not in hidden]
    refused = {}
    for finding in findings:
        if project.site.scope(Path(finding.location.path)) == "project":
            refused[finding.id] = causes.get(finding.id, "no edit that was tried hides it")
        else:
            refused[finding.id] = "the skill is outside the repository"
    return refused


def _by_settings(project: Project, workspace: Workspace, finding: Finding) -> None:
    edits.add_settings(workspace, project.settings_path, finding.settings)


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
        after = project.startup.listing_without({Path(finding.location.path)})
        before = project.startup.listing
        return size(one.entry + "\n" for one in before) - size(one.entry + "\n" for one in after)
    if finding.action is None:
        return finding.tokens
    workspace = project.workspace()
    try:
        left = _edit(project, workspace, finding)
    except RefusedError:
        return finding.tokens  # It is made by hand, and what that leaves behind is not known.
    # Loading again is slow, so it is kept for where other text can come in or go out too.
    may_import = any("@" in text for _, text in finding.cuts)
    if project.has_cut_text or may_import:
        return size_of_sections(project) - size_of_sections(project.after(workspace))
    return finding.tokens - count(left)


def revision_for(
    project: Project,
    before: Mapping[str, Sequence[Item]],
    findings: Sequence[Finding],
    remedies: frozenset[str],
    drops: frozenset[str],
) -> Revision:
    chosen = [finding for finding in findings if finding.id in remedies]
    workspace, refused = _apply(project, chosen)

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
                    edits.delete_section(workspace, path, item.location.line)
    revised = project.after(workspace)

    listing = list(items.listing_items(revised.site, revised.startup.listing_without(unlisted)))
    gone = drops | {id for finding in hidden for id, _ in finding.cuts}
    texts = _by_earlier_id(before["skill_index"], listing, gone)
    if workspace.edited:
        for name, sections in revised.sections().items():
            texts |= _by_earlier_id(before[name], sections, drops if project.has_cut_text else ())
    edited = [one for one in chosen if one.action and one.id not in refused]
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
