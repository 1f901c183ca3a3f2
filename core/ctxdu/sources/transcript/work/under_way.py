"""What was begun and has not come to an end: a step, an edit, a wait."""

import re
from collections.abc import Sequence
from itertools import takewhile

from ctxdu.clients.tools import ToolUse
from ctxdu.model.text import one_line
from ctxdu.model.work import Delegation, Outcome, Statement, Todo
from ctxdu.sources.transcript.shell import files_written, only_looks
from ctxdu.sources.transcript.work.outcomes import outcome_of
from ctxdu.sources.transcript.work.paths import project_path
from ctxdu.sources.transcript.work.prose import key_words, sentences
from ctxdu.sources.transcript.work.turns import NARRATION, Turn, TurnStep, paths_in

_LOOKS = re.compile(
    r"(?:\S+ ){0,4}(?:find|look|check|read|see|search|examine|inspect)(?:ing)?\b", re.I
)
_WAITS = re.compile(
    r"\b[Ww]ait(?:ing)? (?:for|on) (?:\w+ ){0,3}(?:them|their|replies|(?:sub)?agents?|teammates)\b"
)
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


def has_worked_since_its_list(turn: Turn) -> bool:
    results = (step for step in reversed(turn.steps) if step.entry.kind == "result")
    tools = (step.entry.tool for step in results if step.entry.tool)
    since = takewhile(lambda tool: tool.action != "plan", tools)
    return any(map(_does_work, since))


def _does_work(tool: ToolUse) -> bool:
    is_a_deed = tool.action == "run" and not only_looks(tool.command)
    return is_a_deed or tool.changes_files or tool.action == "agent"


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
        if (tool := step.entry.tool) and tool.action != "plan" and not tool.is_poll:
            return step
    return None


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


def waits_for_subagents(turn: Turn, delegations: Sequence[Delegation]) -> bool:
    """The agent ended its turn by saying so, or while one that it started in that turn runs."""
    if turn.ending is None or not delegations:
        return False
    started = {step.item for step in turn.results("agent")}
    is_running = any(one.state == "running" and one.task.item in started for one in delegations)
    return is_running or _WAITS.search(turn.ending.entry.text[-300:]) is not None
