"""The handoff: a second context, derived from a transcript, that lets a fresh agent carry on."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

from ctxdu.io.secrets import masked
from ctxdu.items.ids import Ids
from ctxdu.items.layout import Part, assemble_parts
from ctxdu.model import Choices, Component, Context, Count, Item, Ladder, Level, Step
from ctxdu.model.amounts import counted
from ctxdu.model.options import Options
from ctxdu.model.text import one_line
from ctxdu.model.work import Outcome, Request, Work
from ctxdu.shorten.markdown import shorten_markdown
from ctxdu.shorten.text import fenced, shorten_middle
from ctxdu.sources.transcript.work import is_housekeeping
from ctxdu.tokens import DEFAULT_TOKENIZER, tokenizer_named

HANDOFF_BUDGET = 8000
_INTRODUCTION = (
    "This is the state of a piece of work that another agent session began. Carry on from the last "
    "request. Read files again before you change them."
)
_BOXES = {
    "open": "[ ]",
    "active": "[ ] (in progress)",
    "done": "[x]",
    "cancelled": "[x] (cancelled)",
}

Shortener = Callable[[str, int, Count], str]
Cuts = Sequence[tuple[int, int | None]]
"""Each is a rank, and the tokens to shorten to or None to drop."""

# What is cheapest to find again goes first, and the user's own words last.
_READ: Cuts = ((1, None),)
_COMMAND: Cuts = ((2, None),)
_DOCUMENT: Cuts = ((3, 2500), (6, 600), (9, 150), (11, None))
_REPLY: Cuts = ((3, 300), (7, None))
_DONE_STEP: Cuts = ((4, None),)
_REQUEST: Cuts = ((5, 400), (8, 80), (12, None))
_EDITED: Cuts = ((10, None),)
_ERROR: Cuts = ((13, None),)
_PIN: Cuts = ((9, 400), (14, 40), (17, None))
_OPEN_STEP: Cuts = ((15, None),)
_GOAL: Cuts = ((14, 80), (16, None))
_VITAL: Cuts = ((18, None),)
_LAST_REQUEST: Cuts = ((19, 8),)


class _Items:
    def __init__(self, mask: Callable[[str], str]) -> None:
        self._mask, self._ids = mask, Ids("handoff")

    def one(
        self,
        text: str,
        cuts: Cuts,
        *,
        order: int = 0,
        head: str = "",
        most: int | None = None,
        shorten: Shortener = shorten_middle,
        frame: Callable[[str], str] = str,
    ) -> Item:
        text, head = self._mask(text), self._mask(head)

        def ladder(level: Level, count: Count) -> Ladder:
            def within(least: int, room: int) -> str:
                return head + frame(
                    shorten(text, max(least, room - count(head + frame(""))), count)
                )

            steps = (
                Step((rank, order), "handoff budget", None if to is None else partial(within, to))
                for rank, to in cuts
            )
            return Ladder(head + frame(text) if most is None else within(most, 0), tuple(steps))

        label, is_kept = one_line(head + text, 80), cuts[-1][1] is not None
        return Item(self._ids.next(label), label, head + frame(text), ladder, protected=is_kept)

    def listed(self, lines: Iterable[str], cuts: Cuts, first: Cuts | None = None) -> list[Item]:
        """A list whose end goes first."""
        return [
            self.one(f"- {line}", first if first and not index else cuts, order=-index)
            for index, line in enumerate(lines)
        ]


def handoff(window: Context, pins: Sequence[Item], choices: Choices, options: Options) -> Context:
    work, budget = window.facts.work, HANDOFF_BUDGET if choices.budget is None else choices.budget
    items = _Items(masked if options.redact else str)
    about = [
        ("Session", window.facts.title),
        ("Folder", window.facts.folder),
        ("Branch", window.facts.branch),
    ]
    heading = [
        items.one(_INTRODUCTION, _ERROR),
        *items.listed((f"{k}: {v}" for k, v in about if v), _ERROR),
    ]
    requests = [r for r in work.requests if r.id not in choices.drops or r is work.requests[-1]]
    commands = [one for one in work.commands if one.id not in choices.drops]
    pinned = [
        items.one(pin.text, _PIN, head=f"### {pin.label}\n", frame=fenced, most=budget // 2)
        for pin in pins
    ]
    summary = [items.one(work.summary, _DOCUMENT, shorten=shorten_markdown, frame=fenced)]
    sections = (
        ("# Handoff", heading, ""),
        (
            "## The user's requests, oldest first",
            _requests(items, requests, work, budget),
            "request",
        ),
        ("## Plan", _plan(items, work), "step"),
        ("## Pinned by the user", pinned, "pin"),
        ("## Open errors", items.listed(map(_outcome, work.errors), _ERROR), "error"),
        ("## Files edited, newest first", items.listed(work.ever_edited, _EDITED, _VITAL), "file"),
        ("## Summary of earlier work", summary if work.summary else [], ""),
        (
            "## Files read",
            items.listed((p for p in work.read if p not in work.ever_edited), _READ),
            "file",
        ),
        (
            "## Recent commands, newest first",
            items.listed(map(_outcome, commands[::-1]), _COMMAND),
            "command",
        ),
        (
            "## The agent's last reply",
            [items.one(work.last_reply, _REPLY, frame=fenced)] if work.last_reply else [],
            "",
        ),
    )
    parts = [
        Part(
            title,
            Component(title.lstrip("# "), tuple(found)),
            partial(_omitted, noun),
            noun == "request",
        )
        for title, found, noun in sections
    ]
    tokenizer = options.tokenizer or tokenizer_named(DEFAULT_TOKENIZER)
    components = tuple(part.component for part in parts)
    return Context(
        "text", window.name, components, tokenizer, partial(assemble_parts, parts), budget=budget
    )


def _requests(items: _Items, requests: Sequence[Request], work: Work, budget: int) -> list[Item]:
    found: list[Item] = []
    # A correction typed while refusing a tool may come after it.
    last_message = next((r for r in reversed(requests) if r.id.startswith("conversation/")), None)
    for number, request in enumerate(requests, start=1):
        is_last = number == len(requests)
        if is_last or not is_housekeeping(request.text):
            cuts = (
                _LAST_REQUEST
                if is_last or request is last_message
                else _GOAL
                if work.goal and request.text.endswith(work.goal.text)
                else _REQUEST
            )
            head = "\n### Last request\n" if is_last else f"\n### Request {len(found) + 1}\n"
            # The first request usually sets the task, so it outlasts those in between.
            order = number if number > 1 else len(requests)
            found.append(items.one(request.text, cuts, order=order, head=head, most=budget // 2))
    return found


def _plan(items: _Items, work: Work) -> list[Item]:
    cuts = {"active": _VITAL, "open": _OPEN_STEP}
    steps = [
        items.one(
            f"- {_BOXES[todo.status]} {todo.title}", cuts.get(todo.status, _DONE_STEP), order=-index
        )
        for index, todo in enumerate(work.todos)
    ]
    written = items.one(work.plan, _DOCUMENT, order=1, shorten=shorten_markdown, frame=fenced)
    return [*steps, written] if work.plan else steps


def _outcome(one: Outcome) -> str:
    verdict = "failed" if one.failed else "ok"
    return f"{one_line(one.command, 200)} → {verdict}" + (f": {one.line}" if one.line else "")


def _omitted(noun: str, dropped: Sequence[Item]) -> str:
    return f"({counted(len(dropped), noun)} omitted)" if noun else ""
