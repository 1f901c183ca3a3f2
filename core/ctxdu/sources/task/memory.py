"""The project's memory: its latest state only, without history or what is resolved."""

import re
from collections import Counter
from pathlib import Path

from ctxdu.io import files
from ctxdu.model import Component, Step
from ctxdu.shorten.markdown import sections
from ctxdu.sources.task.documents import document_in
from ctxdu.sources.task.model import WorkFolder
from ctxdu.sources.task.pieces import Builder, Order, nested

_PAST = re.compile(
    r"\b(?:history|historical|resolved|completed?|previous|past|archived?|changelog|log|done|legend)\b",
    re.I,
)
_SETTLED_LINE = re.compile(
    r"\s*(?:[-*+]|\d+\.)\s+(?:\[[xX]\]|✅|~~)|.*\| *\W*(?:resolved|done) *\|", re.I
)
_COVERAGE_STATUS = re.compile(r"\|\W*(DONE|DEFERRED|PARTIAL|MISSING|PENDING|IN.PROGRESS)\b", re.I)


def memory_of(work: WorkFolder) -> Component:
    built = Builder("working_memory")
    folders = (
        work.root / ".opencode" / "memory",
        work.root / ".work" / "memory",
        work.path / "memory",
    )

    def read(name: str) -> tuple[str, str]:
        path: Path | None = next(
            filter(None, (document_in(folder, name) for folder in folders)), None
        )
        return (files.read_text(path), files.shown(path, work.root)) if path else ("", "")

    (focus, focus_origin), (coverage, coverage_origin) = (
        read("current-focus.md"),
        read("master-spec-coverage.md"),
    )
    listed, deferred_origin = read("deferred.md")
    tickets = (
        f"- {t.id}: {t.title} ({t.deferred})"
        for t in work.tasks
        if t.deferred and not t.is_finished
    )
    deferred = "\n".join([_latest_state(listed), *tickets]).strip()
    entries = (
        ("Current Focus", _latest_state(focus), focus_origin),
        ("Master Spec Coverage", _coverage_summary(coverage), coverage_origin),
        (
            "Deferred Items",
            deferred
            or "No deferred items."
            + " (None are tracked in deferred.md or tickets.)" * bool(coverage),
            deferred_origin,
        ),
    )
    for position, (title, text, origin) in enumerate(entries):
        if text:
            drop = Step((Order.MEMORY, 1, -position), "no room for memory")
            built.document(
                title, f"### {title}\n{text}\n\n", [(Order.MEMORY, 0, -position)] * 2, drop, origin
            )
    return built.component()


def _latest_state(text: str) -> str:
    kept, past_level = [], 0
    for section in sections(text):
        if past_level and section.level > past_level:
            continue
        past_level = section.level if section.level > 1 and _PAST.search(section.title) else 0
        lines = section.text.strip().split("\n")[bool(section.level) :]
        body = "\n".join(line for line in lines if not _SETTLED_LINE.match(line)).strip()
        if body and not past_level:
            kept.append(
                f"#### {section.title}\n{nested(body)}" if section.level > 1 else nested(body)
            )
    return "\n\n".join(kept)


def _coverage_summary(text: str) -> str:
    """Its own summary, or else a count of its table's rows by status."""
    for section in sections(text):
        if re.search(r"summary|totals?", section.title, re.I):
            return nested(section.text.partition("\n")[2])
    counts = Counter(status.lower() for status in _COVERAGE_STATUS.findall(text))
    return ", ".join(f"{number} {status}" for status, number in counts.items()) or _latest_state(
        text
    )
