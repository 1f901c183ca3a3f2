"""The work in hand in a transcript. Where the evidence is weak, a thing is left out."""

from collections.abc import Sequence
from itertools import takewhile

from ctxdu.clients.events import Compaction, Entry, Event, Thread
from ctxdu.model.work import Compacted, Phase, Request, Work
from ctxdu.sources.transcript.work import framing, shipping, under_way
from ctxdu.sources.transcript.work.branch import branch_in, folder_of_branch
from ctxdu.sources.transcript.work.constraints import constraints_in
from ctxdu.sources.transcript.work.decisions import decisions_in
from ctxdu.sources.transcript.work.delegation import delegations_in, in_background
from ctxdu.sources.transcript.work.goal import approved_in, goal_of, turns_of_goal
from ctxdu.sources.transcript.work.journal import journal_of
from ctxdu.sources.transcript.work.outcomes import commands_in, unresolved, with_a_check
from ctxdu.sources.transcript.work.plans import approved_plan, is_plan_spent, todos_in
from ctxdu.sources.transcript.work.polls import with_endings
from ctxdu.sources.transcript.work.replies import awaiting, conclusion, resolved
from ctxdu.sources.transcript.work.turns import Turn, TurnStep, paths_in, steps_in, turns_in

_RECENT_COMMANDS = 20
# Chosen: an edit is in progress while it is among the last few calls, and after about ten calls a
# summary's "current work" is no longer current.
_CALLS_AN_EDIT_LASTS = 5
_CALLS_A_SUMMARY_LASTS = 10


def work_in(thread: Thread, events: Sequence[Event]) -> Work:
    """`events` are the thread's own, or their beginning for an earlier call."""
    is_now = events is thread.events
    window = sum(isinstance(event, Compaction) for event in events)
    steps = with_endings(steps_in(events))
    for prompt in thread.queued if is_now else ():
        steps.append(TurnStep(Entry(id="", kind="request", text=prompt), call=None, window=window))
    turns = turns_in(steps)
    present = turns_of_goal(turns, thread.title)
    last = turns[-1]
    edits = [step for turn in turns for step in turn.uses("edit", "write")]
    errors = unresolved(present)
    since = [step for step in steps if step.window == window]
    summary = "\n".join(step.entry.text for step in since if step.entry.kind == "summary")
    replies = [step.entry for turn in turns for step in turn.steps if step.entry.kind == "reply"]
    logged_branch = thread.branch if is_now or not thread.branch_is_current else ""
    branch = branch_in(turns, logged_branch, is_current=thread.branch_is_current)
    goal = goal_of(present, thread)
    todos = todos_in(turns, present[0])
    working = _working_turn(last)
    delegations = delegations_in(present, steps)
    background = in_background(delegations)
    is_anything_open = bool(errors or background) or any(todo.is_open for todo in todos)
    edited_for_goal = {path for turn in present for path in turn.edited}
    running_skill = "" if last.ending else framing.instructions_of(last, steps)
    return Work(
        goal=framing.framed_goal(goal, present, thread.title) if goal else None,
        goal_is_answered=framing.is_answered(present) and not is_anything_open,
        latest_request=last.request.stating(framing.framed_request(last)) if last.request else None,
        latest_is_answered=last.ending is not None,
        approved=approved_in(present),
        decisions=decisions_in(turns),
        constraints=constraints_in(turns),
        conclusion=conclusion(present),
        awaiting=awaiting(last),
        in_flight=under_way.last_action(working),
        phase=_phase(last, has_errors=bool(errors)),
        accepted=framing.accepted(last),
        doing=under_way.doing(working, todos),
        list_may_lag=under_way.has_worked_since_its_list(working),
        background=background,
        branch=branch.text,
        branch_folder=folder_of_branch(turns, branch),
        branch_origin=branch if branch.item else None,
        todos=todos,
        plan=approved_plan(present) or "",
        plan_is_spent=is_plan_spent(present) and not is_anything_open,
        requests=tuple(
            Request(id=turn.request.item or "", text=resolved(turn))
            for turn in turns
            if turn.request
        ),
        edited=tuple(paths_in([step for step in edits if step.window == window])),
        ever_edited=tuple(paths_in(edits)),
        last_edits=under_way.last_edits(edits),
        unconfirmed_edits=under_way.unconfirmed_edits(working),
        read=tuple(paths_in([step for turn in turns for step in turn.results("read")])),
        commands=with_a_check(commands_in(present, _RECENT_COMMANDS, with_looks=False), turns),
        errors=(*under_way.failed_edits(working), *errors),
        summary=summary,
        summary_is_stale=bool(summary) and _has_moved_on(since, turns),
        last_reply=replies[-1].text if replies else "",
        compacted=_compacted(steps, window, summary, thread.title) if window else None,
        calls_since_reply=under_way.calls_since_reply(turns),
        in_flight_has_result=under_way.last_call_has_result(working),
        instructions=running_skill or framing.instructions_of(present[0], steps),
        instructions_are_under_way=bool(running_skill),
        delegated=delegations,
        waits_for_subagents=under_way.waits_for_subagents(last, delegations),
        journal=journal_of(working),
        edited_since_commit=shipping.edited_since_commit(present),
        written_by_shell=under_way.written_by_shell(present),
        shipped=shipping.shipped_in(present),
        shipped_before_goal=shipping.shipped_in(turns[: -len(present)]),
        edited_before_goal=tuple(path for path in paths_in(edits) if path not in edited_for_goal),
    )


def phase_in(events: Sequence[Event]) -> Phase:
    """Quickly, without asking whether errors are open. The last few messages are enough."""
    return _phase(turns_in(steps_in(events))[-1], has_errors=False)


def _working_turn(last: Turn) -> Turn:
    """A request typed mid-turn does not end the work that is under way."""
    return last.previous if last.previous and last.came_mid_turn and not last.steps else last


def _phase(last: Turn, *, has_errors: bool) -> Phase:
    turn = _working_turn(last)
    if turn.ending:
        return "step_finished" if turn.calls and not has_errors else "idle"
    if turn.was_interrupted or not (turn.request or turn.steps):
        return "idle"
    latest = reversed(turn.calls[-_CALLS_AN_EDIT_LASTS:])
    since_commit = takewhile(lambda step: not shipping.runs_commit(step), latest)
    edits = [step for step in since_commit if step.entry.tool and step.entry.tool.changes_files]
    # A note to itself, such as its plan, leaves nothing half done.
    return "editing" if any(map(_is_of_the_work, edits)) else "working"


def _is_of_the_work(edit: TurnStep) -> bool:
    return not (edit.entry.tool and edit.entry.tool.paths) or bool(paths_in([edit]))


def _has_moved_on(since: Sequence[TurnStep], turns: Sequence[Turn]) -> bool:
    window = since[0].window
    if sum(step.entry.kind == "call" for step in since) >= _CALLS_A_SUMMARY_LASTS:
        return True
    bounds = (step for turn in turns for step in (turn.request, turn.ending) if step)
    return any(step.window == window for step in bounds)


def _compacted(steps: Sequence[TurnStep], window: int, summary: str, title: str) -> Compacted:
    turns = turns_in([step for step in steps if step.window < window])
    present = turns_of_goal(turns, title)
    edits = [step for turn in turns for step in turn.uses("edit", "write")]
    since = (step.entry for step in steps if step.window == window)
    return Compacted(
        summary=summary,
        open_todos=tuple(todo for todo in todos_in(turns, present[0]) if todo.is_open),
        edited=tuple(paths_in([step for step in edits if step.window == window - 1])),
        is_fresh=not any(entry.kind in ("reply", "call") for entry in since),
        decisions=decisions_in(turns),
        constraints=constraints_in(turns),
    )
