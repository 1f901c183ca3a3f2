"""The handoff: a second context, derived from a transcript, that lets a fresh agent carry on."""

from collections.abc import Sequence
from functools import partial

from ctxdu.compaction.handoff_items import ItemMaker
from ctxdu.compaction.handoff_messages import Messages
from ctxdu.compaction.handoff_sections import Sections
from ctxdu.io.secrets import masked
from ctxdu.items.layout import Part, assemble_parts
from ctxdu.model import Choices, Component, Context, Item
from ctxdu.model.amounts import counted
from ctxdu.model.options import Options
from ctxdu.tokens import DEFAULT_TOKENIZER, tokenizer_named

HANDOFF_BUDGET = 8000


def handoff(window: Context, pins: Sequence[Item], choices: Choices, options: Options) -> Context:
    budget = HANDOFF_BUDGET if choices.budget is None else choices.budget
    make = ItemMaker(mask=masked if options.redact else str, budget=budget)
    sections = Sections(window=window, dropped=choices.drops, make=make)
    messages = Messages(window=window, dropped=choices.drops, make=make)
    has_open_steps = any(todo.is_open for todo in window.facts.work.todos)
    parts = [
        _part("# Handoff", sections.introduction()),
        _part("## Goal", sections.goal()),
        _part("## State", sections.state()),
        _part("## Next step", sections.next_step()),
        _part(
            "## Decisions by the user, oldest first; later ones override",
            sections.decisions(),
            noun="decision",
        ),
        _part("## Constraints from the user", sections.constraints(), noun="constraint"),
        _part("## The skill or command that was invoked", sections.instructions()),
        _part("## What the agent last said", messages.last_words() + messages.last_deeds()),
        _part("## Before that, oldest first; later entries override", messages.progress()),
        _part("## What the user was replying to", messages.replied_to()),
        _part("## Other requests since the goal, oldest first", sections.requests_since_goal()),
        _part("## Plan", sections.plan(), noun="step" if has_open_steps else ""),
        _part("## Pinned by the user", sections.pins(pins), noun="pin"),
        _part("## Open errors", sections.errors(), noun="error"),
        _part("## Files edited, newest first", sections.files_edited(), noun="file"),
        _part("## Tasks given to subagents, whose own edits are not listed", messages.delegated()),
        _part("## Earlier requests, as background only", sections.earlier_requests()),
        _part("## Summary from an earlier compaction", sections.summary()),
        _part("## Files read", sections.files_read()),
        _part("## Recent commands, newest first", sections.commands()),
    ]
    tokenizer = options.tokenizer or tokenizer_named(DEFAULT_TOKENIZER)
    components = tuple(part.component for part in parts)
    assemble = partial(assemble_parts, parts)
    return Context("text", window.name, components, tokenizer, assemble, budget=budget)


def _part(heading: str, items: Sequence[Item], noun: str = "") -> Part:
    """With a noun, the section counts what the budget left out. Without, it goes silently."""

    def omitted(dropped: Sequence[Item]) -> str:
        return f"({counted(len(dropped), noun)} omitted)" if noun else ""

    return Part(heading, Component(heading.lstrip("# "), tuple(items)), omitted)
