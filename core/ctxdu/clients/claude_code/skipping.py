"""Finds where the last windows of a long Claude Code log begin, without parsing the rest."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import BinaryIO

from ctxdu.clients.claude_code.content import message_entries
from ctxdu.clients.claude_code.reader import ClaudeCodeReader, compaction_in
from ctxdu.clients.events import Compaction, Entry, Thread
from ctxdu.clients.protocol import SkippedHistory
from ctxdu.io.log_lines import lines_of, lines_with, record_in
from ctxdu.io.values import text


def skip_history(
    stream: BinaryIO, path: Path, *, windows: int, count_compactions: bool
) -> SkippedHistory | None:
    boundaries = list(islice(_boundaries(stream), None if count_compactions else windows))
    if len(boundaries) < windows:
        return None
    offset, _ = boundaries[windows - 1]
    earlier = [compaction for _, compaction in reversed(boundaries[windows:])]
    before = replace(_through_first_call(stream, path), compactions=earlier)
    reader = ClaudeCodeReader(path, folder=before.folder)
    return SkippedHistory(offset=offset, before=before, reader=reader)


def requests_before(stream: BinaryIO, path: Path, offset: int) -> list[Entry]:
    """Parses only the lines that may hold one. It cannot tell which were rewound."""
    requests: dict[str, list[Entry]] = {}
    position = stream.seek(0)
    for line in lines_of(stream, path):
        position += len(line)
        if position > offset:
            break
        if b'"user"' not in line or b'"tool_use_id"' in line:
            continue
        record = record_in(line) or {}
        if record.get("type") == "user" and not record.get("isSidechain"):
            uuid = text(record.get("uuid"))
            entries = message_entries(record, uuid, text(record.get("cwd")))
            requests[uuid] = [entry for entry in entries if entry.kind == "request"]
    return [entry for entries in requests.values() for entry in entries]


def _through_first_call(stream: BinaryIO, path: Path) -> Thread:
    reader = ClaudeCodeReader(path)
    stream.seek(0)
    for record in filter(None, map(record_in, lines_of(stream, path))):
        reader.feed(record)
        if record.get("type") == "assistant" and reader.thread().opening:
            break
    return reader.thread()


def _boundaries(stream: BinaryIO) -> Iterator[tuple[int, Compaction]]:
    """The main thread's compactions and their offsets, the latest first."""
    last_offset = -1
    for offset, line in lines_with(stream, b'"compact_boundary"'):
        record = record_in(line) or {}
        compaction = compaction_in(record)
        if compaction and offset != last_offset and not record.get("isSidechain"):
            yield offset, compaction
        last_offset = offset
