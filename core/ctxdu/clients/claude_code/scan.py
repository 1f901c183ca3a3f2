"""The quick scan of a Claude Code log, which builds none of its messages' text.

It tells what each line is. The full reader is then given only the few lines that are needed: for
the table of sessions, for the last windows of a long log, or for the user's earlier messages.
"""

import re
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from functools import cache
from itertools import islice, pairwise
from operator import attrgetter
from pathlib import Path
from typing import Any, BinaryIO, TypedDict

from ctxdu.clients.claude_code.content import message_entries
from ctxdu.clients.claude_code.log import (
    ROUTE,
    TITLES,
    ClaudeCodeReader,
    compaction_in,
    is_idle_notice,
    recognises,
    relayed_in,
    subagent_files,
)
from ctxdu.clients.claude_code.usage import call_in, is_same_response, merge_usage
from ctxdu.clients.events import (
    Call,
    Compaction,
    Entry,
    Record,
    Thread,
    UnsupportedError,
    entries_in,
    time_in,
)
from ctxdu.clients.protocol import Mark, Outline, Scanned, SkippedHistory
from ctxdu.io.log_lines import lines_of, lines_with, opened_log, record_in
from ctxdu.io.values import table, text
from ctxdu.model.errors import CtxduError

_LAST_MESSAGES = 10  # Chosen: five tools and their results show whether an edit is under way.
_LINES_BACK_TO_A_CALL = 20  # Chosen: other results may stand between a call and its result.
_OPENING_BYTES = 600  # Chosen: the client's own words come before those that it quotes.
_RESPONSE = re.compile(rb'"role": ?"assistant"')
_PROGRESS = b'"type":"progress","data":'
_MAIN = ""
_CALL_FIELDS = tuple(one.name for one in fields(Call) if one.name not in ("response", "billed"))
_figures_of = attrgetter(*_CALL_FIELDS)


class _Message(TypedDict, total=False):
    id: Any
    model: Any
    stop_reason: Any
    usage: Any


class _Progress(TypedDict, total=False):
    agentId: Any
    message: Any


class _Head(TypedDict, total=False):
    """The keys that say what a record is. Nearly all of a log's bytes are under others."""

    type: Any
    subtype: Any
    operation: Any
    uuid: Any
    parentUuid: Any
    agentId: Any
    timestamp: Any
    isSidechain: Any
    isMeta: Any
    isApiErrorMessage: Any
    compactMetadata: Any
    ctxduTrimmedFrom: Any
    message: _Message
    data: _Progress


@cache
def _decoder() -> Callable[[bytes], Any]:
    import msgspec

    return msgspec.json.Decoder(_Head).decode


def _head_of(line: bytes) -> Record | None:
    """None for a damaged line."""
    import msgspec  # Late: the status line has no need of it.

    try:
        head: Record = _decoder()(line)
    except (ValueError, msgspec.DecodeError, RecursionError):
        return record_in(line)  # Slower, but it takes lone surrogates and unexpected types.
    return head


def _scan(lines: Iterable[tuple[int, bytes]]) -> Iterator[tuple[int, bytes, Record | None]]:
    """Each line between its offset and its head."""
    for offset, line in lines:
        yield offset, line, _head_of(line)


def _lines_from(offset: int, stream: BinaryIO, path: Path) -> Iterator[tuple[int, bytes]]:
    stream.seek(offset)
    for line in lines_of(stream, path):
        yield offset, line
        offset += len(line)


def _lines_between(
    offset: int, end: int, stream: BinaryIO, path: Path
) -> Iterator[tuple[int, bytes]]:
    """Without the progress of hooks and subagents, which can be most of a log's lines."""
    stream.seek(offset)
    for line in lines_of(stream, path):
        if offset >= end:
            return
        if line.find(_PROGRESS, 0, _OPENING_BYTES) < 0:
            yield offset, line
        offset += len(line)


def _records_at(offsets: Iterable[int], stream: BinaryIO) -> Iterator[Record]:
    for offset in sorted(offsets):
        stream.seek(offset)
        if record := record_in(stream.readline()):
            yield record


def _thread_of(records: Iterable[Record], path: Path) -> Thread:
    """Reads records from here and there as if each followed the one before."""
    reader = ClaudeCodeReader(path)
    parent = None
    for record in records:
        reader.feed(record | {"isSidechain": False, "parentUuid": parent})
        if text(record.get("type")) not in TITLES:
            parent = text(record.get("uuid")) or parent
    return reader.thread()


# The last windows of a long log


def skip_history(
    stream: BinaryIO, path: Path, *, windows: int, count_compactions: bool
) -> SkippedHistory | None:
    boundaries = list(islice(_boundaries(stream), None if count_compactions else windows))
    if len(boundaries) < windows:
        return None
    offset, _ = boundaries[windows - 1]
    _mark_idle(boundaries[windows - 1 :], stream, path)
    earlier = [compaction for _, compaction in reversed(boundaries[windows:])]
    opening = _through_first_call(stream, path)
    before = replace(opening.thread(), compactions=earlier)
    return SkippedHistory(offset=offset, before=before, reader=opening.skipping_ahead())


def _boundaries(stream: BinaryIO) -> Iterator[tuple[int, Compaction]]:
    """The main thread's compactions and their offsets.

    The scan runs backwards here, so that the status line touches only the end of a log.
    """
    last_offset = -1
    for offset, line in lines_with(stream, b'"compact_boundary"'):
        record = record_in(line) or {}
        is_new = offset != last_offset and not record.get("isSidechain")
        if is_new and (compaction := compaction_in(record)):
            yield offset, compaction
        last_offset = offset


def _mark_idle(
    newest_first: Sequence[tuple[int, Compaction]], stream: BinaryIO, path: Path
) -> None:
    """Back to the last compaction of a full window. Older ones tell nothing of today's size."""
    for (end, _), (start, compaction) in pairwise(newest_first):
        if not (compaction.is_automatic and compaction.size_before):
            continue
        lines = _lines_between(start, end, stream, path)
        notices = (record_in(line) or {} for _, line in lines if b'"Compacted ' in line)
        if not any(is_idle_notice(one) and not one.get("isSidechain") for one in notices):
            return
        compaction.is_automatic = False


def _through_first_call(stream: BinaryIO, path: Path) -> ClaudeCodeReader:
    reader = ClaudeCodeReader(path)
    stream.seek(0)
    for record in filter(None, map(record_in, lines_of(stream, path))):
        reader.feed(record)
        if record.get("type") == "assistant" and reader.thread().opening:
            break
    return reader


# The user's earlier messages


def requests_before(stream: BinaryIO, path: Path, end: int) -> list[Entry]:
    """All that the user wrote before this offset. It cannot tell what was rewound."""
    offsets = _lines_of_the_users(stream, path, end)
    found = []
    for entry in entries_in(_thread_of(_records_at(offsets, stream), path).events):
        if entry.kind == "request":
            found.append(entry)
        elif entry.typed or entry.answers:
            # The empty reply keeps the next request from seeming to come in mid-turn.
            found += [entry, Entry(id=entry.id, kind="reply", text="")]
    return found


def _lines_of_the_users(stream: BinaryIO, path: Path, end: int) -> set[int]:
    """Their offsets, with those of the responses that the reader needs to understand them."""
    offsets: dict[object, int] = {}  # By uuid, since a resumed session logs records again.
    passed_over: deque[tuple[int, bytes]] = deque(maxlen=_LINES_BACK_TO_A_CALL)
    awaits_response = False
    for offset, line in _lines_between(0, end, stream, path):
        if not (awaits_response or _may_be_the_users(line)):
            passed_over.append((offset, line))
            continue
        head = _head_of(line)
        if head is None or head.get("isSidechain") or head.get("isMeta"):
            continue
        kind = head.get("type")
        if kind == "queue-operation":
            awaits_response |= head.get("operation") == "remove"  # It is sent with the next call.
        elif kind == "assistant" and awaits_response:
            awaits_response = False
        elif kind not in ("user", "attachment") or not _may_be_the_users(line):
            continue
        elif b'"tool_use_id"' in line:
            earlier = _scan(reversed(passed_over))
            calls = (at for at, _, one in earlier if one and one.get("type") == "assistant")
            offsets |= {at: at for at in islice(calls, 1)}
        offsets.setdefault(text(head.get("uuid")) or offset, offset)
    return set(offsets.values())


def _may_be_the_users(line: bytes) -> bool:
    """Results are most of a log, and hold the user's words only as a refusal or as answers."""
    if _RESPONSE.search(line, 0, _OPENING_BYTES):
        return False
    if b'"user"' not in line:
        return line.find(b'"queue', 0, _OPENING_BYTES) >= 0
    if (result := line.find(b'"tool_use_id"')) < 0:
        return True
    opening = line[: result + _OPENING_BYTES]
    return b"answered" in opening or b"the user said:" in opening or b"rejection:" in opening


# The table of sessions


@dataclass
class _Strand:
    """The main conversation or a subagent's. Lines are known by their offsets."""

    first_line: int
    is_relayed: bool = False
    request_line: int | None = None
    last_lines: list[int] = field(default_factory=list)
    last_timestamp: str = ""
    marks: list[tuple[Any, ...] | Compaction] = field(default_factory=list)
    """A call is kept as its figures, without its response."""


@dataclass
class _Bookmark:
    offset: int = 0
    damaged: int = 0
    is_recognised: bool = False
    title_lines: dict[str, int] = field(default_factory=dict)
    """The last of each kind of title, and the last route."""
    strands: dict[str, _Strand] = field(default_factory=dict)
    strand_of_record: dict[str, str] = field(default_factory=dict)
    """Early versions do not name a subagent, so its records are traced by their parents."""


def outlines(path: Path, stream: BinaryIO, progress: bytes | None) -> Scanned:
    import msgspec

    bookmark = msgspec.json.decode(progress, type=_Bookmark) if progress else _Bookmark()
    return _Outliner(path, stream, bookmark).run()


class _Outliner:
    def __init__(self, path: Path, stream: BinaryIO, bookmark: _Bookmark) -> None:
        self._path = path
        self._stream = stream
        self._state = bookmark
        self._marks: dict[str, list[Mark]] = {
            name: [_restored(mark) if isinstance(mark, tuple) else mark for mark in strand.marks]
            for name, strand in bookmark.strands.items()
        }
        self._calls: dict[tuple[str, str], list[Call]] = {}
        for name, marks in self._marks.items():
            for mark in marks:
                if isinstance(mark, Call):
                    self._calls.setdefault((name, mark.id), []).append(mark)
        self._last_response: object = None

    def run(self) -> Scanned:
        state = self._state
        for _, line, head in _scan(_lines_from(state.offset, self._stream, self._path)):
            if head is not None:
                if not state.is_recognised:
                    whole = record_in(line) or {}
                    state.is_recognised = recognises(whole) or "sessionId" in whole
                self._note(head, line)
            elif not line.endswith(b"\n"):
                break  # It is still being written.
            elif line.strip():
                state.damaged += 1
            state.offset += len(line)
        if not state.is_recognised:
            raise UnsupportedError("it holds no record of a Claude Code transcript")
        return Scanned(outlines=list(self._outlines()), progress=self._bookmark)

    def _bookmark(self) -> _Bookmark:
        for name, strand in self._state.strands.items():
            del strand.last_lines[:-_LAST_MESSAGES]
            strand.marks = [_stored(m) if isinstance(m, Call) else m for m in self._marks[name]]
        return self._state

    def _note(self, head: Record, line: bytes | None) -> None:
        """Without a line, the head is the whole of a relayed record."""
        state = self._state
        kind, uuid = text(head.get("type")), text(head.get("uuid"))
        if kind in TITLES or kind == ROUTE:
            state.title_lines[kind] = state.offset
            return
        if not uuid:
            return
        name = self._strand_name(head, uuid) if head.get("isSidechain") else _MAIN
        strand = state.strands.get(name)
        if kind in ("user", "assistant"):
            strand = strand or self._strand(name, is_relayed=line is None)
            strand.last_lines.append(state.offset)
            if kind == "assistant":
                self._note_response(head, name, line)
            elif strand.request_line is None and _is_request(_whole(head, line)):
                strand.request_line = state.offset
        elif compaction := compaction_in(head):
            strand = self._strand(name)
            self._marks[name].append(compaction)
        elif kind == "system" and is_idle_notice(_whole(head, line)):
            compactions = [one for one in self._marks.get(name, ()) if isinstance(one, Compaction)]
            if compactions:
                compactions[-1].is_automatic = False
        elif relayed := relayed_in(head):
            strand = self._strand(name)
            self._note(relayed, None)
        if strand and (timestamp := text(head.get("timestamp"))):
            strand.last_timestamp = timestamp

    def _strand_name(self, head: Record, uuid: str) -> str:
        if name := text(head.get("agentId")):
            return name
        known = self._state.strand_of_record
        known[uuid] = known.get(text(head.get("parentUuid")), uuid)
        return known[uuid]

    def _strand(self, name: str, *, is_relayed: bool = False) -> _Strand:
        if name not in self._marks:
            self._state.strands[name] = _Strand(self._state.offset, is_relayed)
            self._marks[name] = []
        return self._state.strands[name]

    def _note_response(self, head: Record, name: str, line: bytes | None) -> None:
        """Each block of a response has a line, and most of them repeat the usage."""
        message = table(head.get("message"))
        response = (name, message.get("id") or head["uuid"], message)
        is_final = message.get("stop_reason")
        if is_final and response == self._last_response:
            return
        self._last_response = response
        if message.get("model") == "<synthetic>" or head.get("isApiErrorMessage"):
            return
        # Only an output that is not final has to be estimated from the response's text.
        if (call := call_in(head if is_final else _whole(head, line))) is None:
            return
        namesakes = self._calls.setdefault((name, call.id or head["uuid"]), [])
        if first := next((one for one in namesakes if is_same_response(one, call)), None):
            merge_usage(first, call)
        else:
            namesakes.append(call)
            self._marks[name].append(call)

    def _outlines(self) -> Iterator[Outline]:
        # In a subagent's own file, every record is marked as a sidechain.
        names = sorted(self._marks, key=lambda name: name != _MAIN)
        for name in names:
            marks, strand = self._marks[name], self._state.strands[name]
            calls = [mark for mark in marks if isinstance(mark, Call)]
            is_own = name == names[0]
            if strand.is_relayed and (not calls or self._has_own_log(name, calls[-1])):
                continue
            if not is_own and calls and calls[-1].is_inherited:
                continue  # It is listed under the log that this one is a lean copy of.
            thread = _thread_of(self._records_of(strand, with_titles=is_own), self._path)
            thread.damaged = self._state.damaged if is_own else 0
            thread.subagents = {}
            thread.compactions = [mark for mark in marks if isinstance(mark, Compaction)]
            thread.calls = calls
            thread.last_call = calls[-1] if calls else None
            last_time = time_in(strand.last_timestamp)
            yield Outline(thread, marks, subagent=None if is_own else name, last_time=last_time)

    def _has_own_log(self, subagent: str, last_call: Call) -> bool:
        """One that lacks the last call is not enough. A total counts what both hold once."""
        needle = f'"{last_call.id}"'.encode(errors="replace")
        for path in subagent_files(self._path, subagent):
            with suppress(CtxduError), opened_log(path) as stream:
                return any(lines_with(stream, needle))
        return False

    def _records_of(self, strand: _Strand, *, with_titles: bool) -> Iterator[Record]:
        offsets = {strand.first_line, *strand.last_lines[-_LAST_MESSAGES:]}
        if strand.request_line is not None:
            offsets.add(strand.request_line)
        if with_titles:
            offsets.update(self._state.title_lines.values())
        for record in _records_at(offsets, self._stream):
            yield (strand.is_relayed and relayed_in(record)) or record


def _whole(head: Record, line: bytes | None) -> Record:
    return head if line is None else record_in(line) or head


def _is_request(record: Record) -> bool:
    entries = message_entries(record, "", "")
    return any(entry.kind == "request" and not entry.is_for_interface for entry in entries)


def _stored(call: Call) -> tuple[Any, ...]:
    return *_figures_of(call), [_stored(one) for one in call.billed]


def _restored(stored: Sequence[Any]) -> Call:
    *figures, billed = stored
    call = Call(**dict(zip(_CALL_FIELDS, figures, strict=True)))
    call.billed = [_restored(one) for one in billed]
    return call
