"""The request that the present work serves, and the go-ahead in force."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from itertools import dropwhile, zip_longest

from ctxdu.clients.events import Thread
from ctxdu.model.work import Statement
from ctxdu.sources.transcript.work.intent import changes_subject, intent_of, opens_with_task
from ctxdu.sources.transcript.work.plans import approvals_in, plan_title
from ctxdu.sources.transcript.work.prose import key_words, length_in_words, sentences
from ctxdu.sources.transcript.work.replies import (
    chosen_option,
    closing_question,
    resolved,
    stage_named,
)
from ctxdu.sources.transcript.work.turns import Turn

# Chosen by reading real transcripts: fewer calls are an errand, and more are an investigation.
_ERRAND = 4
_INVESTIGATION = 8
_FEWEST_WORDS = 5
_LONG_BRIEF = 1500  # Chosen: a longer brief tends to open with a preamble, not the task.
_NEXT_STAGE = re.compile(r"\bnext (?:phase|stage|milestone|task|issue|ticket)\b", re.I)
_POINTS_BACK = re.compile(r"\b(?:it|them|that|these|those|this|above)\b", re.I)


@dataclass
class _Goal:
    """A request, and the work done for it so far."""

    turn: Turn
    edited: set[str] = field(default_factory=set)
    calls: int = 0

    @property
    def words(self) -> str:
        return self.turn.words

    @property
    def is_begun(self) -> bool:
        return bool(self.edited) or self.calls >= _ERRAND


def turns_of_goal(turns: Sequence[Turn], title: str) -> list[Turn]:
    """The turn that set the goal, and all since."""
    asked = [turn for turn in turns if turn.request]
    # What the user said while refusing a tool steers a goal, but cannot be the first.
    asked = list(dropwhile(_is_refusal, asked))
    if not asked:
        return list(turns)
    goal = _Goal(asked[0])
    for turn, following in zip_longest(asked, asked[1:]):
        if turn is not goal.turn and _replaces(turn, following, goal, title):
            goal = _Goal(turn)
        goal.edited |= turn.edited
        goal.calls += len(turn.calls)
    return list(turns[turns.index(goal.turn) :])


def _is_refusal(turn: Turn) -> bool:
    return turn.request is not None and turn.request.entry.kind == "result"


def _replaces(turn: Turn, following: Turn | None, goal: _Goal, title: str) -> bool:
    if turn.intent == "go_ahead":
        stage = stage_named(turn.words)
        is_another = bool(stage) and stage != stage_named(goal.words)
        return is_another or bool(_NEXT_STAGE.search(turn.words))
    if turn.intent in ("choice", "chore") or chosen_option(turn):
        return False
    if _is_slight(goal.turn) or turn.words.startswith(goal.words):
        return True
    if turn.intent == "correction" or turn.came_mid_turn:
        return False
    if turn.intent == "task":
        return _task_replaces(turn, goal, title)
    if turn.words.startswith("/"):
        if goal.words.startswith("/") and turn.calls and intent_of(turn.words[1:]) != "chore":
            return True
        return len(turn.calls) >= _ERRAND and (goal.words.startswith("/") or bool(turn.edited))
    if length_in_words(turn.words) < _FEWEST_WORDS:
        return False
    if not (turn.intent == "remark" and turn.edited) and _keeps_to_title(turn, goal, title):
        return False
    return goal.is_begun and _work_replaces(turn, following, goal)


def _task_replaces(turn: Turn, goal: _Goal, title: str) -> bool:
    if changes_subject(turn.words):
        return True
    is_brief = length_in_words(turn.words) < 2 * _FEWEST_WORDS
    if is_brief and points_back(turn):
        return False
    if goal.is_begun and not opens_with_task(turn.words) and _keeps_to_title(turn, goal, title):
        return False
    if turn.edited or len(turn.calls) >= _ERRAND:
        return True
    is_answer = bool(closing_question(turn.prompt)) and not goal.is_begun
    return not is_answer and not (is_brief and turn.ending)


def _work_replaces(turn: Turn, following: Turn | None, goal: _Goal) -> bool:
    """The wording settles nothing, so what came of it must."""
    if turn.previous and turn.previous.was_interrupted:
        return False
    changed = turn.edited
    if following and following.intent in ("go_ahead", "choice"):
        changed = changed | following.edited
    if changed and goal.edited and not changed & goal.edited:
        return not points_back(turn)
    shared = _subject_of(turn) & _subject_of(goal.turn)
    if len(turn.calls) < _INVESTIGATION or len(shared) >= 2 or points_back(turn):
        return False
    if turn.intent == "question":
        return len(turn.calls) >= 2 * _INVESTIGATION and not changed & goal.edited
    if goal.edited:
        # A few words or a pasted error are about the work that was just done.
        is_spelled_out = length_in_words(turn.words) >= 3 * _FEWEST_WORDS
        return is_spelled_out and "\n\n" not in turn.words
    return bool(changed) or not closing_question(turn.prompt)


def _is_slight(goal: Turn) -> bool:
    """A first message may be a greeting or an errand, which any real request outranks."""
    if goal.intent in ("chore", "choice"):
        return True
    if goal.calls or goal.intent == "go_ahead":
        return False
    is_brief = length_in_words(goal.words) < _FEWEST_WORDS
    is_done = goal.ending is not None and not closing_question(goal.ending.entry.text)
    return goal.intent != "task" and (is_brief or is_done)


def _subject_of(turn: Turn) -> set[str]:
    """From the opening of its request: what follows is detail, or pasted."""
    return key_words(turn.words[:600])


def points_back(turn: Turn) -> bool:
    return _POINTS_BACK.search(" ".join(turn.words.split()[:4])) is not None


def _keeps_to_title(turn: Turn, goal: _Goal, title: str) -> bool:
    """A title may be stale, so it counts only where both requests are about its subject."""
    subject = {word for word in key_words(title) & _subject_of(goal.turn) if len(word) > 3}
    return bool(subject & _subject_of(turn))


def goal_of(turns: Sequence[Turn], thread: Thread) -> Statement | None:
    """`turns` are the goal's."""
    first = turns[0]
    if first.request is None:
        return None
    if recap := _recap(turns, thread.recaps):
        return recap
    is_opening = first.previous is None or first.previous.request is None
    if is_opening and thread.title and len(first.words) > _LONG_BRIEF:
        return first.request.stating(f"{thread.title}: {first.words}")
    return first.request.stating(resolved(first))


def _recap(turns: Sequence[Turn], recaps: Mapping[str, str]) -> Statement | None:
    """Once the user has steered the goal, the client's later recap says it better."""
    found = None
    subject = _subject_of(turns[0])
    is_steered = False
    for turn in turns if recaps else ():
        if turn.intent == "correction":
            subject |= _subject_of(turn)
            is_steered = True
            found = None
        if is_steered and turn.ending:
            opening = "".join(sentences(recaps.get(turn.ending.entry.id, ""))[:1]).partition(";")[0]
            if len(key_words(opening) & subject) >= 2:
                found = turn.ending.stating(opening)
    return found


def approved_in(turns: Sequence[Turn]) -> Statement | None:
    """The last go-ahead, unless the user has since asked for something else."""
    for turn in reversed(turns):
        if rulings := approvals_in(turn):
            result, plan = rulings[-1]
            return None if result.entry.failed else result.stating(f"the plan: {plan_title(plan)}")
        if turn.request and (turn.intent in ("go_ahead", "choice") or chosen_option(turn)):
            return turn.request.stating(resolved(turn))
        if turn.intent == "correction" or not turn.came_mid_turn:
            return None
    return None
