"""After a compaction: which of the things at stake its summary mentions."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Literal

from ctxdu.compaction.abridging import ANSWER_MARK, abridged
from ctxdu.compaction.mentions import names_file, says, says_rule
from ctxdu.model import Item
from ctxdu.model.fitted import Fit
from ctxdu.model.work import Compacted

Kind = Literal["goal", "constraint", "decision", "pin", "todo", "file"]

# The share of a text's words that the summary must have. Chosen: summaries reword a goal or a
# question freely, and a pin was pinned for its very words.
_OF_A_GOAL = 0.5
_OF_A_QUESTION = 0.3
_OF_A_STATEMENT = 0.7
_OF_A_PIN = 0.9
_GOAL_LENGTH = 300


@dataclass(frozen=True)
class Check:
    kind: Kind
    name: str
    mentioned: bool | None
    """None where the summary cannot be read."""
    pin: Item | None = None


@dataclass(frozen=True)
class Receipt:
    checks: tuple[Check, ...]
    is_checkable: bool

    @property
    def missing(self) -> list[Check]:
        return [check for check in self.checks if not check.mentioned]


def receipt_of(result: Fit) -> Receipt | None:
    """None if the window does not follow a compaction."""
    compacted = result.context.facts.work.compacted
    if compacted is None:
        return None
    checks = tuple(_checks(result, compacted))
    if compacted.summary:
        return Receipt(checks, is_checkable=True)
    return Receipt(tuple(replace(check, mentioned=None) for check in checks), is_checkable=False)


def goal_in_brief(text: str) -> str:
    return abridged(text, _GOAL_LENGTH)


def _checks(result: Fit, compacted: Compacted) -> Iterator[Check]:
    summary = compacted.summary
    in_window = {row.item.id for row in result.items()}
    goal = result.context.facts.work.goal
    if goal and goal.item not in in_window:
        brief = goal_in_brief(goal.text)
        yield Check("goal", brief, says(summary, brief, _OF_A_GOAL))
    for rule in compacted.constraints:
        yield Check("constraint", rule.text, says_rule(summary, rule.text, _OF_A_STATEMENT))
    for decision in compacted.decisions:
        yield Check("decision", decision.text, _says_decision(summary, decision.text))
    for pin in result.pinned:
        if pin.id not in in_window:
            yield Check("pin", pin.label, _says_pin(summary, pin), pin)
    for todo in compacted.open_todos:
        yield Check("todo", todo.title, says(summary, todo.title, _OF_A_STATEMENT))
    for path in compacted.edited:
        yield Check("file", path, names_file(summary, path))


def _says_decision(summary: str, decision: str) -> bool:
    """The answer must be there, and enough of the question to show what it answers."""
    answer = decision.rpartition(ANSWER_MARK)[2].replace("(Recommended)", "")
    return says_rule(summary, answer, _OF_A_STATEMENT) and says(summary, decision, _OF_A_QUESTION)


def _says_pin(summary: str, pin: Item) -> bool:
    if path := pin.facets.get("file"):
        return names_file(summary, path)
    return says(summary, goal_in_brief(pin.text), _OF_A_PIN)
