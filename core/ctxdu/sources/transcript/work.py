"""The work in hand in a transcript, chosen by the log's structure and never by its wording."""

import math
import posixpath
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ctxdu.clients import client_named
from ctxdu.clients.events import Call, Compaction, Entry, Event, Thread, entries_in
from ctxdu.clients.protocol import Client
from ctxdu.clients.tools import ToolUse
from ctxdu.model.work import Compacted, Phase, Quote, QuoteKind, Todo, TurnState, Work
from ctxdu.sources.transcript.components import base_id, label_of
from ctxdu.text.shell import parsed

_CALLS_AN_EDIT_LASTS = 5  # Chosen: an edit is in progress while it is among the last few calls.
_STEPS_SEARCHED_FOR_NAMES = 120
_STATUS_MARKS = {"open": "[ ]", "active": "[ ] (in progress)", "done": "[x]", "cancelled": "[-]"}
_GIT_NAMES_ITS_BRANCH = re.compile(
    r"^(?:Switched to (?:a new )?branch '|Already on '|On branch )([^\s']+)"
    r"|^\[(\S+) (?:\(root-commit\) )?[0-9a-f]{7,}\] ",
    re.M,
)
_SCRATCH = re.compile(
    r"^(?:/private)?/(?:tmp|var/tmp|var/folders)/|/AppData/Local/Temp/"
    r"|^(?:/|~|\w:).*/\.(?:claude|codex|gemini)/(?!worktrees/)"
)


class Logged(NamedTuple):
    """An entry, and where it stands."""

    entry: Entry
    item: str | None
    call: int | None
    window: int
    """How many compactions came before it."""

    def quote(self, kind: QuoteKind, text: str, about: str = "") -> Quote:
        return Quote(kind, text, about, item=self.item, call=self.call)


def work_in(thread: Thread, events: Sequence[Event]) -> Work:
    """`events` are the thread's own, or their beginning for an earlier call."""
    is_now = events is thread.events
    client = client_named(thread.client)
    log = _logged(events)
    entries = [one.entry for one in log]
    uses = _uses(log)
    conversation = list(_conversation(log, uses, client))
    for prompt in thread.queued if is_now else ():
        conversation.append(Quote("request", prompt, "typed while the agent was working"))
    done = [(call, result) for call, result in uses.values() if result and not result.entry.failed]
    pending = entries[-1].tool if entries and entries[-1].kind == "call" else None
    logged_branch = thread.branch if is_now or not thread.branch_is_current else ""
    return Work(
        conversation=tuple(conversation),
        last_turn=_last_turn(entries),
        awaiting=" ".join(pending.questions) if pending else "",
        branch=_branch(log, logged_branch, is_current=thread.branch_is_current),
        todos=_todos(uses),
        edited=tuple(_dated(_edited(uses), conversation)),
        read=tuple(dict.fromkeys(path for call, _ in done[::-1] for path in _read_by(call.entry))),
        outdated=_outdated(log),
        handled=tuple(
            (call.entry.text, result.entry.text if result else "")
            for call, result in list(uses.values())[::-1][:_STEPS_SEARCHED_FOR_NAMES]
        ),
        compacted=_compacted(events, log, client),
    )


def phase_in(events: Sequence[Event]) -> Phase:
    """The last few messages are enough."""
    entries = entries_in(events)
    last_turn = _last_turn(entries)
    has_ended = last_turn in ("ended", "replied")
    tools: list[ToolUse] = []
    for entry in reversed(entries):
        if _is_a_request(entry) and (tools or has_ended):
            break
        if entry.kind == "reply" and not (tools or has_ended or entry.is_commentary):
            break  # The turn before ended here.
        if entry.kind == "call" and entry.tool:
            tools.append(entry.tool)
    if last_turn != "under way":
        return "step_finished" if tools and has_ended else "idle"
    latest = tools[:_CALLS_AN_EDIT_LASTS]
    edits = (path for tool in latest if tool.changes_files for path in tool.paths)
    return "editing" if any(not _SCRATCH.search(path) for path in edits) else "working"


def _logged(events: Sequence[Event]) -> list[Logged]:
    """Each entry once, though one that survives a compaction is in the events twice."""
    last_call = sum(isinstance(event, Call) for event in events)
    log: list[Logged] = []
    earlier: set[tuple[str, str, str]] = set()
    repeats: Counter[str] = Counter()
    calls = window = 0
    is_replaying = False
    for event in events:
        if isinstance(event, Call):
            calls += 1
            is_replaying = False
        elif isinstance(event, Compaction):
            since = [one.entry for one in log if one.window == window]
            earlier.update((id, one.kind, one.text) for one in since for id in (one.id, ""))
            window += 1
            is_replaying = True
            repeats.clear()
        for entry in entries_in([event]):
            id = base_id(entry)
            repeats[id] += 1
            item = id if repeats[id] == 1 else f"{id}#{repeats[id]}"
            # What is replayed before the summary may come with a new id.
            is_replaying &= entry.kind != "summary"
            if entry.ends_inheritance:
                log.clear()  # A fork's inherited history is its parent's work.
            elif ("" if is_replaying else entry.id, entry.kind, entry.text) not in earlier:
                log.append(Logged(entry, item, calls + 1 if calls < last_call else None, window))
    return log


_Uses = dict[Entry, tuple[Logged, Logged | None]]
"""Each call of a tool with its result, by the call's entry."""


def _uses(log: Sequence[Logged]) -> _Uses:
    uses: _Uses = {}
    waiting: dict[str, Logged] = {}
    for one in log:
        if one.entry.kind == "call":
            waiting[one.entry.call_id] = one
            uses[one.entry] = (one, None)
        elif one.entry.kind == "result" and (call := waiting.pop(one.entry.call_id, None)):
            uses[call.entry] = (call, one)
    return uses


def _conversation(log: Sequence[Logged], uses: _Uses, client: Client) -> Iterator[Quote]:
    narration = _narration(log)
    todos = _todos(uses)
    last_listed = max(todos, key=lambda todo: todo.call or math.inf, default=None)
    before: Entry | None = None
    for one in log:
        entry = one.entry
        if _is_a_request(entry):
            is_mid_turn = before and before.kind == "result" and not before.is_interruption
            occasion = "typed while the agent was working" if is_mid_turn else ""
            yield one.quote("request", entry.typed or entry.text, occasion)
        elif entry.kind == "reply" and entry.text.strip():
            yield one.quote("narration" if entry in narration else "closing", entry.text)
        elif entry.kind == "call" and entry.tool:
            yield from _step(entry.tool, *uses[entry], client)
        elif entry.kind == "result":
            yield from (one.quote("answer", answer, asked) for asked, answer in entry.answers)
            if entry.typed:
                yield one.quote("request", entry.typed, f"refusing {label_of(entry)}")
        elif entry.is_interruption:
            yield one.quote("interruption", "")
        elif entry.kind == "summary":
            summary = client.unwrapped(entry)
            yield one.quote("summary", summary, "" if summary else "not readable in the log")
        elif entry.invoked_skill or _expands_a_command(entry, before):
            yield one.quote("skill", entry.text)
        elif entry.kind == "notice" and (news := client.unwrapped(entry)):
            yield one.quote("report", news, label_of(entry))
        if last_listed and last_listed.item == one.item:
            listed = (f"- {_STATUS_MARKS[todo.status]} {todo.title}" for todo in todos)
            yield one.quote("todos", "\n".join(listed))
        if entry.kind != "notice" or entry.is_interruption or (before and before.kind == "request"):
            before = entry


def _is_a_request(entry: Entry) -> bool:
    return entry.kind == "request" and bool(entry.text.strip()) and not entry.is_for_interface


def _expands_a_command(entry: Entry, before: Entry | None) -> bool:
    is_after_a_command = before and _is_a_request(before) and before.typed.startswith("/")
    return bool(is_after_a_command) and entry.kind == "notice" and not entry.label


def _narration(log: Sequence[Logged]) -> set[Entry]:
    """The replies that lead on to a call of a tool."""
    found = set()
    leads_to_a_call = False
    for entry in (one.entry for one in reversed(log)):
        if entry.kind == "reply" and (leads_to_a_call or entry.is_commentary):
            found.add(entry)
        elif entry.kind not in ("reply", "thinking"):
            leads_to_a_call = entry.kind == "call"
    return found


def _step(tool: ToolUse, call: Logged, result: Logged | None, client: Client) -> Iterator[Quote]:
    is_a_command = tool.action == "run" and tool.command
    about = f"$ {tool.command}" if is_a_command else label_of(call.entry)
    if tool.changes_files and tool.paths:
        about = f"{tool.name} {', '.join(tool.paths)}"  # A label may cut a long path.
    if result is None:
        if tool.proposes_plan:
            plan = call.quote("plan", tool.proposed_plan(""), "awaiting the user's approval")
            yield plan._replace(outcome="no result yet")
        else:
            yield call.quote("step", "\n".join(tool.questions), about)._replace(
                outcome="no result yet"
            )
    elif result.entry.is_interruption:
        yield result.quote("step", "", about)._replace(outcome="refused or stopped")
    elif result.entry.failed:
        yield result.quote("step", client.unwrapped(result.entry), about)._replace(outcome="failed")
    elif tool.proposes_plan:
        yield result.quote("plan", tool.proposed_plan(result.entry.text), "approved by the user")
    elif tool.brings_a_report:
        yield result.quote("report", client.unwrapped(result.entry), label_of(result.entry))
    elif tool.action != "plan" and not result.entry.answers:
        has_output = is_a_command or tool.is_poll
        yield result.quote("step", client.unwrapped(result.entry) if has_output else "", about)


def _last_turn(entries: Sequence[Entry]) -> TurnState:
    for entry in reversed(entries):
        if entry.is_interruption and not entry.typed:
            return "interrupted"
        if entry.kind == "reply" and entry.text.strip():
            if entry.is_commentary:
                return "under way"
            return "replied" if entry.may_go_on else "ended"
        if entry.kind in ("call", "result") or _is_a_request(entry):
            return "under way"
    return ""


def _todos(uses: _Uses) -> tuple[Todo, ...]:
    todos: dict[str, Todo] = {}
    for entry, item, call, _ in (result or call for call, result in uses.values()):
        if entry.tool and not entry.failed:
            entry.tool.update_todos(todos, entry.text, item=item, call=call)
    return tuple(todos.values())


def _read_by(entry: Entry) -> list[str]:
    paths = entry.tool.paths if entry.tool and entry.tool.action == "read" else []
    return [path for path in paths if not _SCRATCH.search(path)]


def _changed_by(entry: Entry) -> list[str]:
    tool = entry.tool
    if tool is None or entry.failed or tool.action not in ("write", "edit", "run"):
        return []
    if tool.changes_files:
        return tool.paths
    return [path.removeprefix(f"{tool.folder}/") for path in parsed(tool.command).written]


def _edited(uses: _Uses) -> tuple[Quote, ...]:
    newest: dict[str, Quote] = {}
    for call, result in reversed(uses.values()):
        latest = result or call
        for path in reversed(_changed_by(latest.entry)):
            if path not in newest and not _SCRATCH.search(path.replace("\\", "/")):
                quote = latest.quote("step", path)
                newest[path] = quote if result else quote._replace(outcome="no result yet")
    return tuple(newest.values())


def _dated(edits: Sequence[Quote], conversation: Sequence[Quote]) -> Iterator[Quote]:
    """Marks the edits that were made for earlier requests."""
    starts = [n for n, one in enumerate(conversation) if one.kind == "request" and not one.about]
    earlier = {quote.item for quote in conversation[: max(starts, default=0)]}
    for edit in edits:
        yield edit._replace(about="before the latest request") if edit.item in earlier else edit


def _outdated(log: Sequence[Logged]) -> frozenset[str]:
    changed_later: set[str] = set()
    found = set()
    for entry, item, _, _ in reversed(log):
        if entry.tool and item and changed_later.intersection(entry.tool.paths):
            found.add(item)
        if entry.kind == "call":
            changed_later.update(_changed_by(entry))
    return frozenset(found)


def _branch(log: Sequence[Logged], logged: str, *, is_current: bool) -> str:
    """A log that follows the branch does so a turn late. Most name only the one at the start."""
    for entry in (one.entry for one in reversed(log)):
        if is_current and _is_a_request(entry):
            break
        if entry.kind == "result" and (branch := _branch_after(entry)):
            return branch
    return "" if logged == "HEAD" else logged


def _branch_after(result: Entry) -> str:
    """What git says or was told, unless the command ran in another folder."""
    tool = result.tool
    if tool is None or "git" not in tool.command:
        return ""
    made = ""
    for program, *words in parsed(tool.command).commands:
        if program == "cd" or (program, words[:1]) == ("git", ["-C"]):
            entered = "".join(words[:1] if program == "cd" else words[1:2])
            here = posixpath.normpath(posixpath.join(tool.folder, entered))
            if not f"{here}/".startswith(f"{tool.folder}/"):
                return ""
        elif program == "git" and words[:1] in (["checkout"], ["switch"]) and not result.failed:
            options = [n for n, word in enumerate(words[:-1]) if word.lower() in ("-b", "-c")]
            made = words[options[0] + 1] if options else made
    reports = _GIT_NAMES_ITS_BRANCH.findall(result.text)
    return "".join(reports[-1]) if reports else made


def _compacted(events: Sequence[Event], log: Sequence[Logged], client: Client) -> Compacted | None:
    starts = [index for index, event in enumerate(events) if isinstance(event, Compaction)]
    if not starts:
        return None
    since = events[starts[-1] :]
    first_call = next((n for n, event in enumerate(since) if isinstance(event, Call)), len(since))
    surviving = entries_in(since[:first_call])
    before = [one for one in log if one.window < len(starts)]
    ended = [one for one in before if one.window == len(starts) - 1]
    quotes = _conversation(before, _uses(before), client)
    return Compacted(
        messages=tuple(quote for quote in quotes if quote.is_the_users),
        open_todos=tuple(todo for todo in _todos(_uses(before)) if todo.is_open),
        edited=tuple(edit.text for edit in _edited(_uses(ended))),
        surviving="\n".join(entry.text for entry in surviving),
        has_summary=any(entry.kind == "summary" and entry.text for entry in surviving),
        is_fresh=first_call == len(since),
    )
