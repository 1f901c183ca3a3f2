"""The approved plan and the list of steps, while they still hold."""

import re
from collections.abc import Sequence

from ctxdu.io.values import table, tables, text
from ctxdu.model.text import one_line
from ctxdu.model.work import Todo, status_named
from ctxdu.sources.transcript.work.turns import Turn, TurnStep

_APPROVED_TEXT = re.compile(r"^## Approved Plan.*\n", re.M)
UNFINISHED = re.compile(r"\?|\b(?:remain\w*|waiting|running|still|blocked|not yet|next up)\b", re.I)
_STAGES_LEFT = re.compile(
    r"\b(?:(?:phase|stage|step|part) \d|next (?:phase|stage|up)|remaining|not yet"
    r"|(?:continue|proceed)\b[^.\n]*\?)",
    re.I,
)
_TURNS_A_LIST_LASTS = 2  # Chosen: an agent that finishes more without it has given it up.


def approvals_in(turn: Turn) -> list[tuple[TurnStep, str]]:
    """Each plan that the user ruled on: the result, which failed if refused, and its text."""
    found = []
    for step in turn.results("plan"):
        tool = step.entry.tool
        if tool and tool.proposes_plan:
            # The user may have edited it, and the result then holds their version.
            echoed = _APPROVED_TEXT.split(step.entry.text, maxsplit=1)[1:]
            found.append((step, echoed[0] if echoed else text(table(tool.arguments).get("plan"))))
    return found


def approved_plan(turns: Sequence[Turn]) -> str | None:
    """The last plan that the user ruled on, unless it was refused."""
    rulings = [ruling for turn in turns for ruling in approvals_in(turn)]
    if not rulings:
        return None
    result, plan = rulings[-1]
    return None if result.entry.failed else plan


def plan_title(plan: str) -> str:
    first_line = plan.strip("# \n").partition("\n")[0]
    return one_line(first_line.removeprefix("Plan:"), 160) or "as proposed"


def todos_in(turns: Sequence[Turn], goal: Turn) -> tuple[Todo, ...]:
    """A list that was made for an earlier goal, or is no longer kept up, is left out."""
    todos: dict[str, Todo] = {}
    neglected = 0
    is_current = False
    for turn in turns:
        if turn is goal:
            is_current = False
        updates = [step for step in turn.uses("plan") if not step.entry.failed]
        for step in updates:
            if _update(todos, step):
                is_current = True
                neglected = -1  # The end of this same turn brings it to 0.
        if turn.ending and (turn.edited or updates):
            neglected += 1
        if turn.ending and _is_forgotten(todos, turn):
            is_current = False
    return tuple(todos.values()) if is_current and neglected < _TURNS_A_LIST_LASTS else ()


def _is_forgotten(todos: dict[str, Todo], turn: Turn) -> bool:
    """Agents often finish the work, report it, and leave their last step marked as under way."""
    if turn.ending is None or not any(todo.status == "active" for todo in todos.values()):
        return False
    last_tool = turn.calls[-1].entry.tool if turn.calls else None
    if last_tool is None or last_tool.action == "plan":
        return False
    was_worked_on = bool(turn.edited or turn.results("plan"))
    return was_worked_on and not UNFINISHED.search(turn.ending.entry.text[-400:])


def _update(todos: dict[str, Todo], update: TurnStep) -> bool:
    """Applies a tool's change to the list, and says whether there was one."""
    result = update.entry
    given = table(result.tool.arguments if result.tool else None)
    steps = given.get("todos", given.get("plan"))
    key = str(given.get("taskId"))
    if isinstance(steps, list):
        todos.clear()
        todos.update(
            {f"step {number}": _todo(step, update) for number, step in enumerate(tables(steps))}
        )
    elif old := todos.get(key):
        status = status_named(given["status"]) if "status" in given else old.status
        title = text(given.get("subject")) or old.title
        todos[key] = Todo(title=title, status=status, item=update.item, call=update.call)
    elif "subject" in given and "taskId" not in given:
        made = re.search(r"#(\w+)", result.text)  # A task's id is known only from its result.
        todos[made[1] if made else result.call_id] = _todo(given, update)
    else:
        return False
    return True


def _todo(step: dict[str, object], update: TurnStep) -> Todo:
    titles = (text(step.get(key)) for key in ("content", "subject", "step", "description"))
    title = next(filter(None, titles), "untitled step")
    status = status_named(step.get("status"))
    return Todo(title=title, status=status, item=update.item, call=update.call)


def is_plan_spent(turns: Sequence[Turn]) -> bool:
    """Whether the last edits since a plan was ruled on ended in a report."""
    ruled = [number for number, turn in enumerate(turns) if approvals_in(turn)]
    edited = [turn for turn in turns[ruled[-1] :] if turn.edited] if ruled else []
    report = edited[-1].ending if edited else None
    is_resumed = turns[-1].ending is None and turns[-1].intent == "go_ahead"
    return report is not None and not is_resumed and not _STAGES_LEFT.search(report.entry.text)
