"""How large Claude Code's window is, and when it compacts by itself."""

import os
import re

from ctxdu.clients.claude_code.settings import chosen_model, settings_for
from ctxdu.clients.models import LONG_WINDOW, STANDARD_WINDOW
from ctxdu.clients.protocol import Run, WindowSize
from ctxdu.clients.settings import Settings, is_on, project_folders
from ctxdu.io.reusing import reusable
from ctxdu.io.values import number

# How far below the window it compacts: the client's own figures, not fitted ones.
# `make constants` prints what real automatic compactions show.
RESERVE = 33_000
RESERVE_IN_2_0 = 45_000
_LONG_MODEL = re.compile(r"(opus|sonnet).{0,80}\[1m\]")
_PERCENTAGE = re.compile(r"\d{1,3}(\.\d+)?")


def configured_window(run: Run) -> WindowSize | None:
    settings = _settings(run.folder)
    if is_on(settings["env"].get("CLAUDE_CODE_DISABLE_1M_CONTEXT")):
        return WindowSize(tokens=STANDARD_WINDOW, source="set by CLAUDE_CODE_DISABLE_1M_CONTEXT")
    # The log names the model without this suffix.
    chosen = chosen_model(settings)
    long_model = _LONG_MODEL.search(chosen)
    if long_model and long_model[1] in run.model:
        return WindowSize(tokens=LONG_WINDOW, source="set by the model in your settings")
    return None


def compaction_point(window: int, run: Run | None = None) -> int:
    run = run or Run()
    settings = _settings(run.folder)
    if _is_turned_off(settings):
        return window
    limit = number(settings["env"].get("CLAUDE_CODE_AUTO_COMPACT_WINDOW"))
    window = min(window, limit or number(settings.get("autoCompactWindow")) or window)
    reserve = RESERVE_IN_2_0 if run.version.startswith("2.0.") else RESERVE
    usual_point = window - min(reserve, window // 2)
    return min(usual_point, int(window * _percentage(settings) / 100))


@reusable
def _settings(folder: str) -> Settings:
    folders = project_folders(folder)
    root_and_own = folders[:1] + folders[-1:]
    return settings_for(root_and_own, os.environ)


def _is_turned_off(settings: Settings) -> bool:
    switches = (settings["env"].get(name) for name in ("DISABLE_AUTO_COMPACT", "DISABLE_COMPACT"))
    return settings.get("autoCompactEnabled") is False or any(map(is_on, switches))


def _percentage(settings: Settings) -> float:
    given = str(settings["env"].get("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE"))
    if _PERCENTAGE.fullmatch(given) and float(given) > 0:
        return float(given)
    return 100
