"""Where the transcript formats are listed, and how a file is recognised as one of them."""

import io
import re
from collections.abc import Callable
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import BinaryIO, Literal

from ctxdu.clients.claude_code import reader as claude_code
from ctxdu.clients.codex import reader as codex
from ctxdu.clients.events import Reader, Record
from ctxdu.clients.gemini import reader as gemini
from ctxdu.clients.opencode import reader as opencode
from ctxdu.io.log_lines import lines_of, record_in

_CLIENTS: dict[str, tuple[Callable[[Record], bool], Callable[[Path, str | None], Reader]]] = {
    "claude-code": (claude_code.recognises, claude_code.ClaudeCodeReader),
    "codex": (codex.recognises, codex.CodexReader),
    "opencode": (opencode.recognises, opencode.OpenCodeReader),
    "gemini": (gemini.recognises, gemini.GeminiReader),
}
_LINES_TO_TRY = 200
_SQLITE = b"SQLite format 3\0"
# `opencode export` can print a line of its own before the JSON.
_DOCUMENTS = {
    "opencode": re.compile(
        rb'(?:\xef\xbb\xbf)?(?:Exporting session[^{]*)?\s*\{\s*"info"\s*:\s*\{.*"ses', re.S
    ),
    "gemini": re.compile(
        rb'(?:\xef\xbb\xbf)?\s*\{\s*\n(?=.*"sessionId")(?=.*"(?:projectHash|startTime)")', re.S
    ),
}


@dataclass(frozen=True)
class Format:
    client: str
    container: Literal["lines", "document", "store"]

    def reader(self, path: Path, session: str | None = None) -> Reader:
        return _CLIENTS[self.client][1](path, session)


def client_of(record: object) -> str | None:
    if not isinstance(record, dict):
        return None
    return next((name for name, (recognises, _) in _CLIENTS.items() if recognises(record)), None)


def format_of(stream: BinaryIO, name: object) -> Format | None:
    head = stream.read(4096)
    stream.seek(0, io.SEEK_SET)
    if head.startswith(_SQLITE):
        return Format("opencode", "store")
    for client, start in _DOCUMENTS.items():
        if start.match(head):
            return Format(client, "document")
    # A log's first line may be damaged, but prose that quotes a record is not a log.
    if not head.lstrip(b"\xef\xbb\xbf \t\r\n\0").startswith(b"{") and ".jsonl" not in str(name):
        return None
    if re.match(rb"(?:\xef\xbb\xbf)?\s*\[\s*\{", head):
        return None
    for line in islice(lines_of(stream, name), _LINES_TO_TRY):
        if found := client_of(record_in(line)):
            return Format(found, "lines")
    return None


def lookalike(records: object) -> str | None:
    """What JSON Lines look like, if they are an agent's output but not a transcript."""
    first = records[0] if isinstance(records, list) and records else records
    if not isinstance(first, dict):
        return None
    if first.get("type") in ("thread.started", "turn.started", "item.completed"):
        return "the output of `codex exec --json`, not a rollout; rollouts are in ~/.codex/sessions"
    if first.get("type") in ("system", "result", "assistant") and "session_id" in first:
        return "Claude Code's printed output, not a transcript; those are in ~/.claude/projects"
    if ("display" in first and "pastedContents" in first) or {"session_id", "ts", "text"} <= set(
        first
    ):
        return "an agent's history of prompts, not a transcript"
    return None
