"""What this project's recent transcripts show: the skills used, and what was really sent."""

import contextlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from ctxdu.clients.discovery import Found
from ctxdu.clients.events import Call, Entry, Record, Thread, entries_in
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
class Opening:
    """The first call of a fresh conversation."""

    prompt: int
    entries: tuple[Entry, ...]
    snapshot: Record


@dataclass(frozen=True)
class Chance:
    """One transcript, as a chance for a skill to be used."""

    calls: int
    offered: frozenset[str]
    """The skills in its listing. Empty where that is not logged."""


@dataclass(frozen=True, kw_only=True)
class History:
    examined: int = 0
    """The number of transcripts that were read."""
    chances: tuple[Chance, ...] = ()
    opening: Opening | None = None
    """That of the latest transcript which shows one."""
    invoked: frozenset[str] = frozenset()
    """The skills that any of them invoked."""
    listing: dict[str, str] = field(default_factory=dict)
    """Each skill's entry in the latest transcript."""
    servers: dict[str, ToolList] = field(default_factory=dict)
    """Each MCP server's tools, from the latest transcript that shows any."""


@dataclass(frozen=True, kw_only=True)
class _TranscriptSummary:
    calls: int
    opening: Opening | None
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
        chances=tuple(Chance(one.calls, frozenset(one.listing)) for one in summaries),
        opening=next((summary.opening for summary in summaries if summary.opening), None),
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
        calls=len(thread.calls),
        opening=_opening_of(thread),
        invoked=frozenset(name for entry in entries for name in rules.skills_invoked_by(entry)),
        listing={entry.label: entry.text.strip() for entry in entries if entry.kind == "skill"},
        tool_lists=tuple(entry.text for entry in entries if entry.kind == "tools"),
        snapshot=thread.snapshot,
    )


def _opening_of(thread: Thread) -> Opening | None:
    """None where the first call also held earlier work, or images, whose size is unsure."""
    call = next((event for event in thread.opening if isinstance(event, Call)), None)
    entries = tuple(event for event in thread.opening if isinstance(event, Entry))
    kinds = {entry.kind for entry in entries}
    has_history = (
        thread.begins_midway or thread.lacks_start or kinds & {"summary", "reply", "result"}
    )
    if call is None or has_history or any(entry.images for entry in entries):
        return None
    return Opening(prompt=call.prompt, entries=entries, snapshot=thread.snapshot)
