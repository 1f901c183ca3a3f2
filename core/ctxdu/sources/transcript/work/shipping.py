"""Commits, pushes and pull requests. Only their own output counts as evidence."""

import re
from collections.abc import Sequence

from ctxdu.model.work import Statement
from ctxdu.sources.transcript.shell import folder_entered
from ctxdu.sources.transcript.work.turns import Turn, TurnStep, paths_in

_COMMITS = re.compile(r"\bgit (?:-[Cc] \S+ ){0,9}commit\b")
_COMMITTED = re.compile(r"^\[\S+ (?:\(root-commit\) )?([0-9a-f]{7,})\] ", re.M)
_PUSHES = re.compile(r"\bgit (?:-[Cc] \S+ ){0,9}push\b(?!.{0,500}(?:--dry-run| -n\b))")
_PUSHED = re.compile(r"^To \S+\n[ +*]*(?:\w+\.{2,3}\w+|\[new branch\]) +\S+ -> (\S+)", re.M)
_REMOTE = re.compile(r"^To \S*/([\w.-]+?)(?:\.git)?$", re.M)
_OPENS = re.compile(r"\bgh pr create\b")
_OPENED = re.compile(r"^https://\S+/pull/(\d+)\s*$", re.M)
_DEEDS = (
    (_COMMITS, _COMMITTED, "commit {}"),
    (_PUSHES, _PUSHED, "push to {}"),
    (_OPENS, _OPENED, "pull request #{}"),
)


def shipped_in(turns: Sequence[Turn]) -> tuple[Statement, ...]:
    """The last of each kind, in the order in which they happened."""
    last: dict[str, Statement] = {}
    for step in (step for turn in turns for step in turn.results("run")):
        for command, report, wording in _DEEDS:
            if command.search(_command_of(step)) and (names := report.findall(step.entry.text)):
                last.pop(wording, None)
                last[wording] = step.stating(wording.format(names[-1]) + _elsewhere(step))
    return tuple(last.values())


def edited_since_commit(turns: Sequence[Turn]) -> tuple[str, ...]:
    edits: list[TurnStep] | None = None
    for step in (step for turn in turns for step in turn.steps if step.entry.kind == "result"):
        if runs_commit(step) and _COMMITTED.search(step.entry.text):
            edits = []
        elif edits is not None and step.entry.tool and step.entry.tool.changes_files:
            edits.append(step)
    return tuple(paths_in(edits or []))


def _elsewhere(step: TurnStep) -> str:
    """Names the repository, if the command or its output shows that it is not the agent's own."""
    tool = step.entry.tool
    if tool is None or not tool.folder:
        return ""
    if entered := folder_entered(tool.command, tool.folder):
        return f" (in {entered.rstrip('/').rpartition('/')[2]})"
    remote = _REMOTE.search(step.entry.text)
    return f" (in {remote[1]})" if remote and remote[1] not in tool.folder else ""


def runs_commit(step: TurnStep) -> bool:
    return _COMMITS.search(_command_of(step)) is not None


def _command_of(step: TurnStep) -> str:
    return step.entry.tool.command if step.entry.tool else ""
