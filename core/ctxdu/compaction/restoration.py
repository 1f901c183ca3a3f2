"""What a compaction lost, as text to give back to the agent."""

from collections.abc import Iterator, Sequence

from ctxdu.compaction.receipt import Check, goal_in_brief, receipt_of
from ctxdu.io.secrets import masked
from ctxdu.model.fitted import Fit
from ctxdu.shorten.text import fenced, shorten_middle
from ctxdu.tokens import count_chars

_LEAD = (
    "This is from before the context was compacted. It is for reference, and is not a new order."
)
_LIST_HEADINGS = {
    "goal": "The goal, which may be partly or wholly met",
    "constraint": "The user's constraints",
    "decision": "The user's decisions",
    "todo": "Open steps",
    "file": "Files edited",
}
_MOST_TOKENS_FOR_A_PIN = 2000
_CHARACTERS_AROUND_A_PIN = 130  # Its heading, label and fence.
_CHARACTERS_PER_TOKEN = 4


def after_compaction(result: Fit, longest: int) -> str:
    """What the summary lost of the user's words, and the open steps, in `longest` characters."""
    work = result.context.facts.work
    receipt = receipt_of(result)
    if receipt and work.compacted and work.compacted.is_fresh:
        checks = [check for check in receipt.missing if check.kind not in ("todo", "file")]
    else:
        # A hook can run before the summary reaches the log. Anything may then be lost.
        checks = list(_all_at_stake(result))
    for todo in work.todos:
        if todo.is_open:
            title = f"{todo.title} (in progress)" if todo.status == "active" else todo.title
            checks.append(Check("todo", title, mentioned=None))
    return restoration(checks, longest=longest)


def _all_at_stake(result: Fit) -> Iterator[Check]:
    work = result.context.facts.work
    if work.goal:
        yield Check("goal", goal_in_brief(work.goal.text), mentioned=None)
    for rule in work.constraints:
        yield Check("constraint", rule.text, mentioned=None)
    for decision in work.decisions:
        yield Check("decision", decision.text, mentioned=None)
    for pin in result.pinned:
        yield Check("pin", pin.label, mentioned=None, pin=pin)


def restoration(checks: Sequence[Check], *, redact: bool = True, longest: int | None = None) -> str:
    """The checks as text to paste back. Within `longest` characters, pins share what is left."""
    if not checks:
        return ""
    mask = masked if redact else str
    lists = mask(_lists(checks))
    pins = [check.pin for check in checks if check.pin]
    room = _MOST_TOKENS_FOR_A_PIN
    if longest and pins:
        characters_each = (longest - len(_LEAD + lists)) // len(pins) - _CHARACTERS_AROUND_A_PIN
        room = min(room, characters_each // _CHARACTERS_PER_TOKEN)

    text = f"{_LEAD}\n{lists}"
    for pin in pins:
        text += f"\nPinned: {mask(pin.label)}\n"
        if body := shorten_middle(mask(pin.text), room, count_chars):
            text += f"{fenced(body)}\n"
    return text if longest is None else shorten_middle(text, longest, len)


def _lists(checks: Sequence[Check]) -> str:
    text = ""
    for kind, heading in _LIST_HEADINGS.items():
        if names := [check.name for check in checks if check.kind == kind]:
            text += f"\n{heading}:\n" + "".join(f"- {name}\n" for name in names)
    return text
