"""For a copy that is made by reading a log again, and changing the records behind its entries."""

import os
import shlex
import time
import uuid
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ctxdu.clients.content import text_in
from ctxdu.clients.copying import Replacement, Trimming
from ctxdu.clients.events import Entry, EntryKind, Record, Thread, UnsupportedError, entries_in
from ctxdu.io import files
from ctxdu.io.values import table, text
from ctxdu.model.facts import Link

MARK = "ctxdu"
"""The key under which a copy holds ctxdu's own notes. Clients pass over it."""
INHERITED = "ctxdu_inherited"
"""Set on a record whose usage was paid for by the original."""


def original_in(header: Record) -> Link | None:
    path = text(table(header.get(MARK)).get("original"))
    return Link(path) if path else None


def replacements_in(reread: Thread, trimming: Trimming) -> list[Replacement]:
    """The same replacements, for the entries of a second reading. The log may have grown."""
    before, now = _by_content(trimming.thread), _by_content(reread)
    twins = {old: new for key in before for old, new in zip(before[key], now[key], strict=False)}
    found = []
    for replacement in trimming.replacements:
        if replacement.entry not in twins:
            raise cannot_cut(replacement.entry, "the log does not hold it")
        found.append(replace(replacement, entry=twins[replacement.entry]))
    return found


def _by_content(thread: Thread) -> dict[tuple[str, EntryKind, str], list[Entry]]:
    groups = defaultdict(list)
    for entry in dict.fromkeys(entries_in(thread.events)):
        groups[entry.id, entry.kind, entry.text].append(entry)
    return groups


def cannot_cut(entry: Entry, cause: str) -> UnsupportedError:
    return UnsupportedError(f"cannot cut the {entry.kind} {entry.id}: {cause}")


def refuse_unknown(records: Sequence[Record], cuts: Sequence[Replacement]) -> None:
    """A record of an unknown type can be copied as it is, unless it may send what was cut."""
    for record in records:
        held = text_in(record)
        for cut in cuts:
            if cut.entry.text.strip() and cut.entry.text in held:
                cause = f"a record of the unknown type {record.get('type')!r} holds it too"
                raise cannot_cut(cut.entry, cause)


class UsageCuts:
    """Knows a call by its figures, since a log may repeat them in records that have no id."""

    def __init__(self, trimming: Trimming) -> None:
        self._cuts = {(call.prompt, call.output): (0, 0) for call in trimming.thread.paid_calls}
        for one in trimming.resizings:
            self._cuts[one.call.prompt, one.call.output] = one.from_prompt, one.from_output
        self._resized = {(one.call.prompt, one.call.output) for one in trimming.resizings}
        self.so_far = 0
        """By how much the window has shrunk, up to the last call that was asked about."""

    def sizes(self, prompt: int, output: int) -> tuple[int, int]:
        """Asked in the log's order. A call made since the preview was sent all that was cut."""
        from_prompt, from_output = self._cuts.get((prompt, output), (self.so_far, 0))
        if (prompt, output) in self._resized:
            self.so_far = from_prompt + from_output
        return max(1, prompt - from_prompt), max(0, output - from_output)

    def start_window(self) -> None:
        self.so_far = 0


def time_ordered_id() -> str:
    """A UUID of version 7."""
    digits = f"{time.time_ns() // 1_000_000:012x}7{os.urandom(10).hex()}"
    return str(uuid.UUID(f"{digits[:16]}a{digits[16:31]}"))


def in_folder(folder: str, command: str) -> str:
    """A session from another machine has no folder here, and goes on in the present one."""
    is_here = folder and files.is_folder(Path(folder))
    return f"cd {shlex.quote(folder)} && {command}" if is_here else command
