"""What the index keeps of a conversation, and the row that is made from that.

It is figures, and of the user's text only a masked title.
"""

from collections.abc import Sequence
from heapq import nlargest
from itertools import groupby, takewhile
from operator import attrgetter
from pathlib import Path
from typing import NamedTuple

import msgspec

from ctxdu.clients import client_named
from ctxdu.clients.discovery import Found
from ctxdu.clients.events import Call, Compaction, Thread, entries_in
from ctxdu.clients.protocol import Mark, Outline
from ctxdu.compaction.forecast import TYPICAL_SUMMARY
from ctxdu.compaction.situation import Situation, is_large_arrival, situation_after
from ctxdu.compaction.verdict import is_short_of_room, judge
from ctxdu.io.secrets import masked
from ctxdu.io.state import has_stores
from ctxdu.model.amounts import counted
from ctxdu.model.spend import PaidCall, Spend, total_of
from ctxdu.model.text import one_line, well_formed
from ctxdu.sessions.rows import SessionRow, project_of
from ctxdu.sessions.spend import cache_state, fuller, spend_of_each
from ctxdu.sources.transcript.ledger import window_start
from ctxdu.sources.transcript.window import (
    limits_of,
    reported_window,
)

_LONGEST_TITLE = 120
_TEXT_TO_MASK = 20_000  # Chosen: far enough past a title's end to see a secret whole.
_MOST_TIMES_TYPICAL = 3  # Chosen: a first prompt larger than this probably holds history too.


class _CallSize(NamedTuple):
    prompt: int
    output: int | None
    model: str

    def as_call(self) -> Call:
        return Call(prompt=self.prompt, output=self.output, model=self.model)


class Charges(msgspec.Struct, frozen=True):
    """The calls of one conversation."""

    total: Spend
    keys: list[str]
    """The key of each call. Empty where the log gives no id."""
    each: msgspec.Raw
    """The time and spend of each call, left as JSON because most logs count whole."""
    first_time: float
    """Of its earliest call."""


class Digest(msgspec.Struct, frozen=True, kw_only=True):
    subagent: str | None
    """Set for a subagent that is logged in its parent's file."""
    session: str
    children: list[str]
    """The ids of its subagents, where a store tells them."""
    title: str
    folder: str
    version: str
    route: str
    logged_window: int | None
    compactions: list[Compaction]
    recent: list[_CallSize | int]
    """The evidence of its window, which also depends on today's settings, and so is not stored.

    A number is a position in `compactions`.
    """
    reported: int | None
    fixed_part: int
    """About what a new session would start with."""
    situation: Situation
    has_large_arrival: bool
    has_read_texts: bool = False
    """Whether `situation` is of the window's texts too, and not of its calls alone."""
    last_time: float | None
    warm_until: float | None
    damaged: int
    charges: Charges

    def recent_marks(self) -> list[Mark]:
        return [
            self.compactions[mark] if isinstance(mark, int) else mark.as_call()
            for mark in self.recent
        ]


def digest_of(outline: Outline, modified: float) -> Digest:
    # Slow to import, and a run that finds everything in the index does not need it.
    from ctxdu.sources.transcript.work import phase_in

    thread = outline.thread
    last = thread.last_call
    recent = outline.marks[window_start(outline.marks, back=2) :]
    marked = [mark for mark in recent if isinstance(mark, Compaction)]
    compactions = list(dict.fromkeys([*thread.compactions, *marked]))
    calls = [mark for mark in recent[window_start(recent) :] if isinstance(mark, Call)]
    unsent = list(takewhile(lambda event: not isinstance(event, Call), reversed(thread.events)))
    return Digest(
        subagent=outline.subagent,
        session=thread.session,
        children=[link.session for link in thread.subagents.values() if link.session],
        title=_as_title(thread.title or _first_request(thread)),
        folder=well_formed(thread.folder),
        version=thread.version,
        route=thread.route,
        logged_window=thread.window,
        compactions=compactions,
        recent=[_stored(mark, compactions) for mark in _telling_marks(recent)],
        reported=last.prompt if last else None,
        fixed_part=_fixed_part(thread),
        situation=situation_after(calls, phase_in(thread.events), is_compacted=bool(marked)),
        has_large_arrival=is_large_arrival(entry.text for entry in entries_in(unsent)),
        last_time=outline.last_time,
        warm_until=cache_state(thread.calls).expires_at if thread.calls else None,
        damaged=thread.damaged,
        charges=_charges_for(thread.paid_calls, outline.last_time or modified),
    )


def _as_title(words: str) -> str:
    return one_line(masked(well_formed(words[:_TEXT_TO_MASK])), _LONGEST_TITLE)


def _first_request(thread: Thread) -> str:
    """A fork's own first request follows those that it inherited."""
    first = ""
    for entry in entries_in(thread.events):
        if entry.ends_inheritance:
            first = ""
        elif entry.kind == "request" and not entry.is_for_interface:
            first = first or (entry.typed or entry.text).strip()
    return first


def _stored(mark: Mark, compactions: list[Compaction]) -> _CallSize | int:
    if isinstance(mark, Call):
        return _CallSize(prompt=mark.prompt, output=mark.output, model=mark.model)
    return compactions.index(mark)


def _telling_marks(recent: Sequence[Mark]) -> list[Mark]:
    """The compactions, and of the calls between them the two largest and the last."""
    kept: list[Mark] = []
    for are_calls, group in groupby(recent, key=lambda mark: isinstance(mark, Call)):
        marks = list(group)
        if are_calls:
            calls = [mark for mark in marks[:-1] if isinstance(mark, Call)]
            marks = [*nlargest(2, calls, key=attrgetter("prompt")), marks[-1]]
        kept += marks
    return kept


def _fixed_part(thread: Thread) -> int:
    """The smallest prompt is the nearest to it, unless the log begins in mid-conversation."""
    typical = client_named(thread.client).typical_fixed_part
    smallest = min((call.prompt for call in thread.calls), default=typical)
    return smallest if smallest <= _MOST_TIMES_TYPICAL * typical or not typical else typical


def failed_row(found: Found, error: str) -> SessionRow:
    return SessionRow(
        link=found.link,
        client=found.client,
        last_active=found.modified,
        title=_title_of_file(found),
        error=error,
    )


def _title_of_file(found: Found) -> str:
    return _as_title(found.link.title or Path(found.link.path).name)


def row_of(found: Found, digest: Digest) -> SessionRow:
    recent = digest.recent_marks()
    last = next((mark for mark in reversed(recent) if isinstance(mark, Call)), None)
    model = last.model if last else ""
    window, compacts_at = _limits(found, digest, recent, model)
    situation = digest.situation
    used = situation.used or round(digest.fixed_part + TYPICAL_SUMMARY, -3)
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
        until_compaction=max(0, compacts_at - used) if recent else None,
        verdict=judge(situation, compacts_at) if recent else None,
        is_working=situation.phase in ("working", "editing"),
        warm_until=digest.warm_until,
        spend=digest.charges.total,
        is_subagent=found.is_subagent or digest.subagent is not None,
        error=f"skipped {counted(digest.damaged, 'damaged line')}" if digest.damaged else None,
    )


def _limits(found: Found, digest: Digest, recent: list[Mark], model: str) -> tuple[int, int]:
    """The window and the size at which it compacts, as a report finds them."""
    thread = Thread(
        client=found.client,
        compactions=digest.compactions,
        window=digest.logged_window,
        version=digest.version,
        route=digest.route,
        folder=digest.folder,
    )
    reported = reported_window(Path(found.link.path)) if has_stores() else None
    limits = limits_of(thread, recent, model, reported)
    return limits.window.tokens, limits.compacts_at


def needs_its_texts(digest: Digest, row: SessionRow) -> bool:
    """The calls show whether to make room, but only the texts show how."""
    if digest.has_read_texts or row.compacts_at is None:
        return False
    if digest.has_large_arrival:
        return True
    # Texts can only raise these two. If the most that they could be changes nothing, none can.
    used = digest.situation.used
    utmost = digest.situation._replace(messages=used, trimmable=used)
    return (
        is_short_of_room(utmost, row.compacts_at) and judge(utmost, row.compacts_at) != row.verdict
    )


def _charges_for(calls: Sequence[PaidCall], last_active: float) -> Charges:
    """A call that the log does not date is put at `last_active`."""
    by_id = spend_of_each(calls)
    times = {well_formed(call.key) or position: call.time for position, call in enumerate(calls)}
    each = [(times[key] or last_active, spend) for key, spend in by_id.items()]
    return Charges(
        total=total_of(list(by_id.values())),
        keys=[key if isinstance(key, str) else "" for key in by_id],
        each=msgspec.Raw(msgspec.json.encode(each)),
        first_time=min((time for time, _ in each), default=0),
    )


def counted_once(conversations: Sequence[Charges], start: float) -> Spend:
    """Of the calls made since `start`. Of the copies of a call, the fullest counts."""
    shared = _shared_keys(conversations)
    spends = []
    fullest: dict[str, Spend] = {}
    for charges in conversations:
        if charges.first_time >= start and shared.isdisjoint(charges.keys):
            spends.append(charges.total)
            continue
        each = msgspec.json.decode(charges.each, type=list[tuple[float, Spend]])
        for key, (time, spend) in zip(charges.keys, each, strict=True):
            if time >= start and key in shared:
                fullest[key] = fuller(spend, fullest.get(key))
            elif time >= start:
                spends.append(spend)
    return total_of([*spends, *fullest.values()])


def _shared_keys(conversations: Sequence[Charges]) -> set[str]:
    seen: set[str] = set()
    shared: set[str] = set()
    for charges in conversations:
        shared |= seen.intersection(charges.keys)
        seen.update(charges.keys)
    return shared - {""}
