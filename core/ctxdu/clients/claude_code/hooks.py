"""What Claude Code tells its status line, its hooks and its plugin, and what they answer."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from ctxdu.clients.claude_code.content import is_injected
from ctxdu.clients.claude_code.settings import claude_home, compaction_point
from ctxdu.clients.claude_code.usage import prompt_size
from ctxdu.clients.events import Compaction, Entry, Record, Thread, UnsupportedError, entries_in
from ctxdu.clients.hooking import HookEvent, Hooks, running
from ctxdu.clients.settings import project_folders, settings_in
from ctxdu.io.values import number, table, tables, text
from ctxdu.model.quota import QuotaReading, quota_reading

if TYPE_CHECKING:
    from ctxdu.clients.copying import Replacement, Trimming

__all__ = [
    "HOOKS",
    "StatusInput",
    "compaction_point",
    "is_in_settings",
    "quota_in",
    "status_input",
    "trimmed_messages",
]

_OUR_HOOK = re.compile(r"""ctxdu(?:_tui|\.exe)?['"]? hook\b""")
# Chosen: no model has a window this small, so such a figure is a mistake.
_SMALLEST_WINDOW = 4000
_QUOTA_MINUTES = {"five_hour": 5 * 60, "seven_day": 7 * 24 * 60}


class StatusInput(NamedTuple):
    transcript_path: Path | None
    window: int | None
    used: int | None
    """None before the first call, and just after a compaction."""


def status_input(given: object) -> StatusInput:
    """Reads the JSON value that the status line is sent."""
    figures = table(table(given).get("context_window"))
    window = number(figures.get("context_window_size"))
    path = text(table(given).get("transcript_path"))
    return StatusInput(
        transcript_path=Path(path) if path else None,
        window=window if window >= _SMALLEST_WINDOW else None,
        used=prompt_size(table(figures.get("current_usage"))) or None,
    )


def quota_in(given: object, now: float) -> Iterator[QuotaReading]:
    """In the JSON value that the status line is sent. Only a subscription has any."""
    for name, minutes in _QUOTA_MINUTES.items():
        window = table(table(table(given).get("rate_limits")).get(name))
        percent, resets_at = window.get("used_percentage"), window.get("resets_at")
        if reading := quota_reading(now, "", minutes, percent, resets_at):
            yield reading


class ClaudeCodeHooks(Hooks):
    has_plugin = True

    def settings_path(self) -> Path:
        return claude_home() / "settings.json"

    def settings(self, program: str) -> dict[str, Any]:
        return {
            "statusLine": {"type": "command", "command": f"{program} statusline"},
            "hooks": {
                "PreCompact": running(f"{program} hook"),
                "SessionStart": running(f"{program} hook", matcher="compact"),
            },
        }

    def length(self, output: str) -> int:
        """As JavaScript counts, where an emoji is two."""
        return len(output.encode("utf-16-le", errors="replace")) // 2

    def printed(self, event: HookEvent, output: str) -> str:
        return output


HOOKS = ClaudeCodeHooks()


def is_in_settings(event: HookEvent) -> bool:
    """Whether settings run ctxdu's hook for this event, as well as the plugin."""
    paths = [HOOKS.settings_path()]
    for folder in project_folders(event.folder):
        paths += [folder / ".claude/settings.json", folder / ".claude/settings.local.json"]
    return any(
        _OUR_HOOK.search(text(hook.get("command")))
        for path in paths
        for group in tables(table(settings_in(path).get("hooks")).get(event.name))
        for hook in tables(group.get("hooks"))
    )


@dataclass(eq=False)
class _Shown:
    """One record of the log, as a plugin is shown it. Its `handle` is the record's uuid."""

    position: int
    shown: Record
    entries: list[Entry] = field(default_factory=list)
    riders: list[Entry] = field(default_factory=list)
    """The attachments that follow it. A plugin is not shown them, and they go with the handle."""
    is_rebuilt: bool = False

    @property
    def is_said_by_the_model(self) -> bool:
        """A reply or a call, as against thinking."""
        has_content = self.shown.get("text") or self.shown.get("toolUses")
        return self.shown["role"] == "assistant" and bool(has_content)

    def ids(self, key: str) -> set[str]:
        return {one["tool_use_id"] for one in tables(self.shown.get(key))}


def trimmed_messages(shown: Sequence[Record], trimming: "Trimming") -> list[Record | int]:
    """What a plugin returns in place of a summary. Raises UnsupportedError unless all is cut.

    A message that stays is given by its position, since a plugin reads only 4 MiB of an answer.
    The client builds any other from its fields.
    """
    cuts = trimming.by_entry
    messages = _matched(shown, trimming.thread)
    placed = {entry for one in messages for entry in (*one.entries, *one.riders)}
    if not placed >= cuts.keys():
        raise UnsupportedError("the running session lacks something that was to be cut")
    for message in messages:
        message.is_rebuilt = any(entry in cuts for entry in (*message.entries, *message.riders))

    return [new for step in _steps(messages) for new in _trimmed_step(step, cuts)]


def _trimmed_step(
    step: Sequence[_Shown], cuts: "Mapping[Entry, Replacement]"
) -> Iterator[Record | int]:
    # A rebuilt message is a response of its own. Among the parts of another, it would make the
    # client lose that one's results. So all that the model said in a step is rebuilt as one.
    said = [one for one in step if one.is_said_by_the_model]
    joined = said if any(one.is_rebuilt for one in said) else []
    has_riders = any(one.riders for one in step) and any(one.is_rebuilt for one in step)
    for result in (one for one in step if one.ids("toolResults")):
        # One that stayed would be logged as the child of its old call, in the window before.
        result.is_rebuilt |= bool(joined)
        # The log does not tell for sure which result a rider follows, so none keeps its own.
        result.is_rebuilt |= has_riders and all(map(_is_plain, result.entries))
    for message in step:
        if joined and message is joined[0]:
            parts = [_rebuilt(one, cuts) for one in joined]
            words = "\n\n".join(part["text"] for part in parts if part["text"])
            uses = [use for part in parts for use in part["toolUses"]]
            yield _plain("assistant", words) | {"toolUses": uses}
        elif message in joined:
            continue
        elif not message.is_rebuilt:
            yield message.position
        elif (new := _rebuilt(message, cuts))["text"] or new["toolResults"]:
            yield new
    for message in step:
        if message.is_rebuilt or message in joined:
            # The client sends a fixed one again by itself.
            yield from (_in_words(rider, cuts) for rider in message.riders if not rider.is_fixed)


def _matched(shown: Sequence[Record], thread: Thread) -> list[_Shown]:
    messages = {text(one.get("handle")): _Shown(n, one) for n, one in enumerate(shown)}
    if len(messages) < len(shown):
        raise UnsupportedError("the messages cannot be told apart")
    starts = (n for n, event in enumerate(thread.events) if isinstance(event, Compaction))
    carrier = None
    for entry in entries_in(thread.events[max(starts, default=0) :]):
        if message := messages.get(entry.place[0] if entry.place else entry.id):
            message.entries.append(entry)
            carrier = message
        elif carrier and entry.kind not in ("reply", "thinking", "call", "result"):
            carrier.riders.append(entry)
    return list(messages.values())


def _steps(messages: Sequence[_Shown]) -> Iterator[list[_Shown]]:
    """A response with all its results, between which nothing may be put. Any other, singly."""
    answered = {id for message in messages for id in message.ids("toolResults")}
    step: list[_Shown] = []
    awaited: set[str] = set()
    for message in messages:
        goes_on = step and step[-1].shown["role"] == message.shown["role"] == "assistant"
        if step and not (awaited or goes_on):
            yield step
            step = []
        step.append(message)
        awaited = (awaited | (message.ids("toolUses") & answered)) - message.ids("toolResults")
    if awaited:
        raise UnsupportedError("a result comes before its call")
    yield step


def _rebuilt(message: _Shown, cuts: "Mapping[Entry, Replacement]") -> Record:
    """Empty for thinking that goes."""
    words = text(message.shown.get("text"))
    uses = {
        one["tool_use_id"]: {key: one[key] for key in ("tool_use_id", "tool", "input")}
        for one in tables(message.shown.get("toolUses"))
    }
    results = {
        one["tool_use_id"]: {key: one[key] for key in ("tool_use_id", "text", "isError")}
        for one in tables(message.shown.get("toolResults"))
    }
    for entry in message.entries:
        cut = cuts.get(entry)
        if cut is None:
            _require_plain(entry)
        elif entry.kind == "call" and cut.arguments is not None:
            uses[entry.call_id]["input"] = cut.arguments
        elif entry.kind == "result":
            results[entry.call_id]["text"] = cut.text
        elif entry.kind != "thinking":
            if not entry.text.strip() or entry.text.strip() not in words:
                raise UnsupportedError("a text that was to be cut is not in its message")
            words = words.replace(entry.text.strip(), cut.text, 1)
    return _plain(message.shown["role"], words) | {
        "toolUses": list(uses.values()),
        "toolResults": list(results.values()),
    }


def _in_words(rider: Entry, cuts: "Mapping[Entry, Replacement]") -> Record:
    """An attachment as a message. It may be one that the user typed during a turn."""
    if rider not in cuts:
        _require_plain(rider)
    words = cuts[rider].text if rider in cuts else rider.text
    if rider.kind != "request" and not is_injected(words):
        words = f"<system-reminder>\n{words}\n</system-reminder>"
    return _plain("user", words)


def _is_plain(entry: Entry) -> bool:
    is_more_than_text = entry.images or (entry.kind == "result" and entry.stretch)
    return not (is_more_than_text or entry.is_fixed or entry.kind == "thinking")


def _require_plain(entry: Entry) -> None:
    if not _is_plain(entry):
        raise UnsupportedError("a plugin can build only text, so something would be lost")


def _plain(role: str, words: str) -> Record:
    return {"role": role, "text": words, "toolUses": []}
