"""Every item that a conversation has held: in any window, its subagents and its original."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from itertools import pairwise
from pathlib import Path

from ctxdu.clients.events import Clearing, Compaction, Entry, Thread, entries_in
from ctxdu.io.references import item_code, log_code, reference
from ctxdu.model.errors import CtxduError
from ctxdu.model.facts import Link
from ctxdu.model.recalled import Recalled
from ctxdu.pruning.ladders import without_line_numbers
from ctxdu.pruning.recallable import without_command
from ctxdu.sources.transcript.components import item_ids, label_of
from ctxdu.sources.transcript.follower import whole_thread
from ctxdu.sources.transcript.formats import refuse_if_not_understood
from ctxdu.text.tool_labels import tool_label

_RECALL = re.compile(r"""ctxdu\S{0,6}\s+["']?recall\b""")


@dataclass(frozen=True, kw_only=True, slots=True)
class LoggedItem:
    log: Link
    id: str
    """As a report of its window gives it."""
    window: int
    entry: Entry
    time: float | None
    in_context: bool

    @property
    def unique_id(self) -> str:
        return f"{self.id}@{self.window}"

    @property
    def is_stub(self) -> bool:
        """A trim cut it, and left the command that recalls it."""
        return "recall --id" in self.entry.text and item_code(self.id) in self.entry.text

    def stands_for(self, original: "LoggedItem") -> bool:
        """The model still has all of the original's words, since only their numbering was cut."""
        return self.in_context and without_line_numbers(original.entry.text) in self.entry.text

    @property
    def is_echo(self) -> bool:
        """A call of `ctxdu recall`, or its result."""
        tool = self.entry.tool
        return tool is not None and bool(_RECALL.search(without_command(tool.command)))

    def recalled(self, hide: Callable[[str], str]) -> Recalled:
        entry = replace(self.entry, text=hide(self.entry.text), typed=hide(self.entry.typed))
        return Recalled(
            reference=reference(self.log, self.unique_id),
            log=self.log,
            time=self.time,
            label=hide(_label(entry, hide)) + (" (call)" if entry.kind == "call" else ""),
            in_context=self.in_context,
            text=entry.text,
        )


def _label(entry: Entry, hide: Callable[[str], str]) -> str:
    """It is cut from text that is masked already, since half a secret is hard to know."""
    if tool := entry.tool:
        subject = tool.command or tool.text
        if (hidden := hide(subject)) != subject:
            return tool_label(tool.name, hidden)
    return label_of(entry)


@dataclass
class LogWalk:
    """Reads each log once, however many others lead to it."""

    is_worth_reading: Callable[[Link], bool] = lambda log: True
    problems: list[str] = field(default_factory=list)
    _seen: set[str] = field(default_factory=set)

    def items(self, log: Link, *, is_live: bool = True) -> Iterator[LoggedItem]:
        """Its own, the newest first; then its original's and its subagents'."""
        if (code := log_code(log)) in self._seen:
            return
        self._seen.add(code)
        if not self.is_worth_reading(log):
            return
        thread = whole_thread(Path(log.path), log.session)
        refuse_if_not_understood(thread, log.path)
        linked = [thread.original, *thread.subagents.values()]
        yield from reversed(list(_own_items(log, thread, is_live=is_live)))
        del thread  # So that only one log is in memory at a time.
        for link in filter(None, linked):
            yield from self.items_if_readable(link, is_live=False)

    def items_if_readable(self, log: Link, *, is_live: bool) -> Iterator[LoggedItem]:
        try:
            yield from self.items(log, is_live=is_live)
        except CtxduError as error:
            self.problems.append(f"not searched: {error}")


def _own_items(log: Link, thread: Thread, *, is_live: bool) -> Iterator[LoggedItem]:
    events = thread.events
    starts = [index for index, event in enumerate(events) if isinstance(event, Compaction)]
    time = None
    for window, (start, end) in enumerate(pairwise([0, *starts, len(events)])):
        clearings = [event for event in events[start:end] if isinstance(event, Clearing)]
        cleared = {id for clearing in clearings for id in clearing.ids}
        removed = {entry for clearing in clearings for entry in clearing.removed}
        entries = entries_in(events[start:end])
        for id, entry in zip(item_ids(entries), entries, strict=True):
            time = entry.time or time  # What has no time came with the entry before it.
            has_left = entry in removed or (entry.id in cleared and entry.kind != "call")
            is_present = is_live and window == len(starts) and not has_left
            if entry.text:
                yield LoggedItem(
                    log=log, id=id, window=window, entry=entry, time=time, in_context=is_present
                )
