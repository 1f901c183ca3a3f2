"""Where the work stands and what comes next, in words for an agent that has seen none of it."""

from ctxdu.model.work import Statement, Work


def is_same_request(one: Statement | None, other: Statement | None) -> bool:
    """Whether `one` says all of `other`, as a goal does that puts a title before the request."""
    if one is None or other is None:
        return False
    if one.item is not None and one.item == other.item:
        return other.text.strip() in one.text
    return one.text.strip() == other.text.strip()


def was_interrupted(work: Work) -> bool:
    """The turn is neither finished nor under way."""
    return not work.latest_is_answered and work.phase == "idle"


def progress_of_request(work: Work) -> str:
    if work.latest_is_answered:
        return "already answered"
    return "interrupted by the user" if was_interrupted(work) else "in progress"


def state_of(work: Work) -> str:
    """Empty if nothing was asked."""
    if work.latest_request is None:
        return ""
    is_goal = is_same_request(work.goal, work.latest_request)
    request = "the request above" if is_goal else "the latest request"
    if work.awaiting:
        return f"The agent had worked on {request}, and was waiting for the user."
    if work.latest_is_answered:
        return f"The agent had answered {request} and ended its turn."
    if was_interrupted(work):
        return f"The user interrupted the agent's work on {request}."
    if work.phase == "editing":
        return f"The agent had not ended its turn since {request}. It was in the middle of editing."
    return f"The agent had not ended its turn since {request}."


def next_step_of(work: Work) -> str:
    if work.awaiting:
        return "Wait for the user to answer the agent's question. Do not go ahead without that."
    if work.latest_request is None:
        return ""
    if work.latest_is_answered:
        step = "Wait for the user's next message. Do not redo what the agent reported as done."
        if any(todo.is_open for todo in work.todos):
            step += " Ask before you start a step that the plan leaves open."
        return step
    if was_interrupted(work):
        return "Ask the user how to go on. Do not resume the interrupted work without that."
    step = "Carry on from where the agent stopped. Check what is already done, and do not redo it."
    if active := [todo.title for todo in work.todos if todo.status == "active"]:
        step += f" The step in progress: {active[0]}"
    return step
