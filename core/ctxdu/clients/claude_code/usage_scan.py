"""Skims a Claude Code log for its calls, without building the text of its messages.

It notes where the few lines are that a row needs, and the ordinary reader then reads only those.
"""

from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO

import msgspec

from ctxdu.clients.claude_code.content import message_entries
from ctxdu.clients.claude_code.reader import TITLES, ClaudeCodeReader, compaction_in, recognises
from ctxdu.clients.claude_code.skimming import SkimmedRecord, skimmed
from ctxdu.clients.claude_code.usage import call_in, is_same_response, merge_usage
from ctxdu.clients.events import Call, Compaction, Record, UnsupportedError, time_in
from ctxdu.clients.outline import Outline, Scanned, StoredCall, restored_call, stored_call
from ctxdu.io.log_lines import lines_of, record_in

_LAST_MESSAGES = 10  # Chosen: five tools and their results show whether an edit is under way.
_MAIN = ""


class _Strand(msgspec.Struct):
    """The main conversation or a subagent's. Lines are known by their offsets."""

    first_line: int
    request_line: int | None = None
    last_lines: list[int] = []
    last_timestamp: str | None = None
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
        self._calls: dict[tuple[str, str], list[Call]] = {}
        for name, marks in self._marks.items():
            for mark in marks:
                if isinstance(mark, Call):
                    self._calls.setdefault((name, mark.id), []).append(mark)
        self._last_response: object = None

    def run(self) -> Scanned:
        progress = self._progress
        self._stream.seek(progress.offset)
        for line in lines_of(self._stream, self._path):
            if (record := skimmed(line)) is not None:
                self._note(record, line)
            elif not line.endswith(b"\n"):
                break  # It is still being written.
            elif line.strip():
                progress.damaged += 1
            progress.offset += len(line)
        if not progress.is_recognised:
            raise UnsupportedError("it holds no record of a Claude Code transcript")
        return Scanned(outlines=list(self._outlines()), progress=self._progress_to_keep)

    def _progress_to_keep(self) -> _ScanProgress:
        for name, strand in self._progress.strands.items():
            del strand.last_lines[:-_LAST_MESSAGES]
            strand.marks = [
                stored_call(mark) if isinstance(mark, Call) else mark for mark in self._marks[name]
            ]
        return self._progress

    def _note(self, record: SkimmedRecord, line: bytes) -> None:
        progress = self._progress
        kind = record.type
        if not progress.is_recognised:
            whole = record_in(line) or {}
            progress.is_recognised = recognises(whole) or "sessionId" in whole
        if kind in TITLES:
            progress.title_lines[kind] = progress.offset
            return
        if not record.uuid:
            return
        name = self._strand_name(record, record.uuid) if record.is_sidechain else _MAIN
        strand = progress.strands.get(name)
        if kind in ("user", "assistant"):
            strand = strand or self._strand(name)
            strand.last_lines.append(progress.offset)
            if kind == "assistant":
                self._note_response(record, name, line)
            elif strand.request_line is None and _is_request(line):
                strand.request_line = progress.offset
        elif kind == "system" and (compaction := compaction_in(record_in(line) or {})):
            strand = self._strand(name)
            self._marks[name].append(compaction)
        if strand and record.timestamp:
            strand.last_timestamp = record.timestamp

    def _strand_name(self, record: SkimmedRecord, uuid: str) -> str:
        if record.agent_id:
            return record.agent_id
        known = self._progress.strand_of_record
        known[uuid] = known.get(record.parent_uuid or "", uuid)
        return known[uuid]

    def _strand(self, name: str) -> _Strand:
        if name not in self._marks:
            self._progress.strands[name] = _Strand(first_line=self._progress.offset)
            self._marks[name] = []
        return self._progress.strands[name]

    def _note_response(self, record: SkimmedRecord, name: str, line: bytes) -> None:
        """Each block of a response has a line, and most of them repeat the usage."""
        message = record.message or {}
        response = (name, message.get("id") or record.uuid, message)
        is_final = message.get("stop_reason")
        if is_final and response == self._last_response:
            return
        self._last_response = response
        if message.get("model") == "<synthetic>" or record.is_api_error_message:
            return
        # Only an output that is not final has to be estimated from the response's text.
        read = {"message": message, "timestamp": record.timestamp} if is_final else record_in(line)
        if (call := call_in(read or {})) is None:
            return
        namesakes = self._calls.setdefault((name, call.id or record.uuid or ""), [])
        if first := next((one for one in namesakes if is_same_response(one, call)), None):
            merge_usage(first, call)
        else:
            namesakes.append(call)
            self._marks[name].append(call)

    def _outlines(self) -> Iterator[Outline]:
        # In a subagent's own file, every record is marked as a sidechain.
        names = sorted(self._marks, key=lambda name: name != _MAIN)
        for name in names:
            marks = self._marks[name]
            is_own = name == names[0]
            strand = self._progress.strands[name]
            reader = ClaudeCodeReader(self._path)
            for record in self._records_of(strand, with_titles=is_own):
                reader.feed(record | {"isSidechain": False, "parentUuid": "the record before"})
            thread = reader.thread()
            thread.damaged = self._progress.damaged if is_own else 0
            thread.subagents = {}
            thread.compactions = [mark for mark in marks if isinstance(mark, Compaction)]
            thread.calls = [mark for mark in marks if isinstance(mark, Call)]
            thread.last_call = thread.calls[-1] if thread.calls else None
            yield Outline(
                thread,
                marks,
                subagent=None if is_own else name,
                last_time=time_in(strand.last_timestamp),
            )

    def _records_of(self, strand: _Strand, *, with_titles: bool) -> Iterator[Record]:
        offsets = {strand.first_line, *strand.last_lines[-_LAST_MESSAGES:]}
        if strand.request_line is not None:
            offsets.add(strand.request_line)
        if with_titles:
            offsets.update(self._progress.title_lines.values())
        for offset in sorted(offsets):
            self._stream.seek(offset)
            if record := record_in(self._stream.readline()):
                yield record


def _is_request(line: bytes) -> bool:
    record = record_in(line)
    entries = message_entries(record, "", "") if record else ()
    return any(entry.kind == "request" and not entry.is_for_interface for entry in entries)
