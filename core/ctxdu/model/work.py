"""The work in hand: what was asked, decided and changed, and where it stands.

These are named tuples for the same reason as the other facts: the status line imports them.
"""

from typing import Literal, NamedTuple

Phase = Literal["idle", "step_finished", "editing", "working"]
Status = Literal["open", "active", "done", "cancelled"]

_STATUS_WORDS: dict[Status, tuple[str, ...]] = {
    "active": ("active", "in_progress", "inprogress", "running", "doing", "started", "current"),
    "done": ("done", "completed", "complete", "closed", "finished", "success", "succeeded"),
    "cancelled": ("cancelled", "canceled", "skipped", "wontfix", "deleted", "abandoned"),
}


def status_named(word: object) -> Status:
    """A status from the many words that tools use for one."""
    spelled = str(word).strip().lower().replace("-", "_").replace(" ", "_")
    return next((status for status, words in _STATUS_WORDS.items() if spelled in words), "open")


class Todo(NamedTuple):
    title: str
    status: Status
    item: str | None = None
    """The id of the item that holds it."""
    call: int | None = None

    @property
    def is_open(self) -> bool:
        return self.status in ("open", "active")


class Statement(NamedTuple):
    """Something that was said or done, and where."""

    text: str
    item: str | None = None
    """The id of the transcript's item that it came from."""
    call: int | None = None
    """The first call on the timeline whose window holds that item, from 1. None if only now's."""


class Request(NamedTuple):
    id: str
    text: str


class Outcome(NamedTuple):
    id: str
    command: str
    failed: bool
    line: str
    """The line of its output that says most."""
    was_run: bool = True
    """False if the user refused it or stopped it."""
    predates_edits: bool = False
    has_result: bool = True


class Delegation(NamedTuple):
    task: Statement
    state: Literal["no result yet", "started", "running", "ended"]
    """`started` where the log would not show its end."""
    report: str = ""


class Move(NamedTuple):
    """A message of the agent's, and what it did up to its next one, other than look around."""

    said: Statement | None
    """None for what it did before its first message."""
    edited: tuple[str, ...]
    commands: tuple[Outcome, ...]
    other_deeds: tuple[str, ...]


class Compacted(NamedTuple):
    """What was at stake in the last compaction."""

    summary: str
    """Empty where it is encrypted."""
    open_todos: tuple[Todo, ...]
    edited: tuple[str, ...]
    is_fresh: bool
    """The agent has not answered since."""
    decisions: tuple[Statement, ...] = ()
    constraints: tuple[Statement, ...] = ()


class Work(NamedTuple):
    """What the evidence does not settle is None or empty.

    Files and errors are listed newest first, and everything else oldest first.
    """

    goal: Statement | None = None
    """The request that the present work serves. It may be long."""
    latest_request: Statement | None = None
    """A bare "1" or "yes" carries the option or proposal that it accepts."""
    latest_is_answered: bool = False
    """The agent has ended its turn since."""
    approved: Statement | None = None
    """The go-ahead in force, and what it covers."""
    decisions: tuple[Statement, ...] = ()
    """Each is "question → answer"."""
    constraints: tuple[Statement, ...] = ()
    """The user's standing rules, verbatim, a sentence each."""
    conclusion: Statement | None = None
    """What the agent last concluded, whole."""
    awaiting: Statement | None = None
    """A question of the agent's that the user has not answered."""
    in_flight: Statement | None = None
    """The last action, if the turn is unfinished."""
    phase: Phase = "idle"
    """`editing` and `working` are unfinished turns. `idle` has no finished step to show."""
    branch: str = ""
    todos: tuple[Todo, ...] = ()
    plan: str = ""
    requests: tuple[Request, ...] = ()
    edited: tuple[str, ...] = ()
    """Since the last compaction."""
    ever_edited: tuple[str, ...] = ()
    read: tuple[str, ...] = ()
    commands: tuple[Outcome, ...] = ()
    """The latest since the goal was set that did more than look."""
    errors: tuple[Outcome, ...] = ()
    summary: str = ""
    summary_is_stale: bool = False
    """The work has moved on since, so the summary's state and next step no longer hold."""
    last_reply: str = ""
    compacted: Compacted | None = None
    goal_is_answered: bool = False
    """The agent has worked on it and ended its turn, with nothing said to be left."""
    plan_is_spent: bool = False
    """The agent has edited and reported since the plan was approved, and no step is open."""
    accepted: Statement | None = None
    """The findings or proposal that an unfinished request takes up without repeating them."""
    doing: Statement | None = None
    """What the agent's very last message announced, where its list of steps may lag behind that."""
    list_may_lag: bool = False
    """The agent has done more than look since it last kept its list of steps."""
    background: tuple[Statement, ...] = ()
    """Agents that were started in the background and have not reported."""
    branch_origin: Statement | None = None
    """None where only the log's own records name the branch."""
    branch_folder: str = ""
    """Where the branch is checked out, if that is not the agent's own folder."""
    last_edits: tuple[Statement, ...] = ()
    """Each edited path, with where it was last edited."""
    unconfirmed_edits: tuple[str, ...] = ()
    """Paths whose last edit has no result in the log."""
    calls_since_reply: int = 0
    """How many tool calls followed the agent's last message."""
    in_flight_has_result: bool = True
    instructions: str = ""
    """The body of the skill or command that an unfinished request invoked, or else the goal."""
    instructions_are_under_way: bool = False
    delegated: tuple[Delegation, ...] = ()
    """The tasks given to subagents since the goal was set."""
    written_by_shell: tuple[str, ...] = ()
    """Paths that commands have plainly written to since the goal was set."""
    shipped: tuple[Statement, ...] = ()
    """The last commit, push and pull request since the goal, as their own output reports them."""
    shipped_before_goal: tuple[Statement, ...] = ()
    edited_before_goal: tuple[str, ...] = ()
    """Paths that have not been edited since the goal was set."""
    edited_since_commit: tuple[str, ...] = ()
    """Empty if nothing has been committed since the goal was set."""
    journal: tuple[Move, ...] = ()
    """The turn so far, if it is unfinished."""
    waits_for_subagents: bool = False
