"""What this project's recent transcripts show: the skills used, and what was really sent."""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from ctxdu.clients.discovery import Found
from ctxdu.clients.events import Record, entries_in
from ctxdu.clients.startup.rules import StartupRules
from ctxdu.clients.startup.servers import ToolList
from ctxdu.io import files
from ctxdu.io.files import MEGABYTE
from ctxdu.model.errors import CtxduError
from ctxdu.sources.transcript.follower import follower_of, transcripts_of

# Both are chosen to keep a review within a few seconds.
_MOST_TRANSCRIPTS = 20
_MOST_BYTES = 60 * MEGABYTE


@dataclass(frozen=True, kw_only=True)
class History:
    examined: int = 0
    """The number of transcripts that were read."""
    invoked: frozenset[str] = frozenset()
    """The skills that any of them invoked."""
    listing: dict[str, str] = field(default_factory=dict)
    """Each skill's entry in the latest transcript."""
    servers: dict[str, ToolList] = field(default_factory=dict)
    """Each MCP server's tools, from the latest transcript that shows any."""


@dataclass(frozen=True, kw_only=True)
class _TranscriptSummary:
    invoked: frozenset[str]
    listing: dict[str, str]
    tool_lists: tuple[str, ...]
    snapshot: Record


def history_of(folder: Path, client: str, rules: StartupRules, servers: Iterable[str]) -> History:
    summaries = _recent_summaries(folder, client, rules)
    invoked = frozenset(name for summary in summaries for name in summary.invoked)
    latest = next((one for one in summaries if one.listing or one.tool_lists), None)
    shown = {}
    if tools_sent := rules.tools_sent_for_server:
        for name in servers:
            lists = (tools_sent(name, one.tool_lists, one.snapshot) for one in summaries)
            if sent := next(filter(None, lists), None):
                shown[name] = sent
    return History(
        examined=len(summaries),
        invoked=invoked,
        listing=latest.listing if latest else {},
        servers=shown,
    )


def _recent_summaries(folder: Path, client: str, rules: StartupRules) -> list[_TranscriptSummary]:
    """Newest first. A transcript that cannot be read is passed over."""
    transcripts = [found for found in transcripts_of(folder, client) if not found.is_subagent]
    summaries = []
    bytes_read = 0
    for found in transcripts[:_MOST_TRANSCRIPTS]:
        # A recording of their own keeps these files unwatched: they change with every turn.
        with contextlib.suppress(CtxduError), files.recording():
            summaries.append(_summary(found, rules))
        # The size of a store that holds many sessions says nothing about one of them.
        if not found.link.session and (stamp := files.stamp(Path(found.link.path))):
            _, size, _ = stamp
            bytes_read += size
        if bytes_read > _MOST_BYTES:
            break
    return summaries


@lru_cache(2 * _MOST_TRANSCRIPTS)
def _summary(found: Found, rules: StartupRules) -> _TranscriptSummary:
    thread = follower_of(found).thread(history=True)
    entries = entries_in(thread.events)
    return _TranscriptSummary(
        invoked=frozenset(name for entry in entries for name in rules.skills_invoked_by(entry)),
        listing={entry.label: entry.text.strip() for entry in entries if entry.kind == "skill"},
        tool_lists=tuple(entry.text for entry in entries if entry.kind == "tools"),
        snapshot=thread.snapshot,
    )
