"""Skims a Claude Code log for its calls, without building the text of its messages.

It notes where the few lines are that a row needs, and the ordinary reader then reads only those.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO, TypedDict

import msgspec

from ctxdu.clients.claude_code.content import message_entries
from ctxdu.clients.claude_code.reader import TITLES, ClaudeCodeReader, compaction_in, recognises
from ctxdu.clients.claude_code.usage import call_in, merge_usage
from ctxdu.clients.events import Call, Compaction, Record, UnsupportedError
from ctxdu.clients.outline import Outline, Scanned, StoredCall, restored_call, stored_call
from ctxdu.io.log_lines import lines_of, record_in
from ctxdu.io.values import table, text

_LAST_MESSAGES = 10  # Chosen: five tools and their results show whether an edit is under way.
_MAIN = ""


class _SkimmedMessage(TypedDict, total=False):
    id: Any
    model: Any
    stop_reason: Any
    usage: Any


class _SkimmedRecord(TypedDict, total=False):
    """The decoder steps over every other key, which is where nearly all the bytes are."""

    type: Any
    subtype: Any
    uuid: Any
    parentUuid: Any
    leafUuid: Any
    sessionId: Any
    isSidechain: Any
    agentId: Any
    isApiErrorMessage: Any
    timestamp: Any
    compactMetadata: Any
    message: _SkimmedMessage


_skim = msgspec.json.Decoder(_SkimmedRecord).decode


class _Strand(msgspec.Struct):
    """The main conversation or a subagent's. Lines are known by their offsets."""

    first_line: int
    request_line: int | None = None
    last_lines: list[int] = []
    marks: list[StoredCall | Compaction] = []


class _ScanProgress(msgspec.Struct):
    offset: int = 0
    damaged: int = 0
    is_recognised: bool = False
    title_lines: dict[str, int] = {}
    strands: dict[str, _Strand] = {}
    strand_of_record: dict[str, str] = {}
    """Early versions do not name a subagent, so its records are traced by their parents."""


def scan(path: Path, stream: BinaryIO, progress: bytes | None) -> Scanned:
    earlier = msgspec.json.decode(progress, type=_ScanProgress) if progress else _ScanProgress()
    return _Scan(path, stream, earlier).run()


class _Scan:
    def __init__(self, path: Path, stream: BinaryIO, progress: _ScanProgress) -> None:
        self._path = path
        self._stream = stream
        self._progress = progress
        self._marks = {
            name: [restored_call(mark) if isinstance(mark, tuple) else mark for mark in one.marks]
            for name, one in progress.strands.items()
        }
        self._calls = {
            (name, mark.id, mark.prompt): mark
            for name, marks in self._marks.items()
            for mark in marks
            if isinstance(mark, Call)
        }
        self._last_response: object = None

    def run(self) -> Scanned:
        progress = self._progress
        self._stream.seek(progress.offset)
        for line in lines_of(self._stream, self._path):
            if (record := _skimmed(line)) is not None:
                self._note(record, line)
            elif not line.endswith(b"\n"):
                break  # It is still being written.
            elif line.strip():
                progress.damaged += 1
            progress.offset += len(line)
        if not progress.is_recognised:
            raise UnsupportedError("it holds no record of a Claude Code transcript")
        for name, strand in progress.strands.items():
            strand.marks = [
                stored_call(mark) if isinstance(mark, Call) else mark for mark in self._marks[name]
            ]
        return Scanned(outlines=list(self._outlines()), progress=progress)

    def _note(self, record: Record, line: bytes) -> None:
        progress = self._progress
        kind = text(record.get("type"))
        if not progress.is_recognised:
            progress.is_recognised = recognises(record) or "sessionId" in record
        if kind in TITLES:
            progress.title_lines[kind] = progress.offset
            return
        if not text(record.get("uuid")):
            return
        name = self._strand_name(record) if record.get("isSidechain") else _MAIN
        if kind in ("user", "assistant"):
            strand = self._strand(name)
            strand.last_lines.append(progress.offset)
            del strand.last_lines[:-_LAST_MESSAGES]
            if kind == "assistant":
                self._note_response(record, name)
            elif strand.request_line is None and _is_request(line):
                strand.request_line = progress.offset
        elif kind == "system" and (compaction := compaction_in(record)):
            self._strand(name)
            self._marks[name].append(compaction)

    def _strand_name(self, record: Record) -> str:
        if name := text(record.get("agentId")):
            return name
        known = self._progress.strand_of_record
        uuid = text(record["uuid"])
        known[uuid] = known.get(text(record.get("parentUuid")), uuid)
        return known[uuid]

    def _strand(self, name: str) -> _Strand:
        if name not in self._marks:
            self._progress.strands[name] = _Strand(first_line=self._progress.offset)
            self._marks[name] = []
        return self._progress.strands[name]

    def _note_response(self, record: Record, name: str) -> None:
        """Each block of a response has a line, and most of them repeat the usage."""
        message = table(record.get("message"))
        response = (name, message.get("id") or record["uuid"], message)
        if response == self._last_response:
            return
        self._last_response = response
        if message.get("model") == "<synthetic>" or record.get("isApiErrorMessage"):
            return
        if (call := call_in(record)) is None:
            return
        first = self._calls.setdefault((name, call.id or record["uuid"], call.prompt), call)
        if first is call:
            self._marks[name].append(call)
        else:
            merge_usage(first, call)

    def _outlines(self) -> Iterator[Outline]:
        # In a subagent's own file, every record is marked as a sidechain.
        names = sorted(self._marks, key=lambda name: name != _MAIN)
        for name in names:
            marks = self._marks[name]
            is_own = name == names[0]
            reader = ClaudeCodeReader(self._path)
            for record in self._records_of(self._progress.strands[name], with_titles=is_own):
                reader.feed(record | {"isSidechain": False, "parentUuid": "the record before"})
            thread = reader.thread()
            thread.damaged = self._progress.damaged if is_own else 0
            thread.subagents = {}
            thread.compactions = [mark for mark in marks if isinstance(mark, Compaction)]
            thread.calls = [mark for mark in marks if isinstance(mark, Call)]
            thread.last_call = thread.calls[-1] if thread.calls else None
            yield Outline(thread, marks, subagent=None if is_own else name)

    def _records_of(self, strand: _Strand, *, with_titles: bool) -> Iterator[Record]:
        offsets = {strand.first_line, *strand.last_lines}
        if strand.request_line is not None:
            offsets.add(strand.request_line)
        if with_titles:
            offsets.update(self._progress.title_lines.values())
        for offset in sorted(offsets):
            self._stream.seek(offset)
            if record := record_in(self._stream.readline()):
                yield record


def _skimmed(line: bytes) -> Record | None:
    try:
        return _skim(line)  # type: ignore[return-value]
    except (ValueError, msgspec.DecodeError, RecursionError):
        return record_in(line)  # Slower, but it takes lone surrogates and unexpected types.


def _is_request(line: bytes) -> bool:
    record = record_in(line)
    entries = message_entries(record, "", "") if record else ()
    return any(entry.kind == "request" and not entry.is_for_interface for entry in entries)
