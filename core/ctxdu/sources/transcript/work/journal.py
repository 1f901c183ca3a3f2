"""An unfinished turn in order: each thing that the agent said, and what it then did.

An announcement alone would pass for work still to do, and an early guess for a finding.
"""

from collections.abc import Sequence

from ctxdu.io.values import table, text
from ctxdu.model.text import one_line
from ctxdu.model.work import Move, Outcome
from ctxdu.sources.transcript.shell import only_looks
from ctxdu.sources.transcript.work.delegation import task_of
from ctxdu.sources.transcript.work.outcomes import outcome_of
from ctxdu.sources.transcript.work.turns import Turn, TurnStep, paths_in

_MOST_MOVES = 40  # Chosen: more than a handoff shows, and it bounds the work.
_WIDTH = 70


def journal_of(turn: Turn) -> tuple[Move, ...]:
    """Oldest first. Of a long turn, its opening and its latest moves."""
    if turn.ending:
        return ()
    stretches: list[list[TurnStep]] = []
    for step in turn.steps:
        if step.entry.kind == "reply" or not stretches:
            stretches.append([])
        stretches[-1].append(step)
    del stretches[1:-_MOST_MOVES]
    return tuple(map(_move, stretches))


def _move(steps: Sequence[TurnStep]) -> Move:
    first = steps[0]
    results = [step for step in steps if step.entry.kind == "result"]
    edits = [step for step in results if step.entry.tool and step.entry.tool.changes_files]
    return Move(
        said=first.stating(first.entry.text.strip()) if first.entry.kind == "reply" else None,
        edited=tuple(reversed(paths_in(edits))),
        commands=tuple(filter(None, map(_command, results))),
        other_deeds=tuple(filter(None, map(_other_deed, results))),
    )


def _command(result: TurnStep) -> Outcome | None:
    tool = result.entry.tool
    if tool is None or tool.action != "run" or not tool.command:
        return None
    outcome = outcome_of(result.entry)
    return None if outcome.was_run and only_looks(tool.command) else outcome


def _other_deed(result: TurnStep) -> str:
    entry, tool = result.entry, result.entry.tool
    if tool is None or tool.action == "run":
        return ""
    if entry.is_interruption:
        return f"was stopped by the user at {tool.label}"
    if entry.failed:
        return ""  # One that still stands is among the open errors.
    if tool.action == "agent":
        return f"gave a subagent “{one_line(task_of(entry), _WIDTH)}”"
    if tool.name.lower() == "skill":
        return f"loaded the skill {text(table(tool.arguments).get('skill')) or tool.label}"
    return ""
