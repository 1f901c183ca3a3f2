"""OpenCode as a client. Its store is imported late, since sqlite3 is slow to load."""

import json
import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from ctxdu.clients.discovery import Found
from ctxdu.clients.events import Entry, LogReader, Record, Thread
from ctxdu.clients.models import longest_output_of, window_excludes_output
from ctxdu.clients.opencode import log
from ctxdu.clients.opencode.discovery import CONFIG_NAMES, opencode_config, store_paths
from ctxdu.clients.opencode.fixed_part import logged_fixed_part
from ctxdu.clients.protocol import (
    Client,
    Container,
    FixedPartEvidence,
    Run,
    SettingToCopy,
    WindowSize,
)
from ctxdu.clients.settings import Settings, is_on, layered, project_folders
from ctxdu.io.values import number, table
from ctxdu.model.facts import Link

# OpenCode's own figures. It leaves room for a response, or a buffer if that is counted apart.
LONGEST_OUTPUT = 32_000
_BUFFER = 20_000
# Version 2 keeps a share of the window free, and no less than this where the window allows.
_FREE_SHARE = 0.15
_LEAST_FREE = 16_000
_PERCENTAGE = re.compile(r"(\d{1,3}(?:\.\d+)?)%")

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

    recognises = staticmethod(log.recognises)
    unwrapped = staticmethod(log.unwrapped)

    def container_starting(self, head: bytes) -> Container | None:
        if head.startswith(log.STORE_START):
            return "store"
        return "document" if _EXPORT_START.match(head) else None

    def reader(self, path: Path, session: str | None) -> LogReader:
        return log.OpenCodeReader()

    def read_store(self, path: Path, session: str | None) -> Thread:
        from ctxdu.clients.opencode.store import whole_thread

        return whole_thread(path, session)

    def transcripts(self, folder: Path | None) -> Iterable[Found]:
        paths = store_paths()
        if not paths:
            return ()
        from ctxdu.clients.opencode.store import transcripts

        return transcripts(paths, folder, self.name)

    def container_at(self, link: Link) -> Container:
        return "store"

    def configured_window(self, run: Run) -> WindowSize | None:
        limits = _limits_of(run.model, _settings(run))
        tokens = number(limits.get("input")) or number(limits.get("context"))
        return WindowSize(tokens=tokens, source="set in OpenCode's settings") if tokens else None

    def compaction_point(self, window: int, run: Run) -> int:
        settings = _settings(run)
        compaction = table(settings.get("compaction"))
        if compaction.get("auto") is False or is_on(os.environ.get("OPENCODE_DISABLE_AUTOCOMPACT")):
            return window
        if log.is_version_2(run.version):
            return window - _free_in_version_2(window, compaction)
        limits = _limits_of(run.model, settings)
        listed_output = longest_output_of(run.model, self.name, run.route)
        output = number(limits.get("output")) or listed_output or LONGEST_OUTPUT
        reserve = min(output, LONGEST_OUTPUT)
        if limits.get("input") or window_excludes_output(run.model, self.name, run.route):
            reserve = number(compaction.get("reserved")) or min(reserve, _BUFFER)
        return window - min(reserve, window // 2)

    def setting_to_compact_at(self, point: int, window: int, run: Run) -> SettingToCopy | None:
        if not log.is_version_2(run.version) or self.compaction_point(window, run) == window:
            return None
        # As a share, since it applies to models with smaller windows too.
        value = {"compaction": {"buffer": f"{1 - point / window:.0%}"}}
        return SettingToCopy(json.dumps(value), opencode_config() / CONFIG_NAMES[0])

    def fixed_part(self, snapshot: Record, entries: Sequence[Entry]) -> FixedPartEvidence:
        return logged_fixed_part(snapshot) if snapshot else super().fixed_part(snapshot, entries)


def _free_in_version_2(window: int, compaction: Settings) -> int:
    buffer = compaction.get("buffer", compaction.get("reserved"))
    if isinstance(buffer, str) and (percentage := _PERCENTAGE.fullmatch(buffer)):
        buffer = round(window * float(percentage[1]) / 100)
    if isinstance(buffer, int) and 0 <= buffer < window:
        return buffer
    return max(int(window * _FREE_SHARE), _LEAST_FREE if window >= 2 * _LEAST_FREE else 0)


def _settings(run: Run) -> Settings:
    folders = project_folders(run.folder)
    places = [opencode_config(), *folders, *(folder / ".opencode" for folder in folders)]
    return layered(place / name for place in places for name in CONFIG_NAMES)


def _limits_of(model: str, settings: Settings) -> Settings:
    providers = table(settings.get("provider")) | table(settings.get("providers"))
    for provider in providers.values():
        models = table(table(provider).get("models"))
        if limits := table(table(models.get(model)).get("limit")):
            return limits
    return {}


CLIENT = OpenCode()
