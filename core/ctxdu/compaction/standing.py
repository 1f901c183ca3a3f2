"""Where the work stands and what comes next, in words for an agent that has seen none of it."""

import re
from collections.abc import Callable

from ctxdu.model.amounts import counted
from ctxdu.model.text import ELLIPSIS, one_line
from ctxdu.model.work import Outcome, Statement, Work
from ctxdu.sources.transcript.shell import without_documents

_LONGEST_COMMAND = 160
_SHORTEST_PART = 50  # Chosen: room for a program, its subcommand and a few options.
_MOST_PARTS = 6
_JOINED_TWICE = re.compile(r"(&&|[|;({]|\bdo|\bthen|<<…);")


def is_same_request(one: Statement | None, other: Statement | None) -> bool:
    """Whether `one` says all of `other`, as a goal does that puts a title before the request."""
    if one is None or other is None:
        return False
    if one.item is not None and one.item == other.item:
        return other.text.strip() in one.text
    return one.text.strip() == other.text.strip()


def is_goal_under_way(work: Work) -> bool:
    """The agent is still in the turn that set the goal."""
    return is_same_request(work.goal, work.latest_request) and not work.latest_is_answered


def was_interrupted(work: Work) -> bool:
    """The turn is neither finished nor under way."""
    return not work.latest_is_answered and work.phase == "idle"


def progress_of_request(work: Work) -> str:
    if work.waits_for_subagents:
        return "waiting for subagents"
    if work.latest_is_answered:
        return "already answered"
    return "interrupted by the user" if was_interrupted(work) else "in progress"


def progress_of_goal(work: Work) -> str:
    """Empty where the log does not show it."""
    if is_same_request(work.goal, work.latest_request):
        return f"the latest request, {progress_of_request(work)}"
    if work.awaiting or work.waits_for_subagents or not work.latest_is_answered:
        return ""
    if work.goal_is_answered:
        return "already answered"
    return "worked on and reported" if work.ever_edited or work.commands or work.read else ""


def state_of(work: Work) -> str:
    """Empty if nothing was asked."""
    if work.latest_request is None:
        return ""
    is_goal = is_same_request(work.goal, work.latest_request)
    request = "the request above" if is_goal else "the latest request"
    if work.awaiting:
        return f"The agent had worked on {request}, and was waiting for the user."
    if work.waits_for_subagents:
        return f"The agent had worked on {request}, and was waiting for its subagents."
    if work.goal_is_answered and not is_goal:
        return "The agent had answered both the goal and the latest request, and ended its turn."
    if work.latest_is_answered:
        return f"The agent had answered {request} and ended its turn."
    if was_interrupted(work):
        return f"The user interrupted the agent's work on {request}."
    if work.phase == "editing":
        return (
            f"The agent had not ended its turn since {request}. Its last few calls include an edit."
        )
    return f"The agent had not ended its turn since {request}."


def next_step_of(work: Work) -> str:
    if work.awaiting:
        return "Wait for the user to answer the agent's question. Do not go ahead without that."
    if work.latest_request is None:
        return ""
    if work.waits_for_subagents:
        return "Find out what the subagents have done, and go on. Do not start them again."
    if work.latest_is_answered:
        step = "Wait for the user's next message. Do not redo what the agent reported as done."
        if any(todo.is_open for todo in work.todos):
            step += " Ask before you start a step that the plan leaves open."
        if work.background:
            step += " Do not start the background agents again unasked."
        return step
    if was_interrupted(work):
        return "Ask the user how to go on. Do not resume the interrupted work without that."
    step = "Carry on from where the agent stopped. Check what is already done, and do not redo it."
    if work.background:
        step += " The background agents are already started: collect their results."
    active = [todo.title for todo in work.todos if todo.status == "active"]
    if work.doing:
        announced = work.doing.text.rstrip(".")
        step += f' The agent\'s last message{calls_since_reply(work)} said: "{announced}".'
        step += " What it did next is listed below. Its list of steps may lag behind that."
    elif active and work.list_may_lag:
        step += f" Marked as in progress, but perhaps done by now: {'; '.join(active)}"
    elif active:
        step += (
            f" In progress: {'; '.join(active)}"
            if active[1:]
            else f" The step in progress: {active[0]}"
        )
    elif work.todos and not any(todo.is_open for todo in work.todos) and is_goal_under_way(work):
        step += " Every step on its list is marked done, so checking and reporting may be all"
        step += " that is left."
    return step


def calls_since_reply(work: Work) -> str:
    """What the message announced may be done by now."""
    count = work.calls_since_reply
    return f" ({counted(count, 'tool call')} followed it)" if count else ""


def file_history(path: str, work: Work) -> str:
    """When the file was last edited, where that matters."""
    if path in work.edited_before_goal:
        return "before this goal"
    return "since its last commit" if path in work.edited_since_commit else ""


def outcome_in_words(one: Outcome, mask: Callable[[str], str]) -> str:
    """Nothing is called a success: a wrapper or a pipe may hide the exit status."""
    return f"{_short_command(mask(one.command))} → {ending_in_words(one)}"


def ending_in_words(one: Outcome) -> str:
    if not one.has_result:
        return "no result yet"
    if not one.was_run:
        return "refused or stopped"
    ending = "failed" if one.failed else "ran"
    if one.predates_edits:
        ending += " (before later edits)"
    return f"{ending}: {one.line}" if one.line else ending


def _short_command(command: str) -> str:
    """Each part of a chain keeps its start, since the last may be the one that matters."""
    lines = without_documents(command).replace("\\\n", " ").splitlines()
    parts = _JOINED_TWICE.sub(r"\1", "; ".join(filter(None, map(str.strip, lines)))).split(" && ")
    whole = " ".join(" && ".join(parts).split())
    if len(whole) <= _LONGEST_COMMAND:
        return whole
    if len(parts) > _MOST_PARTS:
        parts = [parts[0], ELLIPSIS, *parts[2 - _MOST_PARTS :]]
    width = max(_SHORTEST_PART, _LONGEST_COMMAND // len(parts))
    return " && ".join(one_line(part, width) for part in parts)
