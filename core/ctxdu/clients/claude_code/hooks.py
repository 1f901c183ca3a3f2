"""What Claude Code tells its status line and its hooks, and the settings that install them."""

from pathlib import Path
from typing import Any, NamedTuple

from ctxdu.clients.claude_code.settings import claude_home, compaction_point
from ctxdu.clients.claude_code.usage import prompt_size
from ctxdu.io.values import number, table, text

__all__ = [
    "LONGEST_HOOK_OUTPUT",
    "HookInput",
    "StatusInput",
    "compaction_point",
    "hook_input",
    "settings_path",
    "settings_snippet",
    "status_input",
]

LONGEST_HOOK_OUTPUT = 10_000
"""Claude Code passes on no more characters than this."""
# Chosen: no model has a window this small, so such a figure is a mistake.
_SMALLEST_WINDOW = 4000


class StatusInput(NamedTuple):
    transcript_path: Path | None
    window: int | None
    used: int | None
    """None before the first call, and just after a compaction."""


class HookInput(NamedTuple):
    transcript_path: Path | None
    follows_compaction: bool


def status_input(given: object) -> StatusInput:
    """Reads the JSON value that the status line is sent."""
    figures = table(table(given).get("context_window"))
    window = number(figures.get("context_window_size"))
    return StatusInput(
        transcript_path=_transcript_path(given),
        window=window if window >= _SMALLEST_WINDOW else None,
        used=prompt_size(table(figures.get("current_usage"))) or None,
    )


def hook_input(given: object) -> HookInput:
    """Reads the JSON value that a hook is sent."""
    event = table(given)
    is_start = event.get("hook_event_name") == "SessionStart"
    return HookInput(
        transcript_path=_transcript_path(given),
        follows_compaction=is_start and event.get("source") == "compact",
    )


def _transcript_path(given: object) -> Path | None:
    path = text(table(given).get("transcript_path"))
    return Path(path) if path else None


def settings_path() -> Path:
    return claude_home() / "settings.json"


def settings_snippet(program: str) -> dict[str, Any]:
    """The settings that run `program` as the status line, and as a hook after each compaction."""
    hook = {"matcher": "compact", "hooks": [{"type": "command", "command": f"{program} hook"}]}
    return {
        "statusLine": {"type": "command", "command": f"{program} statusline"},
        "hooks": {"SessionStart": [hook]},
    }
