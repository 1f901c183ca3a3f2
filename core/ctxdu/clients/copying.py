"""A leaner copy of a log: what a client is told, how it places the cuts, and the check of all."""

import json
import os
import shlex
import time
import uuid
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from ctxdu.clients.content import text_in
from ctxdu.clients.events import (
    Call,
    Compaction,
    Entry,
    LogReader,
    Record,
    Thread,
    UnsupportedError,
    entries_in,
)
from ctxdu.io import files
from ctxdu.io.log_lines import lines_of, opened_log, record_in
from ctxdu.io.values import text
from ctxdu.model.facts import Link


@dataclass(frozen=True, kw_only=True)
class Replacement:
    """What an entry of the present window becomes. A call always keeps its result."""

    entry: Entry
    text: str = ""
    """In place of all its text and images. Empty removes it, which only thinking may ask for."""
    arguments: Mapping[str, Any] | None = None
    """Set in place of `text` for a call whose arguments are a map."""


@dataclass(frozen=True, kw_only=True)
class Resizing:
    """How much smaller a call of the present window would have been with the cuts made.

    A client takes its context's size from the usage in its log, and so does ctxdu.
    """

    call: Call
    from_prompt: int
    from_output: int


@dataclass(frozen=True, kw_only=True)
class Trimming:
    original: Link
    thread: Thread
    """As it was read. The log may have grown since, and what is new is copied uncut."""
    replacements: Sequence[Replacement]
    resizings: Sequence[Resizing]
    destination: Path | None = None
    """None for where the client finds it."""

    @cached_property
    def by_entry(self) -> dict[Entry, Replacement]:
        return {one.entry: one for one in self.replacements}

    @property
    def saving(self) -> int:
        """From a call that was made since the preview, which was sent all that is cut."""
        return max((one.from_prompt + one.from_output for one in self.resizings), default=0)


@dataclass(frozen=True, kw_only=True)
class LogCopy:
    """Not written yet."""

    path: Path
    records: Sequence[Record]
    resume: str
    """The shell command that resumes it."""
    imported: Link | None = None
    """Where the session will be, if that command first imports it."""
    is_document: bool = False
    """It is one JSON value, which its client knows by its indentation."""

    @property
    def text(self) -> str:
        if self.is_document:
            return json.dumps(self.records[0], indent=2)
        # Without spaces, as clients write them: some search their logs as bytes.
        lines = (json.dumps(one, ensure_ascii=False, separators=(",", ":")) for one in self.records)
        # Half of a surrogate pair has no UTF-8 form, so it goes back to being an escape.
        return "".join(f"{line}\n".encode(errors="backslashreplace").decode() for line in lines)


def records_of(path: Path) -> Iterator[Record]:
    """Those of a JSON Lines log. A line that is damaged or half written is left out."""
    with opened_log(path) as stream:
        yield from filter(None, map(record_in, lines_of(stream, path)))


def read_through(reader: LogReader, records: Iterable[Record]) -> Thread:
    for record in records:
        reader.feed(record)
    return reader.thread()


def present_entries(thread: Thread) -> list[Entry]:
    starts = (index for index, event in enumerate(thread.events) if isinstance(event, Compaction))
    return entries_in(thread.events[max(starts, default=0) :])


def _content(entry: Entry) -> tuple[str, str, str]:
    return entry.id, entry.kind, entry.text


def cannot_cut(entry: Entry, cause: str) -> UnsupportedError:
    return UnsupportedError(f"cannot cut the {entry.kind} {entry.id}: {cause}")


class Cuts:
    """The replacements by their place: a key, and how many entries before have that key too."""

    def __init__(self, trimming: Trimming, key_of: Callable[[Entry], Hashable]) -> None:
        self._by_key: dict[Hashable, list[Replacement | None]] = defaultdict(list)
        for entry in present_entries(trimming.thread):
            self._by_key[key_of(entry)].append(trimming.by_entry.get(entry))
        self._seen: Counter[Hashable] = Counter()

    def begin_message(self) -> None:
        self._seen.clear()

    def next_for(self, *key: Hashable) -> Replacement | None:
        """Ask once for each entry of the message, in order. None if it stays as it is."""
        cuts, position = self._by_key[key], self._seen[key]
        self._seen[key] += 1
        return cuts[position] if position < len(cuts) else None


def cuts_in(reread: Thread, records: Iterable[Record], trimming: Trimming) -> list[Replacement]:
    """The same replacements, for the entries of a second reading, which was of `records`."""
    cuts = Cuts(trimming, _content)
    placed = ((entry, cuts.next_for(*_content(entry))) for entry in present_entries(reread))
    found = [replace(cut, entry=entry) for entry, cut in placed if cut]
    # A record of an unknown type can be copied as it is, unless it may send what was cut.
    for record in records:
        if (kind := text(record.get("type"))) in reread.unknown:
            held = text_in(record)
            for entry in trimming.by_entry:
                if entry.text.strip() and entry.text in held:
                    raise cannot_cut(entry, f"a record of the unknown type {kind!r} holds it too")
    return found


class UsageCut(NamedTuple):
    prompt: int = 0
    output: int = 0
    reasoning: int = 0
    """The part of `output` that is thinking."""


def usage_cuts(
    trimming: Trimming, key_of: Callable[[Call], Hashable] = lambda call: call.id
) -> defaultdict[Hashable, UsageCut]:
    cuts = {key_of(call): UsageCut() for call in trimming.thread.paid_calls}
    for one in trimming.resizings:
        kinds = {entry.kind for entry in one.call.response if entry in trimming.by_entry}
        reasoning, spared = one.call.reasoning or 0, 0
        if kinds and "thinking" not in kinds:  # Then what is visible gives first.
            spared = (one.call.output or 0) - reasoning
        from_reasoning = min(reasoning, max(0, one.from_output - spared))
        cuts[key_of(one.call)] = UsageCut(one.from_prompt, one.from_output, from_reasoning)
    return defaultdict(lambda: UsageCut(prompt=trimming.saving), cuts)


def figures_of(call: Call) -> tuple[int, int]:
    """A key for a log that may repeat a call's usage in records that have no id."""
    return call.prompt, call.output or 0


def require_as_previewed(trimming: Trimming, copy: Thread) -> None:
    """Every cut must have been made, and nothing else changed. The log may have grown.

    Thinking is left to each client, since its provider decides what of that may stay.
    """
    held = Counter(map(_content, present_entries(copy)))
    previewed = [entry for entry in present_entries(trimming.thread) if entry.kind != "thinking"]
    held.subtract(_content(entry) for entry in previewed if entry not in trimming.by_entry)
    changed = defaultdict(list)
    for entry in present_entries(copy):
        if held[_content(entry)] > 0:
            changed[entry.id].append(entry)
    for entry in previewed:
        cut = trimming.by_entry.get(entry)
        if cut is None:
            is_as_previewed = held[_content(entry)] >= 0
        elif cut.arguments is not None:
            calls = (new.tool for new in changed[entry.id] if new.tool)
            is_as_previewed = any(tool.arguments == cut.arguments for tool in calls)
        else:
            # A client may put its own tags around it. Its last line is the way to recall the rest.
            last_line = cut.text.rstrip().rpartition("\n")[2]
            is_as_previewed = any(last_line in new.text for new in changed[entry.id])
        if not is_as_previewed:
            raise UnsupportedError(
                f"a copy would not hold the {entry.kind} {entry.id} as previewed: "
                "the log has changed, or holds it in a form that ctxdu cannot cut"
            )


def time_stamp() -> str:
    """The present, as JavaScript spells it."""
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def time_ordered_id() -> str:
    """A UUID of version 7."""
    digits = f"{time.time_ns() // 1_000_000:012x}7{os.urandom(10).hex()}"
    return str(uuid.UUID(f"{digits[:16]}a{digits[16:31]}"))


def in_folder(folder: str, command: str) -> str:
    """A session from another machine has no folder here, and goes on in the present one."""
    is_here = folder and files.is_folder(Path(folder))
    return f"cd {shlex.quote(folder)} && {command}" if is_here else command
