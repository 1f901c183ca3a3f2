"""The project's memory: its latest state only, without history or what is resolved."""

import re
from collections import Counter

from ctxdu.io import files
from ctxdu.model.context import Component, Step
from ctxdu.sources.task.builder import ComponentBuilder, CutOrder, nested
from ctxdu.sources.task.documents import document_in
from ctxdu.sources.task.model import TaskFolder
from ctxdu.text.markdown import sections

_PAST = re.compile(
    r"\b(?:history|historical|resolved|completed?|previous|past|archived?|changelog|log|done|legend)\b",
    re.I,
)
_SETTLED_LINE = re.compile(
    r"\s*(?:[-*+]|\d+\.)\s+(?:\[[xX]\]|✅|~~)|.*\|[^\w|]*+(?:resolved|done) *\|", re.I
)
_WORK_ID = re.compile(r"\b(?:FEAT|BUG)-\d+", re.I)
_COVERAGE_STATUS = re.compile(
    r"\|[^\w|]*+(DONE|DEFERRED|PARTIAL|MISSING|PENDING|IN.PROGRESS)\b", re.I
)


def memory_of(folder: TaskFolder) -> Component:
    focus, focus_origin = _read_memory(folder, "current-focus.md")
    if other := _other_work(focus, folder):
        focus = f"(Left out: it is about {other}, not this work.)"
    coverage, coverage_origin = _read_memory(folder, "master-spec-coverage.md")
    listed, deferred_origin = _read_memory(folder, "deferred.md")
    deferred = _deferred_items(folder, listed)
    if not deferred and (focus or coverage or listed):
        deferred = "No deferred items."
        if coverage:  # Its table may still mark some requirements as deferred.
            deferred += " (None are tracked in deferred.md or tickets.)"
    entries = (
        ("Current Focus", _latest_state(focus), focus_origin),
        ("Master Spec Coverage", _coverage_summary(coverage), coverage_origin),
        ("Deferred Items", deferred, deferred_origin),
    )
    built = ComponentBuilder("working_memory")
    for position, (title, text, origin) in enumerate(entries):
        if text:
            shorten = (CutOrder.MEMORY, 0, -position)
            drop = Step((CutOrder.MEMORY, 1, -position), "no room for memory")
            built.document(
                title,
                f"### {title}\n{text}\n\n",
                ranks=[shorten, shorten],
                drop=drop,
                origin=origin,
            )
    built.none_if_empty("Deferred Items")
    return built.component()


def _read_memory(folder: TaskFolder, name: str) -> tuple[str, str]:
    """A memory file's text and its path as shown. Both are empty if there is no such file."""
    for place in (folder.root / ".opencode", folder.root / ".work", folder.path):
        if path := document_in(place / "memory", name):
            return files.read_text(path), files.shown(path, folder.root)
    return "", ""


def _other_work(focus: str, folder: TaskFolder) -> str:
    """The feature or bug that the project's focus is on, if it never names this folder's."""
    own = _WORK_ID.search(folder.path.name.upper())
    named: list[str] = _WORK_ID.findall(focus.upper())
    return named[0] if own and named and own[0] not in named else ""


def _deferred_items(folder: TaskFolder, listed: str) -> str:
    tickets = [
        f"- {task.id}: {task.title} ({task.deferred})"
        for task in folder.tasks
        if task.deferred and not task.is_finished
    ]
    return "\n".join([_latest_state(listed), *tickets]).strip()


def _latest_state(text: str) -> str:
    """The text without its sections about the past, and without lines that are ticked off."""
    kept = []
    past_level = 0  # The level of the heading whose subsections are being skipped, if any.
    for section in sections(text):
        if past_level and section.level > past_level:
            continue
        if section.level > 1 and _PAST.search(section.title):
            past_level = section.level
            continue
        past_level = 0
        lines = section.text.strip().split("\n")
        if section.level:
            del lines[0]  # The heading.
        body = "\n".join(line for line in lines if not _SETTLED_LINE.match(line)).strip()
        if body:
            heading = f"#### {section.title}\n" if section.level > 1 else ""
            kept.append(heading + nested(body))
    return "\n\n".join(kept)


def _coverage_summary(text: str) -> str:
    """Its own summary, or else a count of its table's rows by status."""
    for section in sections(text):
        if re.search(r"summary|totals?", section.title, re.I):
            return nested(section.text.partition("\n")[2])
    counts = Counter(status.lower() for status in _COVERAGE_STATUS.findall(text))
    if not counts:
        return _latest_state(text)
    return ", ".join(f"{number} {status}" for status, number in counts.items())
