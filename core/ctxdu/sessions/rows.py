"""A digest as a row: its window, its verdict and how urgent it is."""

from dataclasses import replace
from pathlib import Path

from ctxdu.clients.events import Call, Thread
from ctxdu.clients.found import Found
from ctxdu.clients.outline import Mark
from ctxdu.compaction.forecast import TYPICAL_HANDOFF, TYPICAL_SUMMARY
from ctxdu.compaction.verdict import judge
from ctxdu.io.state import has_stores
from ctxdu.model.amounts import counted
from ctxdu.model.sessions import IN_USE_SECONDS, SessionRow, project_of
from ctxdu.model.text import well_formed
from ctxdu.model.verdict import Situation
from ctxdu.sessions.digest import Digest, as_title
from ctxdu.sessions.reading import Digested
from ctxdu.sources.transcript.window import limits_of, reported_window

# Chosen. A turn whose log has been silent for longer was probably abandoned.
_LONGEST_SILENCE = 10 * 60


def rows_of(found: Found, reading: Digested) -> list[SessionRow]:
    """The file's own conversation, then any subagents inside it. `as_of` completes each."""
    if reading.error:
        return [failed_row(found, reading.error)]
    return [_row(found, digest) for digest in reading.digests]


def failed_row(found: Found, error: str) -> SessionRow:
    return SessionRow(
        link=found.link,
        client=found.client,
        last_active=found.modified,
        title=_title_of_file(found),
        error=error,
    )


def _title_of_file(found: Found) -> str:
    return as_title(found.link.title or Path(found.link.path).name)


def as_of(row: SessionRow, now: float) -> SessionRow:
    """Those in use come first, then those that need a decision, then the fullest."""
    silence = now - row.last_active
    urgency = row.fullness or 0
    if row.verdict and (row.verdict.is_urgent or row.verdict.action != "continue"):
        urgency += 1
    if silence < IN_USE_SECONDS:
        urgency += 3
    return replace(row, is_working=row.is_working and silence < _LONGEST_SILENCE, urgency=urgency)


def _row(found: Found, digest: Digest) -> SessionRow:
    recent = digest.recent_marks()
    last = next((mark for mark in reversed(recent) if isinstance(mark, Call)), None)
    model = last.model if last else ""
    window, compacts_at = _limits(found, digest, recent, model)
    situation = _situation(found, digest, recent, compacts_at)
    title = digest.title or _title_of_file(found)
    link = found.link._replace(session=digest.subagent or found.link.session, title=title)
    # A copied log is newer than its last record. One whose clock was ahead is older.
    last_active = min(found.modified, digest.last_time or found.modified)
    folder = digest.folder or well_formed(found.folder)
    return SessionRow(
        link=link,
        client=found.client,
        last_active=last_active,
        cwd=folder or None,
        project=project_of(folder),
        title=title,
        model=model or None,
        reported=digest.reported,
        window=window,
        compacts_at=compacts_at,
        until_compaction=max(0, compacts_at - situation.used) if situation else None,
        verdict=judge(situation) if situation else None,
        is_working=digest.phase in ("working", "editing"),
        warm_until=digest.warm_until,
        spend=digest.charges.total,
        error=f"skipped {counted(digest.damaged, 'damaged line')}" if digest.damaged else None,
    )


def _limits(found: Found, digest: Digest, recent: list[Mark], model: str) -> tuple[int, int]:
    """The window and the size at which it compacts, as a report finds them."""
    thread = Thread(
        client=found.client,
        compactions=digest.compactions,
        window=digest.logged_window,
        version=digest.version,
        folder=digest.folder,
    )
    reported = reported_window(Path(found.link.path)) if has_stores() else None
    limits = limits_of(thread, recent, model, reported)
    return limits.window.tokens, limits.compacts_at


def _situation(
    found: Found, digest: Digest, recent: list[Mark], compacts_at: int
) -> Situation | None:
    """From the provider's figures alone: what was logged since the last call is not counted."""
    if not recent:
        return None
    after_compaction = round(digest.fixed_part + TYPICAL_SUMMARY, -3)
    last = recent[-1]
    used = last.prompt + (last.output or 0) if isinstance(last, Call) else after_compaction
    return Situation(
        used=used,
        compacts_at=compacts_at,
        size_after_compaction=min(used, after_compaction),
        size_after_handoff=min(used, round(digest.fixed_part + TYPICAL_HANDOFF, -3)),
        growth_per_call=digest.growth_per_call,
        compactions=len(digest.compactions),
        calls_since_compaction=digest.calls_since_compaction,
        phase=digest.phase,
    )
