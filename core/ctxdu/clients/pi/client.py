"""pi as a client."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ctxdu.clients.events import LogReader, Record
from ctxdu.clients.pi import reader
from ctxdu.clients.pi.window import RESERVE, compaction_point, configured_window
from ctxdu.clients.protocol import Client, Run, WindowSize

if TYPE_CHECKING:
    from ctxdu.clients.found import Found
    from ctxdu.clients.survivors import Survivors
    from ctxdu.model.fitted import FittedItem

_RECENT_TOKENS_KEPT = 20_000  # pi's own default.
_MESSAGE_ROLES = ("request", "notice", "reply", "thinking", "call", "result", "invoked_skill")


class Pi(Client):
    name = "pi"
    title = "pi"
    compact_command = "/compact"
    compact_takes_text = True
    usual_reserve = RESERVE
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

    def configured_window(self, run: Run) -> WindowSize | None:
        return configured_window(run)

    def compaction_point(self, window: int, run: Run) -> int:
        return compaction_point(window, run)

    def survivors(self, items: "Sequence[FittedItem]") -> "Survivors":
        from ctxdu.clients.survivors import Survivors

        messages = sum(row.tokens for row in items if row.item.role in _MESSAGE_ROLES)
        return Survivors(
            tokens=min(_RECENT_TOKENS_KEPT, messages), reloaded=("the most recent messages",)
        )


CLIENT = Pi()
