"""Gemini CLI's hook. It has no event after a compression, so this runs before each prompt."""

from pathlib import Path
from typing import Any

from ctxdu.clients.gemini.discovery import gemini_home
from ctxdu.clients.hooking import Hooks, running


class GeminiHooks(Hooks):
    def settings_path(self) -> Path:
        return gemini_home() / "settings.json"

    def settings(self, program: str) -> dict[str, Any]:
        return {"hooks": {"BeforeAgent": running(f"{program} hook --client gemini")}}


HOOKS = GeminiHooks()
