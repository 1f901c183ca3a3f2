"""Names Codex's subagents by their tasks, where its log has only their ids."""

import re

from ctxdu.clients.events import Entry
from ctxdu.items.tool_labels import argument
from ctxdu.model.text import one_line

_AGENT_ID = re.compile(r"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_HEAD = 300  # Characters. An id comes before the report itself.
_WIDTH = 80


class SubagentNames:
    def __init__(self) -> None:
        self._tasks: dict[str, str] = {}

    def label(self, entry: Entry) -> None:
        """Entries must come in the order of the log."""
        tool = entry.tool
        if tool and tool.action == "agent":
            task = one_line(argument(tool.arguments, ("task_name", "message")), _WIDTH)
            entry.label = f"{tool.name} {task}" if task else ""
            started = _AGENT_ID.search(entry.text[:_HEAD])
            if entry.kind == "result" and started:
                self._tasks[started[0]] = task
        elif not self._tasks:
            return
        elif tool and _AGENT_ID.match(tool.label.removeprefix(tool.name).lstrip()):
            if task := self._task_in(entry.text) or self._task_in(tool.text):
                entry.label = f"{tool.name} {task}"
        elif entry.text.startswith("<subagent_notification>"):
            task = self._task_in(entry.text)
            entry.label = f"Subagent report: {task}" if task else entry.label

    def _task_in(self, words: str) -> str:
        ids = _AGENT_ID.findall(words[:_HEAD])
        return next((self._tasks[id] for id in ids if id in self._tasks), "")
