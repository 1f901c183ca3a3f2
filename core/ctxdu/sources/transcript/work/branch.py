"""The branch that the work is on. Most clients log only the one that they started on."""

import re
from collections.abc import Sequence

from ctxdu.clients.events import Entry
from ctxdu.model.work import Statement
from ctxdu.sources.transcript.shell import folder_entered
from ctxdu.sources.transcript.work.turns import Turn

_NAME = r"(\w[\w./+@-]*)"
_MOVES = re.compile(
    r"\bgit (?:-C \S+ )?(?:checkout (?:-q )?-[bB]|switch(?: -q)?(?: -[cC])?"
    r"|branch -[mM](?: \S+(?= \w))?)"
    rf" [\"']?{_NAME}"
)
_COMMITTED = re.compile(rf"^\[{_NAME} (?:\(root-commit\) )?[0-9a-f]{{7,}}\] ", re.M)
_REPORTED = re.compile(
    rf"^(?:Switched to (?:a new )?branch '|Already on '|On branch ){_NAME}|{_COMMITTED.pattern}",
    re.M,
)
_CHANGED = re.compile(rf"^Switched to |{_COMMITTED.pattern}", re.M)
_ELSEWHERE = re.compile(r"\bcd |\bgit -C ")
_CHANGES = re.compile(r"\b(?:commit|checkout|switch)\b")
_ASKS_SHORT_STATUS = re.compile(r"git status (?:--short |-s )?(?:-sb|-b|--branch)\b")
_SHORT_STATUS = re.compile(r"^## (\w[\w./+@-]*?)(?:\.\.\.|$)", re.M)


def branch_in(turns: Sequence[Turn], logged: str, *, is_current: bool) -> Statement:
    """`is_current` says that the log follows the branch, though late and not into a worktree."""
    for turn in reversed(turns[-1:] if is_current else turns):
        for step in reversed(turn.results("run")):
            if found := _branch_after(step.entry, changes_only=is_current):
                return step.stating(found)
    # While a subagent works in a worktree of its own, the log can name that one's branch.
    is_a_subagents = logged.startswith("worktree-agent-") and any(
        one.uses("agent") for one in turns
    )
    return Statement("" if logged == "HEAD" or is_a_subagents else logged)


def folder_of_branch(turns: Sequence[Turn], branch: Statement) -> str:
    """Empty unless the command that showed the branch ran in another checkout."""
    for step in (step for turn in turns for step in turn.results("run")) if branch.item else ():
        if step.item == branch.item and (tool := step.entry.tool):
            return folder_entered(tool.command, tool.folder)
    return ""


def _branch_after(result: Entry, *, changes_only: bool) -> str:
    command = result.tool.command if result.tool else ""
    if "git " not in command or "/tmp/" in command.partition("git ")[0]:
        return ""
    reports = [one[1] or one[2] for one in _REPORTED.finditer(result.text)]
    if changes_only and not (_MOVES.search(command) or _CHANGED.search(result.text)):
        return ""
    if _ELSEWHERE.search(command) and not _CHANGES.search(command):
        return ""  # A look at another checkout says nothing about the work.
    if reports:
        return reports[-1]
    if result.failed:
        return ""
    if _ASKS_SHORT_STATUS.match(command) and (status := _SHORT_STATUS.search(result.text[:400])):
        return status[1]
    moves = _MOVES.findall(command)
    return moves[-1] if moves else ""
