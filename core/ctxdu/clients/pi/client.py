"""pi as a client."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ctxdu.clients.events import LogReader, Record
from ctxdu.clients.pi import reader
from ctxdu.clients.pi.home import settings_for
from ctxdu.clients.protocol import Client
from ctxdu.io.values import number, table

if TYPE_CHECKING:
    from ctxdu.clients.found import Found
    from ctxdu.clients.survivors import Survivors
    from ctxdu.model.fitted import FittedItem

# pi's own defaults.
_RESERVE = 16_384
_RECENT_TOKENS_KEPT = 20_000

_MESSAGE_ROLES = ("request", "notice", "reply", "thinking", "call", "result", "invoked_skill")


class Pi(Client):
    name = "pi"
    title = "pi"
    compact_command = "/compact"
    compact_takes_text = True
    # Chosen, not fitted: real first prompts with a few skills are about this size.
    typical_fixed_part = 7_000
    dead_weight_remedy = "/compact with this under Discard"

    def recognises(self, record: Record) -> bool:
        return reader.recognises(record)

    def reader(self, path: Path, session: str | None) -> LogReader:
        return reader.PiReader()

    def transcripts(self, folder: Path | None) -> "Iterable[Found]":
        from ctxdu.clients.pi.discovery import transcripts

        return transcripts(folder, self.name)

    def compaction_point(self, window: int, version: str) -> int:
        compaction = table(settings_for("").get("compaction"))
        if compaction.get("enabled") is False:
            return window
        return window - (number(compaction.get("reserveTokens")) or _RESERVE)

    def survivors(self, items: "Sequence[FittedItem]") -> "Survivors":
        from ctxdu.clients.survivors import Survivors

        messages = sum(row.tokens for row in items if row.item.role in _MESSAGE_ROLES)
        return Survivors(
            tokens=min(_RECENT_TOKENS_KEPT, messages), reloaded=("the most recent messages",)
        )


CLIENT = Pi()
