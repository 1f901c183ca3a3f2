"""How large Claude Code's window is, and when it compacts by itself."""

import contextlib
import os

from ctxdu.clients.claude_code.home import claude_home
from ctxdu.clients.protocol import WindowSize
from ctxdu.io import files
from ctxdu.io.settings_files import parse_settings
from ctxdu.io.values import number
from ctxdu.model.errors import CtxduError

_STANDARD_WINDOW = 200_000
# How far below the window it compacts: the client's own figures, not fitted ones.
# `make constants` prints what real automatic compactions show.
RESERVE = 33_000
RESERVE_IN_2_0 = 45_000
# Chosen: a little below where the standard window compacts with either reserve.
_LEAST_STANDARD_COMPACTION = 140_000


def inferred_window(last_automatic_compaction: int) -> WindowSize | None:
    if last_automatic_compaction > _LEAST_STANDARD_COMPACTION:
        source = f"inferred from a compaction at {last_automatic_compaction:,}"
        return WindowSize(tokens=_STANDARD_WINDOW, source=source)
    if _is_on("CLAUDE_CODE_DISABLE_1M_CONTEXT"):
        return WindowSize(tokens=_STANDARD_WINDOW, source="set by CLAUDE_CODE_DISABLE_1M_CONTEXT")
    return None


def compaction_point(window: int, version: str = "") -> int:
    if _is_on("DISABLE_AUTO_COMPACT"):
        return window
    if limit := _number_in("CLAUDE_CODE_AUTO_COMPACT_WINDOW") or _window_in_settings():
        window = min(window, limit)
    reserve = RESERVE_IN_2_0 if version.startswith("2.0.") else RESERVE
    usual_point = window - min(reserve, window // 2)
    percent = _number_in("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE") or 100
    return min(usual_point, window * percent // 100)


def _window_in_settings() -> int:
    path = claude_home() / "settings.json"
    with contextlib.suppress(CtxduError):
        settings = parse_settings(files.read_text(path), path)
        return number(settings.get("autoCompactWindow"))
    return 0


def _number_in(variable: str) -> int:
    value = os.environ.get(variable, "")
    return int(value) if value.isdecimal() else 0


def _is_on(variable: str) -> bool:
    return os.environ.get(variable, "").lower() in ("1", "true", "yes")
