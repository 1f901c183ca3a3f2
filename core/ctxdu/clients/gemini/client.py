"""Gemini CLI as a client."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ctxdu.clients.discovery import Found
from ctxdu.clients.events import LogReader
from ctxdu.clients.gemini import discovery, log
from ctxdu.clients.protocol import (
    Client,
    Container,
    Run,
    SettingToCopy,
    Survivors,
    instruction_tokens,
)
from ctxdu.clients.settings import layered, project_folders
from ctxdu.io.values import table
from ctxdu.model.facts import Link

if TYPE_CHECKING:
    from ctxdu.model.errors import InputError
    from ctxdu.model.fitted import FittedItem


_SHARE_KEPT = 0.3  # Gemini CLI's own: it summarises the rest of the history.
_HISTORY_ROLES = ("summary", "request", "notice", "reply", "thinking", "call", "result", "plan")


class Gemini(Client):
    name = "gemini"
    title = "Gemini CLI"
    compact_command = "/compress"
    fallback_window = 1_048_576
    # Chosen, not fitted. `make constants` prints the median of real transcripts beside it.
    typical_fixed_part = 11_000

    recognises = staticmethod(log.recognises)
    unwrapped = staticmethod(log.unwrapped)

    def container_starting(self, head: bytes) -> Container | None:
        return "document" if log.starts_a_document(head) else None

    def reader(self, path: Path, session: str | None) -> LogReader:
        return log.GeminiReader()

    def transcripts(self, folder: Path | None) -> Iterable[Found]:
        return discovery.transcripts(folder, self.name)

    def every_transcript(self, problems: "list[InputError]") -> Iterable[Found]:
        return [*self.transcripts(None), *discovery.subagents(self.name)]

    def parent_of(self, subagent: Found) -> str:
        return Path(subagent.link.path).parent.name

    def container_at(self, link: Link) -> Container:
        return "document" if link.path.endswith(".json") else "lines"

    def compaction_point(self, window: int, run: Run) -> int:
        in_project = [folder / ".gemini" for folder in project_folders(run.folder)[-1:]]
        homes = [discovery.gemini_home(), *in_project]
        settings = layered(home / "settings.json" for home in homes)
        share = table(settings.get("model")).get("compressionThreshold")
        if isinstance(share, int | float) and 0 < share <= 1:
            return int(window * share)
        return window // 2  # Its default threshold.

    def setting_to_compact_at(self, point: int, window: int, run: Run) -> SettingToCopy | None:
        value = {"model": {"compressionThreshold": round(point / window, 3)}}
        return SettingToCopy(json.dumps(value), discovery.gemini_home() / "settings.json")

    def survivors(self, items: "Sequence[FittedItem]") -> Survivors:
        history = sum(row.tokens for row in items if row.item.role in _HISTORY_ROLES)
        return Survivors(
            tokens=instruction_tokens(items) + round(history * _SHARE_KEPT),
            reloaded=(f"up to the newest {_SHARE_KEPT:.0%} of the history",),
        )


CLIENT = Gemini()
