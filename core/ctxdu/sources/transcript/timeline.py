"""The size of the context at each call, and the window as it was at one of them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ctxdu.clients.events import Call, Compaction, Entry, Event, Thread
from ctxdu.model.facts import Moment
from ctxdu.model.spend import CallLog
from ctxdu.sources.transcript.components import label_of


def moments(events: Sequence[Event]) -> Iterator[Moment]:
    entered: list[Entry] = []
    compacted = False
    for event in events:
        if isinstance(event, Entry):
            entered.append(event)
        elif isinstance(event, Compaction):
            entered, compacted = [], True
        elif isinstance(event, Call):
            largest = max(entered, key=_rough_size, default=None)
            cause = label_of(largest) if largest else ""
            yield Moment(
                prompt=event.prompt,
                cause="after a compaction" if compacted else cause,
                is_fresh_start=compacted,
                time=event.time,
            )
            entered, compacted = list(event.response), False


def _rough_size(entry: Entry) -> int:
    return len(entry.text) // 3 + entry.unlogged + 1000 * len(entry.images)


def call_log(thread: Thread, at: int | None, *, is_whole: bool) -> CallLog:
    calls: list[Call] = []
    after_compaction = set()
    for event in thread.events:
        if isinstance(event, Call):
            calls.append(event)
        elif isinstance(event, Compaction):
            after_compaction.add(len(calls))
    return CallLog(
        in_file=thread.paid_calls if is_whole else None,
        on_branch=calls,
        after_compaction=frozenset(after_compaction),
        shown=at or len(calls),
        is_looking_back=at is not None,
    )


def until_call(events: Sequence[Event], number: int) -> list[Event]:
    """What that call was sent: its response had not entered yet."""
    index, call = [(i, e) for i, e in enumerate(events) if isinstance(e, Call)][number - 1]
    return [*events[:index], replace(call, output=None, reasoning=None, response=[])]
