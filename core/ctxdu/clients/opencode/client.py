"""OpenCode as a client. Its store is imported late, since sqlite3 is slow to load."""

import re
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from ctxdu.clients.events import LogReader, Record, Thread
from ctxdu.clients.opencode import reader
from ctxdu.clients.opencode.home import store_paths
from ctxdu.clients.opencode.window import LONGEST_OUTPUT, compaction_point, configured_window
from ctxdu.clients.protocol import Client, Container, Run, WindowSize
from ctxdu.model.facts import Link

if TYPE_CHECKING:
    from ctxdu.clients.found import Found
    from ctxdu.clients.startup.rules import StartupRules

_SQLITE_START = b"SQLite format 3\0"
# `opencode export` can print a line of its own before the JSON.
_EXPORT_START = re.compile(
    rb'(?:\xef\xbb\xbf)?(?:Exporting session[^{]*+)?\s*\{\s*"info"\s*:\s*\{.*"ses', re.S
)


class OpenCode(Client):
    name = "opencode"
    title = "OpenCode"
    compact_command = "/compact"
    usual_reserve = LONGEST_OUTPUT
    # Chosen, not fitted. `make constants` prints the median of real transcripts beside it.
    typical_fixed_part = 12_000

    def recognises(self, record: Record) -> bool:
        return reader.recognises(record)

    def container_starting(self, head: bytes) -> Container | None:
        if head.startswith(_SQLITE_START):
            return "store"
        return "document" if _EXPORT_START.match(head) else None

    def reader(self, path: Path, session: str | None) -> LogReader:
        return reader.OpenCodeReader()

    def read_store(self, path: Path, session: str | None) -> Thread:
        from ctxdu.clients.opencode.conversations import whole_thread

        return whole_thread(path, session)

    def transcripts(self, folder: Path | None) -> "Iterable[Found]":
        paths = store_paths()
        if not paths:
            return ()
        from ctxdu.clients.opencode.conversations import transcripts

        return transcripts(paths, folder, self.name)

    def container_at(self, link: Link) -> Container:
        return "store"

    def configured_window(self, run: Run) -> WindowSize | None:
        return configured_window(run)

    def compaction_point(self, window: int, run: Run) -> int:
        return compaction_point(window, run)

    def startup_rules(self) -> "StartupRules":
        from ctxdu.clients.opencode.startup import STARTUP_RULES

        return STARTUP_RULES


CLIENT = OpenCode()
