"""How large pi's window is, and when it compacts by itself."""

from ctxdu.clients.pi.home import pi_home
from ctxdu.clients.protocol import Run, WindowSize
from ctxdu.clients.settings import layered, project_folders, settings_in
from ctxdu.io.values import number, table, tables

RESERVE = 16_384  # pi's own default.


def configured_window(run: Run) -> WindowSize | None:
    providers = table(settings_in(pi_home() / "models.json").get("providers"))
    for provider in map(table, providers.values()):
        override = table(table(provider.get("modelOverrides")).get(run.model))
        added = [model for model in tables(provider.get("models")) if model.get("id") == run.model]
        for model in (override, *added):
            if tokens := number(model.get("contextWindow")):
                return WindowSize(tokens=tokens, source="set in pi's models.json")
    return None


def compaction_point(window: int, run: Run) -> int:
    in_project = [folder / ".pi/settings.json" for folder in project_folders(run.folder)[-1:]]
    settings = layered([pi_home() / "settings.json", *in_project])
    compaction = table(settings.get("compaction"))
    if compaction.get("enabled") is False:
        return window
    reserve = number(compaction.get("reserveTokens")) or RESERVE
    return window - reserve if reserve < window else window // 2
