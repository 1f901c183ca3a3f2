"""Finds what is in the window but no longer of use."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ctxdu.clients import client_named
from ctxdu.clients.events import Entry
from ctxdu.model import Waste
from ctxdu.sources.transcript.ledger_lines import LedgerLine

# Chosen, not fitted. Naming a smaller item would cost about as much as dropping it saves.
_WORTH_NAMING = 40
# Chosen, not fitted: a few pages of text, from well before the step in hand.
_LARGE = 2000
_OLD_AFTER_CALLS = 15

_HABITS = {
    Waste.READ_AGAIN: "ask for line ranges",
    Waste.LARGE_AND_OLD: "leave big reads to a subagent",
    Waste.SAME_OUTPUT: "ask for quieter output",
}


@dataclass
class _LaterResults:
    """What the results after the one in hand have shown."""

    longest_read: dict[tuple[str, str], int] = field(default_factory=dict)
    """In characters, by path and span."""
    written: set[str] = field(default_factory=set)
    passed: set[str] = field(default_factory=set)
    outputs: set[str] = field(default_factory=set)

    def add(self, result: Entry) -> None:
        self.outputs.add(result.text)
        if result.tool is None or result.failed:
            return
        self.passed.add(_attempt(result))
        if result.tool.action == "write":
            self.written.update(result.tool.paths)
        part = (_path_read(result), result.tool.span)
        self.longest_read[part] = max(self.longest_read.get(part, 0), len(result.text))

    def supersede(self, result: Entry) -> Waste | None:
        if result.failed and _attempt(result) in self.passed:
            return Waste.PASSED_LATER
        if self._read_again(result):
            return Waste.READ_AGAIN
        if _path_read(result) in self.written:
            return Waste.REWRITTEN
        if result.text in self.outputs and not result.images:
            return Waste.SAME_OUTPUT
        return None

    def _read_again(self, result: Entry) -> bool:
        path = _path_read(result)
        if not path or result.tool is None:
            return False
        same_part = self.longest_read.get((path, result.tool.span), 0)
        whole_file = self.longest_read.get((path, ""), 0)
        # A much shorter later read is a stub that refers back to this one.
        return max(same_part, whole_file) * 2 > len(result.text)


def dead_weight(lines: Sequence[LedgerLine], calls: int) -> dict[int, Waste]:
    """Why each line that is dead weight is so, by its position."""
    wastes: dict[int, Waste] = {}
    later = _LaterResults()
    has_later_list = False
    for index, line in reversed(list(enumerate(lines))):
        if line.note:
            continue  # The client has cleared it already.
        entry = line.entry
        waste = None
        if entry.kind == "call" and entry.tool and entry.tool.replaces_todo_list:
            waste = Waste.REPLACED_LIST if has_later_list else None
            has_later_list = True
        elif entry.kind == "result":
            waste = later.supersede(entry) or _aged(line, calls)
            later.add(entry)
        if waste and line.tokens >= _WORTH_NAMING:
            wastes[index] = waste
    return wastes


def _path_read(result: Entry) -> str:
    tool = result.tool
    return tool.paths[0] if tool and tool.action == "read" and tool.paths else ""


def _attempt(result: Entry) -> str:
    """The same for two tries at one thing."""
    return (result.tool.command or result.tool.label) if result.tool else ""


def _aged(line: LedgerLine, calls: int) -> Waste | None:
    is_large_and_old = line.tokens >= _LARGE and calls - line.call >= _OLD_AFTER_CALLS
    return Waste.LARGE_AND_OLD if is_large_and_old and not _lasts(line.entry) else None


def _lasts(result: Entry) -> bool:
    """A plan, a subagent's report and a loaded schema do not go stale with age."""
    return bool(result.stretch or (result.tool and result.tool.action in ("plan", "agent")))


def remedy(waste: Waste, client: str) -> str:
    lever = client_named(client).dead_weight_remedy
    return f"{lever}; next time, {_HABITS[waste]}" if waste in _HABITS else lever
