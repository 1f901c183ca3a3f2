"""Claude Code as a client. What the status line does not need is imported late."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from ctxdu.clients.claude_code import notices, reader, skipping
from ctxdu.clients.claude_code.fixed_part import fixed_part
from ctxdu.clients.claude_code.window import RESERVE, compaction_point, configured_window
from ctxdu.clients.events import Entry, LogReader, Record
from ctxdu.clients.fixed_part import FixedPartEvidence
from ctxdu.clients.protocol import Client, Run, SkippedHistory, WindowSize

if TYPE_CHECKING:
    from ctxdu.clients.found import Found
    from ctxdu.clients.outline import UsageScan
    from ctxdu.clients.startup.rules import StartupRules
    from ctxdu.clients.survivors import Survivors
    from ctxdu.model.errors import InputError
    from ctxdu.model.fitted import FittedItem


class ClaudeCode(Client):
    name = "claude-code"
    title = "Claude Code"
    compact_command = "/compact"
    compact_takes_text = True
    default_model = "claude"
    usual_reserve = RESERVE
    # Chosen, not fitted. `make constants` prints the median of real transcripts beside it.
    typical_fixed_part = 32_000
    dead_weight_remedy = "/compact with this under Discard"

    def recognises(self, record: Record) -> bool:
        return reader.recognises(record)

    def lookalike(self, record: Record) -> str | None:
        if record.get("type") in ("system", "result", "assistant") and "session_id" in record:
            return "Claude Code's printed output, not a transcript; those are in ~/.claude/projects"
        if "display" in record and "pastedContents" in record:
            return "an agent's history of prompts, not a transcript"
        return None

    def reader(self, path: Path, session: str | None) -> LogReader:
        return reader.ClaudeCodeReader(path, subagent=session)

    def skip_history(
        self, stream: BinaryIO, path: Path, *, windows: int, count_compactions: bool
    ) -> SkippedHistory | None:
        return skipping.skip_history(
            stream, path, windows=windows, count_compactions=count_compactions
        )

    def requests_before(self, stream: BinaryIO, path: Path, offset: int) -> list[Entry]:
        return skipping.requests_before(stream, path, offset)

    def unwrapped(self, entry: Entry) -> str:
        return notices.unwrapped(entry)

    def usage_scan(self, path: Path) -> "UsageScan":
        from ctxdu.clients.claude_code.usage_scan import scan

        return partial(scan, path)

    def every_transcript(self, problems: "list[InputError]") -> "Iterable[Found]":
        from ctxdu.clients.claude_code.family import every_transcript

        return every_transcript(self.name, problems)

    def parent_of(self, subagent: "Found") -> str:
        from ctxdu.clients.claude_code.family import parent_of

        return parent_of(Path(subagent.link.path))

    def transcripts(self, folder: Path | None) -> "Iterable[Found]":
        from ctxdu.clients.claude_code.discovery import transcripts

        return transcripts(folder, self.name)

    def configured_window(self, run: Run) -> WindowSize | None:
        return configured_window(run)

    def compaction_point(self, window: int, run: Run) -> int:
        return compaction_point(window, run)

    def fixed_part(self, snapshot: Record, entries: Sequence[Entry]) -> FixedPartEvidence:
        return fixed_part(snapshot, entries)

    def survivors(self, items: "Sequence[FittedItem]") -> "Survivors":
        from ctxdu.clients.claude_code.survivors import survivors

        return survivors(items)

    def startup_rules(self) -> "StartupRules":
        from ctxdu.clients.claude_code.startup import STARTUP_RULES

        return STARTUP_RULES


CLIENT = ClaudeCode()
