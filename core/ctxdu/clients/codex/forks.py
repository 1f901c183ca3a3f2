"""What a fork inherits. A paginated one points into other rollouts; a legacy one replays them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from ctxdu.clients.events import Record, time_in
from ctxdu.io import files
from ctxdu.io.files import MEGABYTE
from ctxdu.io.log_lines import first_line, lines_of, opened_log, record_in
from ctxdu.io.values import table, text
from ctxdu.model.errors import InputError

_MOST_DIGITS = 20  # Those of a 64-bit position.

_TIME_ORDERED_ID = re.compile(r"[0-9a-f]{8}-[0-9a-f]{4}-7")  # A UUID of version 7.
# Chosen: replayed records are milliseconds apart, and a real call takes longer than this.
_PAUSE_SECONDS = 1.0


@dataclass(frozen=True, kw_only=True)
class _Prefix:
    """The start of a rollout, up to where a fork left it."""

    path: Path
    thread: str
    end_ordinal: int | None
    end_offset: int | None


class Bases:
    """The rollouts behind a paginated fork."""

    def __init__(self, fork: Path, header: Record) -> None:
        self.warnings: list[str] = []
        self.lacks_start = False
        self.damaged = 0
        self._prefixes: list[_Prefix] = []
        try:
            self._follow(fork, header)
        except InputError as error:
            self.lacks_start = True
            self._warn(error)

    @property
    def oldest_thread(self) -> str:
        return self._prefixes[0].thread if self._prefixes else ""

    def records(self) -> Iterator[Record]:
        """The inherited history, oldest first, without its headers."""
        for prefix in self._prefixes:
            try:
                yield from self._records_of(prefix)
            except InputError as error:
                self._warn(error)

    def _warn(self, error: InputError) -> None:
        self.warnings.append(f"earlier history of this fork is missing ({error})")

    def _follow(self, fork: Path, header: Record) -> None:
        visited = {fork.resolve()}
        while base := table(header.get("history_base")):
            path = _rollout_with_id(text(base.get("thread_id")), near=fork)
            if path.resolve() in visited:
                raise InputError(path.name, "the rollouts point at each other in a loop")
            visited.add(path.resolve())
            header = _header_of(path)
            prefix = _Prefix(
                path=path,
                thread=text(header.get("id")),
                end_ordinal=_position(base.get("end_ordinal_exclusive")),
                end_offset=_position(base.get("end_byte_offset")),
            )
            self._prefixes.insert(0, prefix)

    def _records_of(self, prefix: _Prefix) -> Iterator[Record]:
        """Ordinals come first: unlike offsets, they survive a change of line endings."""
        offset = 0
        # A base's prefix never changes, so its growth is no reason to read the fork again.
        with files.recording(), opened_log(prefix.path) as stream:
            for line in lines_of(stream, prefix.path):
                offset += len(line)
                record = record_in(line)
                if record is None:
                    self.damaged += bool(line.strip())
                    continue
                ordinal = _position(record.get("ordinal"))
                if ordinal is not None and prefix.end_ordinal is not None:
                    left = prefix.end_ordinal - (ordinal + 1)
                elif prefix.end_offset is not None:
                    left = prefix.end_offset - offset
                else:
                    raise InputError(prefix.path.name, "the fork does not say where it left it")
                if left >= 0 and record.get("type") != "session_meta":
                    yield record
                if left <= 0:
                    return
        raise InputError(prefix.path.name, "it ends before the point of the fork")


def parent_in(header: Record) -> str:
    """The thread that this one was forked from or spawned by, or empty."""
    source = table(header.get("source"))
    spawn = table(table(source.get("subagent", source.get("sub_agent"))).get("thread_spawn"))
    named = (
        header.get("forked_from_id"),
        spawn.get("parent_thread_id"),
        header.get("parent_thread_id"),
    )
    return next(filter(None, map(text, named)), "")


class Replay:
    """Tells a fork's own records from the copies of its parent's, which come first."""

    def __init__(self, header: Record, timestamp: object) -> None:
        self._fork = text(header.get("id"))
        self._first_own_ordinal = _position(header.get("subagent_history_start_ordinal"))
        self._time = time_in(timestamp)
        self._has_ordered_turns = False
        is_copy = bool(parent_in(header)) and not header.get("history_base")
        self.is_running = is_copy or self._first_own_ordinal is not None
        # A spawned agent may start afresh, so its header alone does not show that there are copies.
        self.has_copies = bool(header.get("forked_from_id")) or self._first_own_ordinal is not None

    @property
    def is_only_presumed(self) -> bool:
        """Nothing shows a copy yet, and nothing shows where any would end."""
        return self.is_running and not self.has_copies

    @property
    def has_certain_end(self) -> bool:
        is_ordered = self._has_ordered_turns or self._first_own_ordinal is not None
        return is_ordered and not self.is_running

    def see(self, record: Record) -> None:
        """Takes each record after the header, in order."""
        if self.is_running and self._is_own(record):
            self.is_running = False

    def _is_own(self, record: Record) -> bool:
        ordinal = _position(record.get("ordinal"))
        if ordinal is not None and self._first_own_ordinal is not None:
            return ordinal >= self._first_own_ordinal
        turn = text(table(record.get("payload")).get("turn_id"))
        if _TIME_ORDERED_ID.match(turn) and _TIME_ORDERED_ID.match(self._fork):
            self._has_ordered_turns = self.has_copies = True
            return turn > self._fork
        if self._has_ordered_turns:
            return False
        # Copies keep their own time or get that of the fork, so the first pause after it ends them.
        before, now = self._time, time_in(record.get("timestamp"))
        if before is None or now is None:
            return True
        self.has_copies |= now < before or record.get("type") == "session_meta"
        if self.has_copies:
            self._time = max(before, now)
        return now - before > _PAUSE_SECONDS


def _position(value: object) -> int | None:
    """Another tool may have saved 12 as "12" or 12.0."""
    digits = str(value).removesuffix(".0")
    return int(digits) if digits.isdecimal() and len(digits) <= _MOST_DIGITS else None


def _header_of(path: Path) -> Record:
    with files.recording(), opened_log(path, MEGABYTE) as stream:
        record = record_in(first_line(stream.read(MEGABYTE))) or {}
    if record.get("type") != "session_meta":
        raise InputError(path.name, "its first line is not a rollout's header")
    return table(record.get("payload"))


def _rollout_with_id(id: str, near: Path) -> Path:
    """A rollout's id ends its file name. It is not always the id of its thread."""
    from ctxdu.clients.codex.discovery import rollouts_near

    ending = re.compile(rf"[-_]{re.escape(id)}\.jsonl(?:\.zst)?$")
    with files.recording():
        found = next((path for path in rollouts_near(near) if ending.search(path.name)), None)
    if found is None:
        raise InputError(f"rollout {id}", "not found")
    return found
