"""What was begun and has not come to an end: a step, an edit, an agent in the background."""

import re
from collections.abc import Sequence
from itertools import takewhile

from ctxdu.io.values import table, text
from ctxdu.model.text import one_line
from ctxdu.model.work import Outcome, Statement, Todo
from ctxdu.sources.transcript.work.outcomes import outcome_of
from ctxdu.sources.transcript.work.prose import key_words, sentences
from ctxdu.sources.transcript.work.turns import NARRATION, Turn, TurnStep, paths_in

_LOOKS = re.compile(
    r"(?:\S+ ){0,4}(?:find|look|check|read|see|search|examine|inspect)(?:ing)?\b", re.I
)
_IN_BACKGROUND = re.compile(r"\b(?:working|running) in the background\b")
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


def last_call_has_result(turn: Turn) -> bool:
    answered = {step.entry.call_id for step in turn.steps if step.entry.kind == "result"}
    return not turn.calls or turn.calls[-1].entry.call_id in answered


def delegated(turns: Sequence[Turn]) -> tuple[str, ...]:
    started = (step for turn in turns for step in turn.uses("agent") if not step.entry.failed)
    return tuple(dict.fromkeys(one_line(_task_of(step), _WIDTH) for step in started))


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
