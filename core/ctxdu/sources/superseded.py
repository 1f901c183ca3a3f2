"""Tells which tool results have been overtaken by later ones."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ctxdu.clients.tools import ToolUse
from ctxdu.model import Waste


class ToolResult(NamedTuple):
    tool: ToolUse | None
    text: str
    failed: bool
    has_images: bool = False

    @property
    def path_read(self) -> str:
        tool = self.tool
        return tool.paths[0] if tool and tool.action == "read" and tool.paths else ""

    @property
    def attempt(self) -> str:
        """The same for two tries at one thing."""
        if self.tool is None:
            return ""
        # A second try at a file counts whatever it changes. Other tools must be called alike.
        subject = ", ".join(self.tool.paths) or self.tool.text
        return self.tool.command or f"{self.tool.name} {subject}"


@dataclass
class LaterResults:
    """What the results after the one in hand have shown. Add them from the newest backwards."""

    _longest_read: dict[tuple[str, str], int] = field(default_factory=dict)
    """In characters, by path and span."""
    _written: set[str] = field(default_factory=set)
    _passed: set[str] = field(default_factory=set)
    _commands: set[str] = field(default_factory=set)
    _outputs: set[str] = field(default_factory=set)

    def add(self, result: ToolResult) -> None:
        self._outputs.add(result.text)
        if result.tool is None:
            return
        if result.tool.action == "run" and result.tool.command:
            self._commands.add(result.tool.command)
        if result.failed:
            return
        self._passed.add(result.attempt)
        if result.tool.action == "write":
            self._written.update(result.tool.paths)
        part = (result.path_read, result.tool.span)
        self._longest_read[part] = max(self._longest_read.get(part, 0), len(result.text))

    def supersede(self, result: ToolResult) -> Waste | None:
        if result.failed and result.attempt in self._passed:
            return Waste.PASSED_LATER
        if self._read_again(result):
            return Waste.READ_AGAIN
        if result.path_read in self._written:
            return Waste.REWRITTEN
        if result.text in self._outputs and not result.has_images:
            return Waste.SAME_OUTPUT
        if result.tool and result.tool.command in self._commands:
            return Waste.RUN_AGAIN
        return None

    def _read_again(self, result: ToolResult) -> bool:
        if not result.path_read or result.tool is None:
            return False
        same_part = self._longest_read.get((result.path_read, result.tool.span), 0)
        whole_file = self._longest_read.get((result.path_read, ""), 0)
        # A much shorter later read is a stub that refers back to this one.
        return max(same_part, whole_file) * 2 > len(result.text)
