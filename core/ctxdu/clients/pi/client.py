"""pi as a client."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ctxdu.clients.discovery import Found
from ctxdu.clients.events import Entry, LogReader, Record
from ctxdu.clients.pi import discovery, log
from ctxdu.clients.pi.discovery import pi_home
from ctxdu.clients.pi.fixed_part import fixed_part
from ctxdu.clients.pi.settings import compaction_setting
from ctxdu.clients.protocol import (
    Client,
    FixedPartEvidence,
    Run,
    SettingToCopy,
    Survivors,
    WindowSize,
)
from ctxdu.clients.settings import settings_in
from ctxdu.io.values import number, table, tables

if TYPE_CHECKING:
    from ctxdu.model.fitted import FittedItem

RESERVE = 16_384  # pi's own default.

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

    recognises = staticmethod(log.recognises)

    def reader(self, path: Path, session: str | None) -> LogReader:
        return log.PiReader()

    def unwrapped(self, entry: Entry) -> str:
        # Its notices are logged bare: a command of the user's, or the summary of a branch.
        is_from_an_extension = entry.kind == "notice" and entry.label.startswith("Extension")
        return "" if is_from_an_extension else entry.text

    def transcripts(self, folder: Path | None) -> Iterable[Found]:
        return discovery.transcripts(folder, self.name)

    def configured_window(self, run: Run) -> WindowSize | None:
        providers = table(settings_in(pi_home() / "models.json").get("providers"))
        for provider in map(table, providers.values()):
            override = table(table(provider.get("modelOverrides")).get(run.model))
            added = [
                model for model in tables(provider.get("models")) if model.get("id") == run.model
            ]
            for model in (override, *added):
                if tokens := number(model.get("contextWindow")):
                    return WindowSize(tokens=tokens, source="set in pi's models.json")
        return None

    def compaction_point(self, window: int, run: Run) -> int:
        if compaction_setting("enabled", run) is False:
            return window
        chosen = compaction_setting("reserveTokens", run)
        reserve = 0 if chosen == 0 else number(chosen) or RESERVE
        return window - reserve if reserve < window else window // 2

    def setting_to_compact_at(self, point: int, window: int, run: Run) -> SettingToCopy | None:
        if not run.route or compaction_setting("enabled", run) is False:
            return None
        overrides = {f"{run.route}/{run.model}": {"reserveTokens": window - point}}
        value = {"compaction": {"modelOverrides": overrides}}
        return SettingToCopy(json.dumps(value), pi_home() / "settings.json")

    def fixed_part(self, snapshot: Record, entries: Sequence[Entry]) -> FixedPartEvidence:
        # Older versions do not log their prompt.
        return fixed_part(snapshot, entries) if snapshot else super().fixed_part(snapshot, entries)

    def survivors(self, items: "Sequence[FittedItem]") -> Survivors:
        messages = sum(row.tokens for row in items if row.item.role in _MESSAGE_ROLES)
        return Survivors(
            tokens=min(_RECENT_TOKENS_KEPT, messages), reloaded=("the most recent messages",)
        )


CLIENT = Pi()
