"""What later steps have overtaken, in working memory, a message list or a transcript."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, Protocol

from ctxdu.model.context import ToolAction, Waste

RecordKind = Literal["request", "reply", "call", "result", "other"]


class Tool(Protocol):
    """What a call does, whichever client made it."""

    @property
    def name(self) -> str: ...
    @property
    def arguments(self) -> Any: ...
    @property
    def text(self) -> str: ...
    @property
    def action(self) -> ToolAction: ...
    @property
    def command(self) -> str: ...
    @property
    def paths(self) -> Sequence[str]: ...
    @property
    def span(self) -> str: ...
    @property
    def replaces_todo_list(self) -> bool: ...


class Record(NamedTuple):
    """One thing that was said or done. A tuple, because a long history has thousands."""

    kind: RecordKind
    text: str
    """A call's arguments are JSON."""
    tool: Tool | None = None
    call_id: str | None = None
    failed: bool = False
    has_images: bool = False
    is_stub: bool = False
    """An earlier cut left it in place of the real text."""
    size: int = 0
    age: int = 0
    """In turns of the model. The newest is 0."""
    group: str | None = None
    """Records of one group are dropped together."""
    protected: bool = False
    can_shorten: bool = True

    @property
    def is_about_a_file(self) -> bool:
        return self.tool is not None and self.tool.action in ("read", "write", "edit")


def superseded(records: Sequence[Record]) -> dict[int, Waste]:
    """Why each record that is no longer of use is so, by its position. Oldest first."""
    later = _Later({one.call_id for one in records if one.kind == "result" and not one.failed})
    wastes = {}
    for position, record in reversed(list(enumerate(records))):
        waste = None
        if record.kind == "result":
            waste = later.waste_of_result(record)
            later.add_result(record)
        elif record.kind == "call" and record.tool:
            waste = later.waste_of_call(record.tool)
            later.add_call(record.tool, record.call_id)
        if waste:
            wastes[position] = waste
    return wastes


@dataclass
class _Later:
    """What the records after the one in hand have shown."""

    successful_calls: set[str | None]
    longest_read: dict[tuple[str, str], int] = field(default_factory=dict)
    """In characters, by path and span."""
    written: set[str] = field(default_factory=set)
    passed: set[str] = field(default_factory=set)
    commands: set[str] = field(default_factory=set)
    outputs: set[str] = field(default_factory=set)
    has_todo_list: bool = False

    def add_call(self, tool: Tool, call_id: str | None) -> None:
        self.has_todo_list |= tool.replaces_todo_list
        if tool.action == "write" and call_id in self.successful_calls:
            self.written.update(tool.paths)

    def add_result(self, result: Record) -> None:
        tool = result.tool
        if result.is_stub and (tool is None or tool.action == "read"):
            return  # It is no copy of what it stands for.
        self.outputs.add(result.text)
        if tool is None:
            return
        if tool.action == "run" and tool.command:
            self.commands.add(tool.command)
        if result.failed:
            return
        self.passed.add(_attempt(tool))
        part = (_path_read(tool), tool.span)
        self.longest_read[part] = max(self.longest_read.get(part, 0), len(result.text))

    def waste_of_call(self, tool: Tool) -> Waste | None:
        if tool.replaces_todo_list and self.has_todo_list:
            return Waste.REPLACED_LIST
        return Waste.REWRITTEN if tool.paths and self.written.issuperset(tool.paths) else None

    def waste_of_result(self, result: Record) -> Waste | None:
        tool = result.tool
        if tool and result.failed and _attempt(tool) in self.passed:
            return Waste.PASSED_LATER
        if tool and (path := _path_read(tool)):
            again = max(self.longest_read.get((path, span), 0) for span in (tool.span, ""))
            # A much shorter later read only refers back to this one.
            if again * 2 > len(result.text):
                return Waste.READ_AGAIN
            if path in self.written:
                return Waste.REWRITTEN
        if result.text in self.outputs and not result.has_images:
            return Waste.SAME_OUTPUT
        return Waste.RUN_AGAIN if tool and tool.command in self.commands else None


def _path_read(tool: Tool) -> str:
    return tool.paths[0] if tool.action == "read" and tool.paths else ""


def _attempt(tool: Tool) -> str:
    """The same for two tries at one thing."""
    # A second try at a file counts whatever it changes. Other tools must be called alike.
    return tool.command or f"{tool.name} {', '.join(tool.paths) or tool.text}"
