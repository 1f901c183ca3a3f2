"""Claude Code as a client. What the status line does not need is imported late."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from ctxdu.clients.claude_code import content, discovery, log, scan
from ctxdu.clients.claude_code.fixed_part import fixed_part
from ctxdu.clients.claude_code.settings import (
    RESERVE,
    compaction_point,
    configured_window,
    setting_to_compact_at,
    user_setting,
)
from ctxdu.clients.discovery import Found
from ctxdu.clients.events import Entry, LogReader, Record
from ctxdu.clients.protocol import (
    Client,
    Run,
    SettingToCopy,
    SkippedHistory,
    Survivors,
    UsageScan,
)
from ctxdu.model.amounts import counted

if TYPE_CHECKING:
    from ctxdu.model.errors import InputError
    from ctxdu.model.fitted import FittedItem

_LONGEST_SKILL = 5000
_ALL_SKILLS = 25_000
_FILES_ATTACHED = 5
_LONGEST_FILE = 5000


class ClaudeCode(Client):
    name = "claude-code"
    title = "Claude Code"
    compact_command = "/compact"
    compact_takes_text = True
    default_model = "claude"
    usual_reserve = RESERVE
    # Chosen, not fitted. `make constants` prints the median of real transcripts beside it.
    typical_fixed_part = 32_000

    recognises = staticmethod(log.recognises)
    unwrapped = staticmethod(content.unwrapped)
    configured_window = staticmethod(configured_window)
    fixed_part = staticmethod(fixed_part)

    def lookalike(self, record: Record) -> str | None:
        if record.get("type") in ("system", "result", "assistant") and "session_id" in record:
            return "Claude Code's printed output, not a transcript; those are in ~/.claude/projects"
        if "display" in record and "pastedContents" in record:
            return "an agent's history of prompts, not a transcript"
        return None

    def reader(self, path: Path, session: str | None) -> LogReader:
        return log.ClaudeCodeReader(path, subagent=session)

    def skip_history(
        self, stream: BinaryIO, path: Path, *, windows: int, count_compactions: bool
    ) -> SkippedHistory | None:
        return scan.skip_history(stream, path, windows=windows, count_compactions=count_compactions)

    def requests_before(self, stream: BinaryIO, path: Path, offset: int) -> list[Entry]:
        return scan.requests_before(stream, path, offset)

    def usage_scan(self, path: Path) -> UsageScan:
        return partial(scan.outlines, path)

    def every_transcript(self, problems: "list[InputError]") -> Iterable[Found]:
        return discovery.every_transcript(self.name, problems)

    def parent_of(self, subagent: Found) -> str:
        return discovery.parent_of(Path(subagent.link.path))

    def transcripts(self, folder: Path | None) -> Iterable[Found]:
        return discovery.transcripts(folder, self.name)

    def compaction_point(self, window: int, run: Run) -> int:
        return compaction_point(window, run)

    def setting_to_compact_at(self, point: int, window: int, run: Run) -> SettingToCopy | None:
        return setting_to_compact_at(point, run)

    def setting_to_withhold(self, tools: Sequence[str]) -> SettingToCopy:
        return user_setting({"permissions": {"deny": list(tools)}})

    def survivors(self, items: "Sequence[FittedItem]") -> Survivors:
        skills = [row.tokens for row in items if row.item.role == "invoked_skill"]
        skill_tokens = min(_ALL_SKILLS, sum(min(size, _LONGEST_SKILL) for size in skills))
        recent_files = _file_sizes(items)[-_FILES_ATTACHED:]
        file_tokens = sum(size for size in recent_files if size <= _LONGEST_FILE)

        reloaded = ["auto memory"]
        if recent_files:
            reloaded.append(counted(len(recent_files), "recent file"))
        cut = []
        if skills:
            cut.append(
                f"{counted(len(skills), 'invoked skill')}, to {_LONGEST_SKILL:,} tokens each"
            )
        lost = []
        if nested := sum(row.item.role == "memory" for row in items):
            lost.append(f"{counted(nested, 'nested instruction file')} until needed again")
        return Survivors(
            tokens=skill_tokens + file_tokens,
            reloaded=tuple(reloaded),
            cut=tuple(cut),
            lost=tuple(lost),
        )


def _file_sizes(items: "Sequence[FittedItem]") -> list[int]:
    """Of the files read with its Read tool. It keeps no track of those read through the shell."""
    sizes = {}
    for row in items:
        facets = row.item.facets
        if row.item.role == "result" and facets.get("tool") == "Read" and "file" in facets:
            sizes[facets["file"]] = row.tokens
    return list(sizes.values())


CLIENT = ClaudeCode()
