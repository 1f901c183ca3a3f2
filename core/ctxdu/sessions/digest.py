"""What the index keeps of a conversation: figures, and of the user's text only a masked title."""

from collections.abc import Sequence
from heapq import nlargest
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

import msgspec

from ctxdu.clients import client_named
from ctxdu.clients.events import Call, Compaction, Thread, entries_in
from ctxdu.clients.outline import Mark, Outline
from ctxdu.io.secrets import masked
from ctxdu.model.text import one_line, well_formed
from ctxdu.model.work import Phase
from ctxdu.sessions.charges import Charges, charges_for
from ctxdu.sources.transcript.ledger import window_start
from ctxdu.sources.transcript.pace import calls_since_compaction, growth_per_call

_LONGEST_TITLE = 120
_TEXT_TO_MASK = 20_000  # Chosen: far enough past a title's end to see a secret whole.
_MOST_TIMES_TYPICAL = 3  # Chosen: a first prompt larger than this probably holds history too.


class _CallSize(NamedTuple):
    prompt: int
    output: int | None
    model: str

    def as_call(self) -> Call:
        return Call(prompt=self.prompt, output=self.output, model=self.model)


class Digest(msgspec.Struct, frozen=True, kw_only=True):
    subagent: str | None
    """Set for a subagent that is logged in its parent's file."""
    session: str
    children: list[str]
    """The ids of its subagents, where a store tells them."""
    title: str
    folder: str
    version: str
    logged_window: int | None
    compactions: list[Compaction]
    recent: list[_CallSize | int]
    """The evidence of its window, which also depends on today's settings, and so is not stored.

    A number is a position in `compactions`.
    """
    reported: int | None
    fixed_part: int
    """About what a new session would start with."""
    growth_per_call: int | None
    calls_since_compaction: int | None
    phase: Phase
    last_time: float | None
    warm_until: float | None
    damaged: int
    charges: Charges

    def recent_marks(self) -> list[Mark]:
        return [
            self.compactions[mark] if isinstance(mark, int) else mark.as_call()
            for mark in self.recent
        ]


def digest_of(outline: Outline) -> Digest:
    # Both are slow to import, and a run that finds everything in the index needs neither.
    from ctxdu.sources.transcript.work import phase_in
    from ctxdu.spend.cache import cache_state, lifetime_after

    thread = outline.thread
    last = thread.last_call
    recent = outline.marks[window_start(outline.marks, back=2) :]
    marked = [mark for mark in recent if isinstance(mark, Compaction)]
    compactions = list(dict.fromkeys([*thread.compactions, *marked]))
    return Digest(
        subagent=outline.subagent,
        session=thread.session,
        children=[link.session for link in thread.subagents.values() if link.session],
        title=as_title(thread.title or _first_request(thread)),
        folder=well_formed(thread.folder),
        version=thread.version,
        logged_window=thread.window,
        compactions=compactions,
        recent=[_stored(mark, compactions) for mark in _telling_marks(recent)],
        reported=last.prompt if last else None,
        fixed_part=_fixed_part(thread),
        growth_per_call=growth_per_call(recent),
        calls_since_compaction=calls_since_compaction(recent),
        phase=phase_in(thread.events),
        last_time=outline.last_time,
        warm_until=cache_state(last, lifetime_after(thread.calls)).expires_at if last else None,
        damaged=thread.damaged,
        charges=charges_for(thread.paid_calls),
    )


def as_title(words: str) -> str:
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
