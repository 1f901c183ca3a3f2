"""What differs between the clients that run `ctxdu hook` around a compaction."""

import json
from abc import ABC, abstractmethod
from pathlib import Path
from typing import Any, Literal, NamedTuple

from ctxdu.io.values import table, text

Occasion = Literal["before compaction", "after compaction", "prompt", "end", "other"]
"""`prompt` is each of the user's messages, for a client that has no event after a compaction."""


class HookEvent(NamedTuple):
    occasion: Occasion
    name: str
    """In the client's own word."""
    log: Path | None
    session: str
    folder: str
    instructions: str
    """What the user typed after the command that compacts."""


class Hooks(ABC):
    longest_output = 10_000
    """In the units of `length`. Claude Code passes on no more, nor does Codex, which takes four
    bytes for each of 2,500 tokens. Gemini CLI states no limit."""
    has_plugin = False
    advice = ""
    """What the user must do besides merging the settings."""

    @abstractmethod
    def settings_path(self) -> Path: ...

    @abstractmethod
    def settings(self, program: str) -> dict[str, Any]:
        """Those that run `program`, which is the start of a line for the shell."""

    def length(self, output: str) -> int:
        return len(output.encode(errors="replace"))

    def printed(self, event: HookEvent, output: str) -> str:
        """In the form that the client adds to the context."""
        added = {"hookEventName": event.name, "additionalContext": output}
        return json.dumps({"hookSpecificOutput": added}) + "\n"


def hook_event(given: object) -> HookEvent:
    """Reads the JSON value that a hook is sent. The clients agree on its keys."""
    event = table(given)
    name, log = text(event.get("hook_event_name")), text(event.get("transcript_path"))
    occasions: dict[str, Occasion] = {
        "PreCompact": "before compaction",
        "SessionStart": "after compaction" if event.get("source") == "compact" else "other",
        "BeforeAgent": "prompt",
        "SessionEnd": "end",
    }
    return HookEvent(
        occasion=occasions.get(name, "other"),
        name=name,
        log=Path(log) if log else None,
        session=text(event.get("session_id")),
        folder=text(event.get("cwd")),
        instructions=text(event.get("custom_instructions")),
    )


def running(command: str, **keys: str) -> list[dict[str, Any]]:
    """The settings for one event."""
    return [{**keys, "hooks": [{"type": "command", "command": command}]}]
