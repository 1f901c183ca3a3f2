"""A conversation as turns: a request, and all that the agent did about it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from ctxdu.clients.events import Call, Compaction, Entry, Event
from ctxdu.model.context import ToolAction
from ctxdu.model.text import ends_in_colon
from ctxdu.model.work import Statement
from ctxdu.sources.transcript.components import base_id
from ctxdu.sources.transcript.work.intent import Intent, intent_of
from ctxdu.sources.transcript.work.paths import project_path
from ctxdu.sources.transcript.work.prose import sentences

NARRATION = re.compile(
    r"(?:(?:now|next|first|then|so|ok|okay|good|great|perfect)\W+)*"
    r"(?:let me(?! know)|let'?s|i(?:['\u2019]ll| will| need to| should|['\u2019]m (?:going to"
    r"|\w+ing))"
    r"|(?:check|runn|read|look|verify|updat|fix|add|start)ing)\b|now\b",
    re.I,
)
_LONGEST_ANNOUNCEMENT = 300  # Chosen: a longer reply reports something, whatever it ends with.


class TurnStep(NamedTuple):
    """An entry, and where it stands."""

    entry: Entry
    call: int | None
    window: int
    """How many compactions came before it."""
    repeat: int = 1
    """The parts of one message share an id, and their items are numbered."""

    @property
    def item(self) -> str | None:
        if not self.entry.id:
            return None
        return base_id(self.entry) + (f"#{self.repeat}" if self.repeat > 1 else "")

    def stating(self, text: str) -> Statement:
        return Statement(text=text, item=self.item, call=self.call)


@dataclass(eq=False)
class Turn:
    request: TurnStep | None
    """None where the log begins after the request."""
    previous: "Turn | None" = field(default=None, repr=False)
    steps: list[TurnStep] = field(default_factory=list)

    @cached_property
    def words(self) -> str:
        if self.request is None:
            return ""
        return (self.request.entry.typed or self.request.entry.text).strip()

    @cached_property
    def intent(self) -> Intent:
        return intent_of(self.words)

    @cached_property
    def calls(self) -> list[TurnStep]:
        return [step for step in self.steps if step.entry.kind == "call"]

    def results(self, *actions: ToolAction) -> list[TurnStep]:
        results = (step for step in self.steps if step.entry.kind == "result")
        return [step for step in results if step.entry.tool and step.entry.tool.action in actions]

    def uses(self, *actions: ToolAction) -> list[TurnStep]:
        """Its results, and the calls that are still running."""
        results = self.results(*actions)
        answered = {step.entry.call_id for step in results}
        running = (step for step in self.calls if step.entry.call_id not in answered)
        return results + [s for s in running if s.entry.tool and s.entry.tool.action in actions]

    @cached_property
    def edited(self) -> set[str]:
        return set(paths_in(self.uses("edit", "write")))

    @cached_property
    def was_interrupted(self) -> bool:
        return bool(self.steps) and self.steps[-1].entry.is_interruption

    @cached_property
    def ending(self) -> TurnStep | None:
        """The reply with which the agent ended the turn, if it has."""
        if not self.steps or self.steps[-1].entry.kind != "reply":
            return None
        last = self.steps[-1]
        return None if last.entry.is_commentary or announces_more(last.entry.text) else last

    @property
    def came_mid_turn(self) -> bool:
        """The request was typed while the agent worked on the one before."""
        before = self.previous
        return bool(before and before.steps and not before.ending and not before.was_interrupted)

    @property
    def prompt(self) -> str:
        """What the agent had just said, which the request may answer."""
        ending = self.previous.ending if self.previous else None
        return ending.entry.text if ending else ""


def announces_more(reply: str) -> bool:
    if ends_in_colon(reply):
        return True
    if len(reply) > _LONGEST_ANNOUNCEMENT:
        return False
    return any(NARRATION.match(last) and "?" not in last for last in sentences(reply)[-1:])


def paths_in(results: Sequence[TurnStep]) -> list[str]:
    """The project's files that these tools used, the newest first. A failed one used none."""
    tools = (step.entry.tool for step in reversed(results) if not step.entry.failed)
    named = dict.fromkeys(
        (path, tool.folder) for tool in tools if tool for path in reversed(tool.paths)
    )
    shown = (project_path(path, folder) for path, folder in named)
    return list(dict.fromkeys(filter(None, shown)))


def steps_in(events: Sequence[Event]) -> list[TurnStep]:
    """Each entry once, though one that survives a compaction is in the events twice."""
    last_call = sum(isinstance(event, Call) for event in events)
    steps: list[TurnStep] = []
    earlier: set[tuple[str, str, str]] = set()
    repeats: Counter[str] = Counter()
    calls = window = window_start = 0
    is_replaying = False
    for event in events:
        entries = [event] if isinstance(event, Entry) else []
        if isinstance(event, Call):
            calls += 1
            entries = event.response
            is_replaying = False
        elif isinstance(event, Compaction):
            earlier.update(_identity(step.entry) for step in steps[window_start:])
            # Requests that are replayed before the summary may come with new ids.
            is_replaying = any(step.entry.kind == "request" for step in steps)
            window += 1
            window_start = len(steps)
            repeats.clear()
        for entry in entries:
            repeat = 1
            if entry.kind in ("request", "notice", "reply"):
                repeats[entry.id] += 1
                repeat = repeats[entry.id]
            is_replaying &= entry.kind != "summary"
            if not (is_replaying or (earlier and _identity(entry) in earlier)):
                call = calls + 1 if calls < last_call else None
                steps.append(TurnStep(entry, call, window, repeat))
    return steps


def _identity(entry: Entry) -> tuple[str, str, str]:
    return entry.id, entry.kind, entry.text[:200]


def turns_in(steps: Sequence[TurnStep]) -> list[Turn]:
    """A fork's inherited history is its parent's work, and is left out."""
    turns = [Turn(request=None)]
    for step in steps:
        entry = step.entry
        if entry.ends_inheritance:
            turns = [Turn(request=None)]
        elif entry.kind == "request":
            if entry.text.strip() and not entry.is_for_interface:
                turns.append(Turn(request=step, previous=turns[-1]))
        elif entry.kind in ("call", "result") or entry.is_interruption:
            turns[-1].steps.append(step)
            if entry.typed:  # What the user said while refusing a tool.
                turns.append(Turn(request=step, previous=turns[-1]))
        elif entry.kind == "reply" and entry.text.strip():
            turns[-1].steps.append(step)
    return turns
