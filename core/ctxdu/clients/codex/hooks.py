"""Codex's hook after a compaction. It has none that can steer one."""

from pathlib import Path
from typing import Any

from ctxdu.clients.codex.discovery import codex_home
from ctxdu.clients.hooking import Hooks, running


class CodexHooks(Hooks):
    advice = "Then trust the hook under /hooks in Codex, which skips it until you do."

    def settings_path(self) -> Path:
        return codex_home() / "hooks.json"

    def settings(self, program: str) -> dict[str, Any]:
        hook = running(f"{program} hook --client codex", matcher="compact")
        return {"hooks": {"SessionStart": hook}}


HOOKS = CodexHooks()
