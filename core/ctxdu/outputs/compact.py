"""The `/compact` command: what to preserve and what to discard, on one line."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from ctxdu.facts import Usage
from ctxdu.files import well_formed
from ctxdu.fit import Fit
from ctxdu.outputs.wording import title_of
from ctxdu.shorten.text import one_line

# A longer paste collapses into a placeholder in Claude Code.
LONGEST_COMMAND = 800
_PHRASE_WIDTH = 160
_ROOM_FOR_DISCARD = 140
_ESCAPES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]|[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")
_QUOTES = str.maketrans({'"': "'", "`": "'", "\\": "/"})


@dataclass(frozen=True)
class Phrase:
    """One entry of a list. Entries of one kind are written together, after their kind."""

    text: str
    kind: str = ""


@dataclass(frozen=True)
class Command:
    line: str
    left_out: tuple[Phrase, ...]


def usage_line(result: Fit) -> str | None:
    usage = result.context.facts.usage
    if usage is None and result.budget:
        usage = Usage(result.used, result.budget, max(0, result.budget - result.used))
    if usage is None or not usage.total:
        return None
    percent = usage.used * 100 // usage.total
    return f"[Context: {percent}% used -- {usage.remaining // 1000}k remaining]"


def preserve_list(result: Fit) -> Iterator[Phrase]:
    """What is at stake, the most important first."""
    facts = result.context.facts
    todos = [todo for todo in facts.todos if todo.item not in result.choices.drops]
    yield from (Phrase(t.title, "step in progress") for t in todos if t.status == "active")
    yield from (Phrase(row.item.label, "pinned") for row in result.items() if row.pinned)
    if facts.goal:
        yield Phrase(facts.goal, "goal")
    yield from (Phrase(todo.title, "open steps") for todo in todos if todo.status == "open")


def discard_list(result: Fit) -> Iterator[Phrase]:
    """What the user dropped, then the largest cuts. An open step is never offered."""
    still_open = {todo.item for todo in result.context.facts.todos if todo.is_open}
    cuts = [
        (component.name, row)
        for component in result.components
        for row in component.items
        if row.action != "keep" and not row.pinned
    ]
    cuts.sort(key=lambda cut: -cut[1].saving)
    chosen = result.choices.drops
    yield from (
        Phrase(row.item.label, title_of(name)) for name, row in cuts if row.item.id in chosen
    )
    others = [(n, r) for n, r in cuts if r.item.id not in chosen and r.item.id not in still_open]
    for name, row in others[:5]:
        kind = title_of(name) if row.action == "drop" else f"detail of {title_of(name)}"
        yield Phrase(row.item.label, kind)


def write_command(preserve: Sequence[Phrase], discard: Sequence[Phrase]) -> Command:
    """Takes entries in order while they fit. One that does not is left out whole."""
    kept: tuple[list[Phrase], list[Phrase]] = ([], [])
    left_out = []

    def offer(phrases: Sequence[Phrase], into: list[Phrase], limit: int) -> None:
        for phrase in dict.fromkeys(phrase for phrase in phrases if clean(phrase.text)):
            into.append(phrase)
            if len(_line(*kept)) > limit:
                left_out.append(into.pop())

    reserved = min(_ROOM_FOR_DISCARD, max(0, len(_line([], discard[:3])) - len(_line([], []))))
    offer(preserve, kept[0], LONGEST_COMMAND - reserved)
    offer(discard, kept[1], LONGEST_COMMAND)
    return Command(_line(*kept), tuple(left_out))


def clean(text: str) -> str:
    """Text that is safe on one line between double quotes."""
    plain = _ESCAPES.sub(" ", well_formed(text)).translate(_QUOTES)
    return " ".join(plain.split()).rstrip(".;, ")


def _line(preserve: Sequence[Phrase], discard: Sequence[Phrase]) -> str:
    kept = _joined(preserve) or "the current task and the decisions made"
    gone = _joined(discard) or "superseded output"
    return f'/compact focus="Preserve: {kept}. Discard: {gone}."'


def _joined(phrases: Sequence[Phrase]) -> str:
    parts, kind = [], ""
    for phrase in phrases:
        text = clean(phrase.text)
        if not phrase.kind:
            parts.append(text)
        elif phrase.kind == kind:
            parts[-1] += f", '{one_line(text, _PHRASE_WIDTH)}'"
        else:
            parts.append(f"{phrase.kind} '{one_line(text, _PHRASE_WIDTH)}'")
        kind = phrase.kind
    return "; ".join(parts)
