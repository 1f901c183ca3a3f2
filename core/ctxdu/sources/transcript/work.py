"""The state of the work in a transcript: what was asked, planned, changed, and left failing."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field

from ctxdu.clients.events import Compaction, Entry, Event, entries_in
from ctxdu.clients.tools import ToolUse
from ctxdu.io.values import table, tables, text
from ctxdu.model.work import Compacted, Request, Statement, Todo, Work, status_named
from ctxdu.sources.transcript.components import base_id
from ctxdu.sources.transcript.ledger import window_start
from ctxdu.sources.transcript.outcomes import outcome_of, unresolved

_HOUSEKEEPING = re.compile(
    r"/(?:compact|compress|clear|exit|quit|model|context|copy|cost|status|config|resume|rename"
    r"|export|login|logout|mcp|help|usage|effort|permissions|rewind|ide|doctor)(?:\s|$)"
)
_FILLER = frozenset(
    [
        "a",
        "ahead",
        "all",
        "also",
        "and",
        "commit",
        "continue",
        "cool",
        "do",
        "done",
        "fine",
        "for",
        "go",
        "good",
        "great",
        "i",
        "is",
        "it",
        "just",
        "keep",
        "let",
        "lets",
        "lgtm",
        "like",
        "looks",
        "me",
        "next",
        "nice",
        "no",
        "now",
        "ok",
        "okay",
        "on",
        "please",
        "proceed",
        "push",
        "s",
        "ship",
        "so",
        "sounds",
        "sure",
        "thank",
        "thanks",
        "that",
        "the",
        "then",
        "this",
        "to",
        "up",
        "with",
        "yeah",
        "yep",
        "yes",
        "you",
        "going",
        "perfect",
        "carry",
        "again",
        "try",
    ]
)
_RECENT_COMMANDS = 20


def is_housekeeping(request: str) -> bool:
    return _HOUSEKEEPING.match(request) is not None


def is_substantial(request: str) -> bool:
    """Whether it says what to do, unlike "ship it" or "yes, go ahead"."""
    start = request[:400].lower()
    words = [word for word in re.findall(r"\w+", start) if word not in _FILLER]
    unspaced = sum(ord(character) > 0x2E80 for character in start)
    is_bare_command = re.fullmatch(r"/\S+", request)
    return not (is_housekeeping(request) or is_bare_command) and (len(words) >= 3 or unspaced >= 8)


@dataclass
class _Tracker:
    todos: dict[str, Todo] = field(default_factory=dict)
    plan: str = ""
    requests: list[Request] = field(default_factory=list)
    edits: list[Entry] = field(default_factory=list)
    reads: list[str] = field(default_factory=list)
    commands: list[Entry] = field(default_factory=list)
    refused: set[str] = field(default_factory=set)
    typed: list[str] = field(default_factory=list)

    def take(self, entry: Entry) -> None:
        tool = entry.tool
        if entry.kind == "result" and entry.typed:
            self.requests.append(Request(base_id(entry), entry.typed))
        if entry.kind == "request" and entry.text.strip():
            whole = entry.typed if entry.typed.startswith("/") else entry.text
            self.requests.append(Request(base_id(entry), whole.strip()))
            self.typed.append((entry.typed or entry.text).strip())
        elif tool and entry.kind == "call":
            self.edits += [entry] if tool.action in ("edit", "write") else []
            self.reads += tool.paths if tool.action == "read" else []
            if tool.action == "plan" and entry.call_id not in self.refused:
                self._plan(tool, entry.call_id)
        elif tool and tool.action == "run":
            self.commands.append(entry)
        elif entry.call_id in self.todos and (made := re.search(r"#(\w+)", entry.text)):
            # A task's id is known only from its result.
            self.todos[made[1]] = self.todos.pop(entry.call_id)

    def _plan(self, tool: ToolUse, call_id: str) -> None:
        given = table(tool.arguments)
        steps = given.get("todos", given.get("plan"))
        if isinstance(steps, list):
            self.todos = {f"step {n}": _todo(step) for n, step in enumerate(tables(steps))}
        elif text(steps):
            self.plan = text(steps)
        elif tool.name == "TaskCreate":
            self.todos[call_id] = _todo(given)
        elif old := self.todos.get(key := str(given.get("taskId"))):
            status = status_named(given["status"]) if "status" in given else old.status
            self.todos[key] = Todo(text(given.get("subject")) or old.title, status)

    def edited(self, start: int = 0) -> tuple[str, ...]:
        """The newest first. An edit that failed changed nothing."""
        made = (e for e in reversed(self.edits[start:]) if e.call_id not in self.refused)
        return tuple(dict.fromkeys(path for e in made if e.tool for path in reversed(e.tool.paths)))


def _todo(step: dict[str, object]) -> Todo:
    titles = (text(step.get(key)) for key in ("content", "subject", "step", "description"))
    return Todo(next(filter(None, titles), "untitled step"), status_named(step.get("status")))


def work_in(events: Sequence[Event]) -> Work:
    start = window_start(events)
    before, since = entries_in(events[:start]), entries_in(events[start:])
    tracker = _Tracker(refused={entry.call_id for entry in (*before, *since) if entry.failed})
    # Records that survive a compaction appear twice, but happened once.
    seen = {(entry.id, entry.kind, entry.text): entry for entry in before}
    since, survivors = [e for e in since if (e.id, e.kind, e.text) not in seen], since
    for entry in seen.values():
        tracker.take(entry)
    compacted, edits_before = None, len(tracker.edits)
    summary = "\n".join(entry.text for entry in survivors if entry.kind == "summary")
    if events and isinstance(events[start], Compaction):
        previous = {e.id for e in entries_in(events[window_start(events, back=2) : start])}
        first = next((i for i, e in enumerate(tracker.edits) if e.id in previous), edits_before)
        still_open = tuple(todo for todo in tracker.todos.values() if todo.is_open)
        is_fresh = not any(entry.kind in ("reply", "call") for entry in since)
        compacted = Compacted(summary, still_open, tracker.edited(first), is_fresh)
    for entry in since:
        tracker.take(entry)
    asked = tracker.typed[::-1]
    goal = next(
        filter(is_substantial, asked), next((a for a in asked if not is_housekeeping(a)), "")
    )
    commands = tuple(map(outcome_of, tracker.commands[-_RECENT_COMMANDS:]))
    return Work(
        goal=Statement(goal) if goal else None,
        todos=tuple(tracker.todos.values()),
        plan=tracker.plan,
        requests=tuple(tracker.requests),
        edited=tracker.edited(edits_before),
        ever_edited=tracker.edited(),
        read=tuple(dict.fromkeys(reversed(tracker.reads))),
        commands=commands,
        errors=unresolved(commands),
        summary=summary,
        last_reply=next((e.text for e in reversed((*before, *since)) if e.kind == "reply"), ""),
        compacted=compacted,
    )
