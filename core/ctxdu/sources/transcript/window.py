"""How large a transcript's window is, when it compacts by itself, and how that is known."""

import contextlib
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ctxdu.clients.events import Call, Event, Thread
from ctxdu.io import files
from ctxdu.io.folders import claude_home
from ctxdu.io.parsing import parse_json
from ctxdu.io.values import number, table
from ctxdu.model.errors import CtxduError

_STANDARD, _LONG = 200_000, 1_000_000
_LONG_BY_DEFAULT = re.compile(r"fable|(opus|sonnet)-([5-9]\b|4[-.][7-9]\b)|\[1m\]")
_CLAUDE_RESERVE, _CLAUDE_RESERVE_IN_2_0, _OPENCODE_RESERVE = 33_000, 45_000, 20_000
_OTHER_MODELS = (
    ("gemini", 1_048_576),
    ("gpt-5", 272_000),
    ("gpt-4.1", 1_047_576),
    ("kimi", 262_144),
)


@dataclass(frozen=True)
class Window:
    size: int
    source: str
    compacts_at: int


def window_of(
    thread: Thread, recent: Sequence[Event], model: str, given: tuple[int, str] | None
) -> Window:
    size, source = given or _size(thread, recent, model)
    return Window(size, source, max(1, compaction_point(thread, size)))


def _size(thread: Thread, recent: Sequence[Event], model: str) -> tuple[int, str]:
    if thread.window:
        return thread.window, "logged in the transcript"
    prompts = [event.prompt for event in recent if isinstance(event, Call)]
    peak = max([0, *prompts, *(compaction.size_before for compaction in thread.compactions)])
    assumed = next(
        (size for name, size in _OTHER_MODELS if name in model or name == thread.client), _STANDARD
    )
    if peak > assumed:
        return max(_LONG, peak), f"inferred from a prompt of {peak:,}"
    automatic = [c.size_before for c in thread.compactions if c.is_automatic]
    if thread.client == "claude-code":
        if automatic and automatic[-1] > 140_000:
            return _STANDARD, f"inferred from a compaction at {automatic[-1]:,}"
        if _is_on("CLAUDE_CODE_DISABLE_1M_CONTEXT"):
            return _STANDARD, "set by CLAUDE_CODE_DISABLE_1M_CONTEXT"
    elif automatic and automatic[-1]:
        return automatic[-1] + _OPENCODE_RESERVE, f"inferred from a compaction at {automatic[-1]:,}"
    return _LONG if _LONG_BY_DEFAULT.search(model) else assumed, "assumed from the model"


def compaction_point(thread: Thread, size: int) -> int:
    if thread.client == "codex":
        return size * 90 // 95  # It logs 95% of the model's window, and compacts at 90%.
    if thread.client == "gemini":
        return size // 2
    if thread.client == "opencode":
        return size - min(_OPENCODE_RESERVE, size // 4)
    if _is_on("DISABLE_AUTO_COMPACT"):
        return size
    limit = _whole(os.environ.get("CLAUDE_CODE_AUTO_COMPACT_WINDOW")) or _window_in_settings()
    size = min(size, limit or size)
    reserve = _CLAUDE_RESERVE_IN_2_0 if thread.version.startswith("2.0.") else _CLAUDE_RESERVE
    percent = _whole(os.environ.get("CLAUDE_AUTOCOMPACT_PCT_OVERRIDE")) or 100
    return min(size - min(reserve, size // 2), size * percent // 100)


def _window_in_settings() -> int:
    path = claude_home() / "settings.json"
    with contextlib.suppress(CtxduError):
        return number(table(parse_json(files.read_text(path), path)).get("autoCompactWindow"))
    return 0


def _whole(value: str | None) -> int:
    return int(value) if value and value.isdecimal() else 0


def _is_on(variable: str) -> bool:
    return os.environ.get(variable, "").lower() in ("1", "true", "yes")
