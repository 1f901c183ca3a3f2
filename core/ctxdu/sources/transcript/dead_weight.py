"""Finds what is in the window but no longer of use."""

from collections.abc import Sequence

from ctxdu.clients.events import Entry
from ctxdu.sources.transcript.ledger import Line

_WORTH_NAMING = 40
_LARGE, _OLD_AFTER_CALLS = 2000, 15
_LIST_TOOLS = ("todowrite", "update_plan", "write_todos")

_HABITS = {
    "read again later": "ask for line ranges",
    "large old result": "leave big reads to a subagent",
    "same output again later": "ask for quieter output",
}


def dead_weight(lines: Sequence[Line], calls: int) -> dict[int, str]:
    """The reason for each line that is dead weight, by its position. Cleared lines are gone."""
    reasons: dict[int, str] = {}
    read: dict[tuple[str, str], int] = {}
    written: set[str] = set()
    passed: set[str] = set()
    outputs: set[str] = set()
    has_newer_list = False
    for index in range(len(lines) - 1, -1, -1):
        line = lines[index]
        entry, tool, reason = line.entry, line.entry.tool, ""
        if line.note:
            continue
        if entry.kind == "call" and tool and tool.name.lower() in _LIST_TOOLS:
            reason, has_newer_list = "replaced by a later list" if has_newer_list else "", True
        elif entry.kind == "result":
            path = tool.paths[0] if tool and tool.paths and tool.action == "read" else ""
            span, attempt = (tool.span, tool.command or tool.label) if tool else ("", "")
            # A much shorter later read is a stub that refers back to this one.
            reread = max(read.get((path, span), 0), read.get((path, ""), 0)) * 2 > len(entry.text)
            if entry.failed and attempt in passed:
                reason = "failed, and later passed"
            elif path and reread:
                reason = "read again later"
            elif path in written:
                reason = "file rewritten later"
            elif entry.text in outputs and not entry.images:
                reason = "same output again later"
            elif (
                line.tokens >= _LARGE
                and calls - line.call >= _OLD_AFTER_CALLS
                and not _lasts(entry)
            ):
                reason = "large old result"
            outputs.add(entry.text)
            if tool and not entry.failed:
                passed.add(attempt)
                written.update(tool.paths if tool.action == "write" else ())
                read[path, span] = max(read.get((path, span), 0), len(entry.text))
        if reason and line.tokens >= _WORTH_NAMING:
            reasons[index] = reason
    return reasons


def _lasts(result: Entry) -> bool:
    """A plan, a subagent's report and a loaded schema do not go stale with age."""
    return bool(result.stretch or (result.tool and result.tool.action in ("plan", "agent")))


def remedy(reason: str, client: str) -> str:
    """No client can remove one chosen item, so the lever is a compaction or a fresh start."""
    lever = (
        "/compact with this under Discard"
        if client == "claude-code"
        else "compacting, or a handoff to a new session"
    )
    return f"{lever}; next time, {_HABITS[reason]}" if reason in _HABITS else lever
