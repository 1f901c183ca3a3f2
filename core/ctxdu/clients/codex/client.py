"""Codex as a client."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from ctxdu.clients.codex import discovery, log
from ctxdu.clients.codex.content import SCHEMA_OF, unwrapped
from ctxdu.clients.codex.discovery import config_files, trust_in
from ctxdu.clients.discovery import Found
from ctxdu.clients.events import Entry, LogReader, Record
from ctxdu.clients.protocol import (
    Client,
    FixedPartEvidence,
    FixedPiece,
    Run,
    SettingToCopy,
    Survivors,
    instruction_tokens,
    sent_schemas,
)
from ctxdu.clients.settings import layered, project_folders
from ctxdu.io.values import number, tables

if TYPE_CHECKING:
    from ctxdu.model.fitted import FittedItem


_REQUEST_TOKENS_KEPT = 20_000  # Codex's own limit on the user's messages after a compaction.


class Codex(Client):
    name = "codex"
    title = "Codex"
    compact_command = "/compact"  # With text after it, Codex sends it as an ordinary prompt.
    default_model = "gpt-5"
    # Chosen, not fitted. `make constants` prints the median of real transcripts beside it.
    typical_fixed_part = 6_000
    system_prompt_remedy = "only model_instructions_file in config.toml replaces it"

    recognises = staticmethod(log.recognises)
    unwrapped = staticmethod(unwrapped)

    def lookalike(self, record: Record) -> str | None:
        if record.get("type") in ("thread.started", "turn.started", "item.completed"):
            return (
                "the output of `codex exec --json`, not a rollout; "
                "rollouts are in ~/.codex/sessions"
            )
        if {"session_id", "ts", "text"} <= record.keys():
            return "an agent's history of prompts, not a transcript"
        return None

    def reader(self, path: Path, session: str | None) -> LogReader:
        return log.CodexReader(path)

    def parent_of(self, subagent: Found) -> str:
        return discovery.parent_of(Path(subagent.link.path))

    def transcripts(self, folder: Path | None) -> Iterable[Found]:
        return discovery.transcripts(folder, self.name)

    def compaction_point(self, window: int, run: Run) -> int:
        # It logs 95% of the model's window, and compacts at 90%. Settings can only lower that.
        usual = window * 90 // 95
        folders = project_folders(run.folder)
        is_trusted = trust_in(folders, layered(config_files([]))) == "trusted"
        settings = layered(config_files(folders if is_trusted else []))
        return min(usual, number(settings.get("model_auto_compact_token_limit")) or usual)

    def setting_to_compact_at(self, point: int, window: int, run: Run) -> SettingToCopy:
        # At the end of the file, a bare key would belong to the last table.
        line = f"model_auto_compact_token_limit = {point}  # above any [table]"
        return SettingToCopy(line, config_files([])[0])

    def fixed_part(self, snapshot: Record, entries: Sequence[Entry]) -> FixedPartEvidence:
        pieces = tuple(
            FixedPiece(
                name=f"tool-{name}",
                label=SCHEMA_OF + name,
                remedy="the app that started Codex adds it; the plain command does not",
                text=schema,
            )
            for name, schema in sent_schemas(tables(snapshot.get("tools")))
        )
        if any(entry.label.startswith(SCHEMA_OF) for entry in entries):
            # The history holds every schema, those that an app added too.
            return FixedPartEvidence(
                rest_label="Framing of the prompt (not logged)",
                rest_remedy="",
                pieces=(),
            )
        if not any(entry.kind == "system" for entry in entries):
            subject = "System prompt and tool schemas"
        elif pieces:
            subject = "Other tool schemas"
        else:
            subject = "Tool schemas"
        return FixedPartEvidence(
            rest_label=f"{subject} (not logged)",
            rest_remedy="turn off unused MCP servers in config.toml",
            pieces=pieces,
        )

    def survivors(self, items: "Sequence[FittedItem]") -> Survivors:
        requests = sum(row.tokens for row in items if row.item.role == "request")
        return Survivors(
            tokens=instruction_tokens(items) + min(_REQUEST_TOKENS_KEPT, requests),
            reloaded=("your own messages",),
        )


CLIENT = Codex()
