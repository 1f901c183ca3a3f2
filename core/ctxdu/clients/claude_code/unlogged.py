"""What Claude Code sends without logging it, at the places where the log shows the occasion.

These are only candidates. The ledger keeps one as far as the next call's growth bears it out.
"""

import re
from collections.abc import Iterator, Sequence

from ctxdu.clients.events import Call, Compaction, Entry, EntryKind, Event
from ctxdu.io.values import spelled, table, tables, text

Version = tuple[int, ...]

# The releases at which what it sends, or logs, changed. Where no transcript shows the exact one,
# it is the first that is known to behave the new way.
STOPS_ECHOING_TODOS = (1, 0, 98)
KEEPS_PLANS_IN_FILES = (2, 0, 51)
REMINDS_LESS_OFTEN = (2, 0, 76)
LOGS_ATTACHMENTS = (2, 1, 98)

_NUMBERS = re.compile(r"(\d{1,6})\.(\d{1,6})\.(\d{1,6})")

# Read by hand from the growth in real transcripts. `make accuracy` shows what a change does.
_TODO_REMINDER = 105
_TODO_ECHO = 45
_TODO_LINE = 7
_SKILL_LISTING = 2000
# How many messages pass without a todo tool before the first reminder, and between reminders.
_EARLY_CADENCE = (6, 3)
_LATER_CADENCE = (10, 10)

# Chosen: the most that each may claim beyond its usual size.
_REMINDER_STRETCH = 250
_LARGEST_PLAN_MODE = 2000
_LARGEST_SKILL_LISTING = 10_000
_LARGEST_RESTORED_FILES = 25_000  # Five files, each cut to 5,000 tokens.
_LARGEST_OUTSIDE_EDITS = 8000

_CHARACTERS_PER_TOKEN = 4
_TODO_TOOLS = ("TodoWrite", "TaskCreate", "TaskUpdate")
_PLAN_FILE = re.compile(r"\.claude[/\\]plans[/\\]")
_FORMATTER = re.compile(r"(?<![-=])\b(?:format|(?:go|rust)?fmt|prettier|black)\b|--fix\b|sed -i")

# An entry, and what may have followed it.
_Candidates = Iterator[tuple[Entry, Entry]]


def version_in(name: str) -> Version | None:
    found = _NUMBERS.match(name)
    return tuple(map(int, found.groups())) if found else None


def mark_unlogged(events: Sequence[Event], version_name: str, *, is_subagent: bool) -> None:
    """Sets what each entry `brings`."""
    version = version_in(version_name)
    if version is None:
        return
    _mark_parallel_results(events)
    # A growing log is marked again, and must not gather copies.
    for event in events:
        if isinstance(event, Entry):
            event.brings = ()
    find = _in_subagent if is_subagent else _in_main_thread
    for entry, candidate in find(events, version):
        entry.brings = (*entry.brings, candidate)


def _in_main_thread(events: Sequence[Event], version: Version) -> _Candidates:
    if version < LOGS_ATTACHMENTS:
        yield from _todo_reminders(events, version)
        yield from _plan_mode(events)
        yield from _restored_files(events)
        yield from _outside_edits(events)


def _in_subagent(events: Sequence[Event], version: Version) -> _Candidates:
    """Subagents went on without logging attachments for longer."""
    logs_them = any(isinstance(one, Entry) and one.kind in ("skill", "tools") for one in events)
    if version >= LOGS_ATTACHMENTS and not logs_them:
        yield from _subagent_listing(events)
        yield from _todo_reminders(events, version)


def _mark_parallel_results(events: Sequence[Event]) -> None:
    for _, entries in _steps(events):
        results = [entry for entry in entries if entry.kind == "result"]
        for result in results:
            result.is_one_of_several = len(results) > 1


def _after(
    entry: Entry, name: str, kind: EntryKind, label: str, *, usual: int = 0, stretch: int
) -> tuple[Entry, Entry]:
    # Item ids are made from the end of an entry's id.
    candidate = Entry(
        id=f"{name}-{entry.id[-6:]}",
        kind=kind,
        text="",
        label=label,
        unlogged=usual,
        stretch=stretch,
        note="not logged; inferred from the growth",
    )
    return entry, candidate


def _steps(events: Sequence[Event]) -> Iterator[tuple[Call | None, list[Entry]]]:
    """Each call, with the entries that followed it. A window's first entries follow none."""
    call: Call | None = None
    entries: list[Entry] = []
    for event in events:
        if isinstance(event, Entry):
            entries.append(event)
        elif isinstance(event, Call | Compaction):
            yield call, entries
            call = event if isinstance(event, Call) else None
            entries = []
    yield call, entries


def _tool_name(entry: Entry) -> str:
    return entry.tool.name if entry.tool else ""


def _subagent_listing(events: Sequence[Event]) -> _Candidates:
    """A subagent is told of skills and deferred tools along with its first results."""
    first = next((entries for call, entries in _steps(events) if call), [])
    if first and first[-1].kind == "result":
        label = "Listing of skills and deferred tools"
        yield _after(
            first[-1], "sk", "tools", label, usual=_SKILL_LISTING, stretch=_LARGEST_SKILL_LISTING
        )


def _todo_reminders(events: Sequence[Event], version: Version) -> _Candidates:
    first, between = _LATER_CADENCE if version >= REMINDS_LESS_OFTEN else _EARLY_CADENCE
    due_in = first
    list_tokens = 0
    for call, entries in _steps(events):
        if call is None:
            due_in = first
            continue
        size = 0
        for message in call.response:
            if message.kind != "thinking":
                due_in -= 1
            if message.tool and message.tool.name in _TODO_TOOLS:
                due_in = first
                todos = tables(table(message.tool.arguments).get("todos"))
                list_tokens = _list_tokens(todos)
                if version < STOPS_ECHOING_TODOS:
                    size = _TODO_ECHO + len(spelled(todos)) // _CHARACTERS_PER_TOKEN
        if due_in <= 0:
            due_in = between
            size = _TODO_REMINDER + list_tokens
        is_logged = any(entry.kind == "plan" for entry in entries)
        if size and entries and not is_logged:
            label = "Todo reminder"
            yield _after(entries[-1], "td", "plan", label, usual=size, stretch=_REMINDER_STRETCH)


def _list_tokens(todos: Sequence[dict[str, object]]) -> int:
    """The client empties a list once all of it is done."""
    if all(todo.get("status") == "completed" for todo in todos):
        return 0
    characters = sum(len(text(todo.get("content"))) for todo in todos)
    return characters // _CHARACTERS_PER_TOKEN + _TODO_LINE * len(todos)


def _plan_mode(events: Sequence[Event]) -> _Candidates:
    """The switch is not logged, so plan mode is dated from the start of the turn that shows it."""
    is_planning = False
    turn: list[Entry] = []
    for _, entries in _steps(events):
        if any(entry.kind == "request" for entry in entries):
            turn = []
        is_approved = any(_tool_name(e) == "ExitPlanMode" and not e.failed for e in entries)
        if any(_tool_name(entry) == "EnterPlanMode" for entry in entries):
            turn = []
        if not is_approved:
            turn += entries[-1:]
        if is_planning or any(map(_shows_planning, entries)):
            label = "Plan mode instructions"
            for entry in turn:
                yield _after(entry, "pm", "plan", label, stretch=_LARGEST_PLAN_MODE)
            turn = []
            is_planning = not is_approved


def _shows_planning(result: Entry) -> bool:
    if result.tool is None:
        return False
    if result.tool.name in ("Write", "Edit"):
        return any(map(_PLAN_FILE.search, result.tool.paths))
    return result.tool.name in ("EnterPlanMode", "ExitPlanMode")


def _restored_files(events: Sequence[Event]) -> _Candidates:
    label = "Files attached again after the compaction"
    for event in events:
        if isinstance(event, Entry) and event.kind == "summary":
            yield _after(event, "rf", "notice", label, stretch=_LARGEST_RESTORED_FILES)


def _outside_edits(events: Sequence[Event]) -> _Candidates:
    """When a command rewrites a file that the agent has seen, the client sends the changes."""
    label = "Changes that a formatter made to files"
    for event in events:
        if isinstance(event, Entry) and event.tool and _FORMATTER.search(event.tool.command):
            yield _after(event, "oe", "notice", label, stretch=_LARGEST_OUTSIDE_EDITS)
