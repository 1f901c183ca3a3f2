"""How large OpenCode's window is, and when it compacts by itself."""

import os

from ctxdu.clients.models import longest_output_of, window_excludes_output
from ctxdu.clients.opencode.home import CONFIG_NAMES, opencode_config
from ctxdu.clients.protocol import Run, WindowSize
from ctxdu.clients.settings import Settings, is_on, layered, project_folders
from ctxdu.io.values import number, table

# OpenCode's own figures. It leaves room for a response, or a buffer if that is counted apart.
LONGEST_OUTPUT = 32_000
_BUFFER = 20_000


def configured_window(run: Run) -> WindowSize | None:
    limits = _limits_of(run.model, _settings(run))
    tokens = number(limits.get("input")) or number(limits.get("context"))
    return WindowSize(tokens=tokens, source="set in OpenCode's settings") if tokens else None


def compaction_point(window: int, run: Run) -> int:
    settings = _settings(run)
    compaction = table(settings.get("compaction"))
    if compaction.get("auto") is False or is_on(os.environ.get("OPENCODE_DISABLE_AUTOCOMPACT")):
        return window
    limits = _limits_of(run.model, settings)
    output = number(limits.get("output")) or longest_output_of(run.model) or LONGEST_OUTPUT
    reserve = min(output, LONGEST_OUTPUT)
    if limits.get("input") or window_excludes_output(run.model):
        reserve = number(compaction.get("reserved")) or min(reserve, _BUFFER)
    return window - min(reserve, window // 2)


def _settings(run: Run) -> Settings:
    folders = project_folders(run.folder)
    places = [opencode_config(), *folders, *(folder / ".opencode" for folder in folders)]
    return layered(place / name for place in places for name in CONFIG_NAMES)


def _limits_of(model: str, settings: Settings) -> Settings:
    for provider in table(settings.get("provider")).values():
        models = table(table(provider).get("models"))
        if limits := table(table(models.get(model)).get("limit")):
            return limits
    return {}
