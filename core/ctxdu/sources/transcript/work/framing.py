"""What must be said with a request for it to be understood alone."""

import re
from collections.abc import Sequence

from ctxdu.model.text import one_line
from ctxdu.model.work import Statement
from ctxdu.sources.transcript.work.goal import points_back, turns_of_goal
from ctxdu.sources.transcript.work.intent import takes_up_findings
from ctxdu.sources.transcript.work.plans import UNFINISHED, approved_plan, is_plan_spent, plan_title
from ctxdu.sources.transcript.work.prose import length_in_words, own_sentences
from ctxdu.sources.transcript.work.replies import resolved
from ctxdu.sources.transcript.work.turns import Turn, TurnStep

_ASKS_FOR_ADVICE = re.compile(
    r"\b(?:propose|(?:come up with|make|write|draft|create) a (?:\w+ )?plan|do you think"
    r"|(?:do|give me) a (?:\w+ ){0,2}review)\b"
    r"|(?:^|[.,;] |\b(?:and|please|you|let's) )(?:plan|review|audit|suggest)\b",
    re.I | re.M,
)
_LEANS_ON_EARLIER = re.compile(r"(?:thanks?|great|perfect|nice)\b|/\S+$", re.I)
_FRAGMENT = 12  # In words. Chosen: a longer request usually names its own subject.
_WIDTH = 120


def framed_goal(goal: Statement, turns: Sequence[Turn], title: str) -> Statement:
    """`turns` are the goal's. The user's own words are always kept."""
    if sequel := _sequel(turns):
        return goal._replace(text=f"{sequel}. It came from the request: {goal.text}")
    if subject := _subject(turns, title):
        return goal._replace(text=f"{goal.text} ({subject})")
    return goal


def _sequel(turns: Sequence[Turn]) -> str:
    """A request for a plan or a review is met once the user has it put into effect."""
    first = turns[0]
    if not _ASKS_FOR_ADVICE.search("\n".join(own_sentences(first.words))):
        return ""
    if (plan := approved_plan(turns)) is not None:
        if is_plan_spent(turns):
            return f"The plan “{plan_title(plan)}”, already worked through"
        return f"Carry out the plan: {plan_title(plan)}, which the user approved"
    acted_on = next((turn for turn in turns if turn.edited), first)
    if acted_on is first:
        return ""
    if acted_on.intent in ("go_ahead", "choice"):
        return f"The work that the user approved with “{one_line(resolved(acted_on), 2 * _WIDTH)}”"
    return "Do what the agent advised"


def _subject(turns: Sequence[Turn], title: str) -> str:
    first = turns[0]
    is_go_ahead = first.intent == "go_ahead" and resolved(first) == first.words
    if length_in_words(first.words) > _FRAGMENT:
        return ""
    if not (is_go_ahead or _LEANS_ON_EARLIER.match(first.words)):
        return ""
    if first.words.startswith("/") and first.previous and first.previous.request:
        return ""  # The session's title is about earlier work.
    if earlier := _earlier_goal(first, title):
        return f"after the earlier goal “{one_line(earlier, _WIDTH)}”"
    if title:
        return f"in the session “{one_line(title, _WIDTH)}”"
    if report := first.ending:
        return f"to which the agent replied “{one_line(report.entry.text, _WIDTH)}”"
    return ""


def _earlier_goal(turn: Turn, title: str) -> str:
    before = [turn]
    while previous := before[-1].previous:
        before.append(previous)
    earlier = list(reversed(before[1:]))
    return turns_of_goal(earlier, title)[0].words if earlier else ""


def framed_request(turn: Turn) -> str:
    """A question such as "do we need it?" comes with the request before it."""
    said = resolved(turn)
    is_fragment = turn.intent == "question" and length_in_words(said) <= _FRAGMENT
    if is_fragment and points_back(turn) and turn.previous and turn.previous.words:
        return f"{said} (following “{one_line(turn.previous.words, _WIDTH)}”)"
    return said


def accepted(turn: Turn) -> Statement | None:
    report = turn.previous.ending if turn.previous else None
    if turn.ending or report is None or not takes_up_findings(turn.words):
        return None
    return report.stating(report.entry.text.strip())


def is_answered(turns: Sequence[Turn]) -> bool:
    """Whether work was done for the goal, and the last report on that work leaves nothing open."""
    worked = [turn for turn in turns if turn.calls]
    if not worked or turns[-1].ending is None:
        return False
    report = worked[-1].ending
    return report is not None and not UNFINISHED.search(report.entry.text[-400:])


def instructions_of(goal: Turn, steps: Sequence[TurnStep]) -> str:
    """The body of the skill or command that the request invoked, which the client put after it."""
    start = next((index for index, step in enumerate(steps) if step is goal.request), None)
    if start is None:
        return ""
    for step in steps[start + 1 :]:
        entry = step.entry
        if entry.kind in ("request", "reply", "call"):
            break
        is_expansion = step is steps[start + 1] and goal.words.startswith("/")
        if entry.invoked_skill or (is_expansion and entry.kind == "instructions"):
            return entry.text.strip()
    return ""
