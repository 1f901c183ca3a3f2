"""What was begun and has not come to an end: a step, an edit, an agent in the background."""

import re
from collections.abc import Sequence
from itertools import takewhile

from ctxdu.clients.events import Entry
from ctxdu.io.values import table, text
from ctxdu.model.text import one_line
from ctxdu.model.work import Delegation, Outcome, Statement, Todo
from ctxdu.sources.transcript.shell import files_written
from ctxdu.sources.transcript.work.outcomes import outcome_of
from ctxdu.sources.transcript.work.paths import project_path
from ctxdu.sources.transcript.work.polls import is_poll
from ctxdu.sources.transcript.work.prose import key_words, sentences
from ctxdu.sources.transcript.work.turns import NARRATION, Turn, TurnStep, paths_in

_LOOKS = re.compile(
    r"(?:\S+ ){0,4}(?:find|look|check|read|see|search|examine|inspect)(?:ing)?\b", re.I
)
_IN_BACKGROUND = re.compile(r"\b(?:working|running) in the background\b")
_IS_LAUNCHED = re.compile(rf"{_IN_BACKGROUND.pattern}|^Spawned successfully")
_BOOKKEEPING = re.compile(r"^(?:agentId: |<usage>|<task_metadata>)", re.M)
_HAS_ENDED = re.compile(r"\b(?:completed|failed|killed|stopped)\b")
_WIDTH = 160
_WORDS_THAT_NAME_A_STEP = 2  # Chosen: one shared word is often only "add" or "fix".


def doing(turn: Turn, todos: Sequence[Todo]) -> Statement | None:
    """What the agent announced after it last kept its list, unless that is the active step."""
    if turn.ending or turn.was_interrupted:
        return None
    announced = _last_announcement(turn)
    if announced is None or not any(todo.status == "active" for todo in todos):
        return None
    words = key_words(announced.text)
    shared = {todo: len(words & key_words(todo.title)) for todo in todos if todo.is_open}
    active = max(count for todo, count in shared.items() if todo.status == "active")
    later = max((count for todo, count in shared.items() if todo.status == "open"), default=0)
    return None if active >= _WORDS_THAT_NAME_A_STEP and active > later else announced


def _last_announcement(turn: Turn) -> Statement | None:
    """Only the very last message counts: what an older one announced may be done."""
    for step in reversed(turn.steps):
        if step.entry.tool and step.entry.tool.action == "plan":
            return None
        if step.entry.kind != "reply":
            continue
        for sentence in reversed(sentences(step.entry.text)):
            is_whole = len(key_words(sentence)) > _WORDS_THAT_NAME_A_STEP
            if NARRATION.match(sentence) and is_whole and not _LOOKS.match(sentence):
                return step.stating(one_line(sentence.rstrip(":"), _WIDTH))
        return None
    return None


def calls_since_reply(turns: Sequence[Turn]) -> int:
    kinds = (step.entry.kind for turn in reversed(turns) for step in reversed(turn.steps))
    return list(takewhile(lambda kind: kind != "reply", kinds)).count("call")


def last_action(turn: Turn) -> Statement | None:
    """Only of an unfinished turn."""
    step = None if turn.ending or turn.was_interrupted else _last_deed(turn)
    return step.stating(step.entry.tool.label) if step and step.entry.tool else None


def last_call_has_result(turn: Turn) -> bool:
    answered = {step.entry.call_id for step in turn.steps if step.entry.kind == "result"}
    step = _last_deed(turn)
    return step is None or step.entry.call_id in answered


def _last_deed(turn: Turn) -> TurnStep | None:
    """Keeping a list or waiting for a command says nothing of where the work stands."""
    for step in reversed(turn.calls):
        if (tool := step.entry.tool) and tool.action != "plan" and not is_poll(tool):
            return step
    return None


def delegated(turns: Sequence[Turn], steps: Sequence[TurnStep]) -> tuple[Delegation, ...]:
    started = (step for turn in turns for step in turn.uses("agent") if not step.entry.failed)
    reports = {one_line(_task_of(step), _WIDTH): _report_on(step.entry, steps) for step in started}
    return tuple(Delegation(task=task, report=report) for task, report in reports.items())


def _report_on(start: Entry, steps: Sequence[TurnStep]) -> str:
    """An agent in the background reports in a later notice."""
    if start.kind != "result" or start.tool is None or start.tool.name.lower() == "spawn_agent":
        return ""
    if not _IS_LAUNCHED.search(start.text[:600]):
        return _BOOKKEEPING.split(start.text)[0].strip()
    notices = (step.entry.text for step in reversed(steps) if step.entry.kind == "notice")
    notice = next((text for text in notices if start.agent and start.agent in text), "")
    return notice.partition("<result>")[2].rpartition("</result>")[0].strip()


def written_by_shell(turns: Sequence[Turn]) -> tuple[str, ...]:
    found: list[str] = []
    for step in (step for turn in turns for step in turn.results("run")):
        if (tool := step.entry.tool) and not step.entry.failed:
            written = (one.removeprefix(f"{tool.folder}/") for one in files_written(tool.command))
            found += (project_path(path, tool.folder) for path in written)
    return tuple(dict.fromkeys(filter(None, reversed(found))))


def failed_edits(turn: Turn) -> tuple[Outcome, ...]:
    """Those of an unfinished turn that no later edit of the file made good. The newest first."""
    if turn.ending:
        return ()
    last = {}
    for step in turn.results("edit", "write"):
        last[tuple(step.entry.tool.paths) if step.entry.tool else ()] = step.entry
    outcomes = (outcome_of(entry) for entry in reversed(last.values()) if entry.failed)
    return tuple(outcome for outcome in outcomes if outcome.failed)


def last_edits(edits: Sequence[TurnStep]) -> tuple[Statement, ...]:
    found = {path: step.stating(path) for step in edits for path in paths_in([step])}
    return tuple(found.values())


def unconfirmed_edits(turn: Turn) -> tuple[str, ...]:
    """Only the last response can wait for results: the agent went on from the earlier ones."""
    sent = [step for step in turn.uses("edit", "write") if step.entry.kind == "call"]
    return tuple(paths_in([step for step in sent if step.call == turn.calls[-1].call]))


def background_agents(turns: Sequence[Turn], steps: Sequence[TurnStep]) -> tuple[Statement, ...]:
    """Those that `turns` started, and whose end nothing in `steps` reports."""
    started = [
        step
        for turn in turns
        for step in turn.results("agent")
        if step.entry.agent and _IN_BACKGROUND.search(step.entry.text[:600])
    ]
    if not started:
        return ()
    reports = [step.entry for step in steps if _may_report_an_end(step)]
    return tuple(
        step.stating(_task_of(step))
        for step in started
        if not any(step.entry.agent in one.text for one in reports if one is not step.entry)
    )


def _may_report_an_end(step: TurnStep) -> bool:
    if step.entry.kind == "result":
        return _HAS_ENDED.search(step.entry.text[:400]) is not None
    return step.entry.kind == "notice"


def _task_of(start: TurnStep) -> str:
    tool = start.entry.tool
    if tool is None:
        return start.entry.agent
    return text(table(tool.arguments).get("description")) or tool.label
