"""Writes quotes from a conversation as a Markdown document that `fit` can cut."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby

from ctxdu.model.amounts import counted
from ctxdu.model.context import (
    Component,
    Context,
    Count,
    Item,
    Ladder,
    Level,
    Renditions,
    Step,
    Tokenizer,
)
from ctxdu.model.text import ELLIPSIS, one_line
from ctxdu.model.work import Quote, Work
from ctxdu.pruning.prose import GAP, largest, shorten_middle

Mask = Callable[[str], str]
Cuts = tuple[tuple[int, int | None], ...]
"""Each is the stage at which it is taken, and the tokens that it leaves. None drops the item."""

_LAST_LINES = 4
_LAST_LINES_OF_A_FAILURE = 10
_LONGEST_LINE = 200
_LONGEST_COMMAND = 320
_SHORTEST_PASTE = 700  # Characters. Chosen: few people type a longer paragraph.
_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[A-Za-z]")

_HEADS = {
    "request": "User",
    "answer": "User",
    "closing": "Agent",
    "narration": "Agent",
    "report": "Received",
    "summary": "The client's summary of the conversation up to here",
    "plan": "The agent's plan",
    "todos": "The agent's list of steps as last updated, which may lag behind the work",
    "skill": "The text of the skill or command that was invoked",
}


@dataclass(frozen=True)
class Quoter:
    """Makes items. Text is masked before it is cut, since half a secret is not recognised."""

    mask: Mask
    scale: int = 1
    """How many of the budget's units make a token."""

    def item(self, id: str, head: str, text: str, cuts: Cuts, order: float = 0) -> Item:
        """Within a stage, the lowest `order` is cut first. The head is never shortened."""
        head, text = self.mask(head), self.mask(text).strip("\n")

        def written(kept: str) -> str:
            lines = "".join(f"> {line}\n" for line in kept.splitlines())
            return f"{head}\n{lines}\n" if lines or not head.startswith("- ") else f"{head}\n"

        def ladder(level: Level, count: Count) -> Ladder:
            def within(least: int, room: int) -> str:
                room = max(least * self.scale, room - count(head))
                return written(shorten_message(text, room, count))

            steps = (
                Step((stage, order), "handoff budget", partial(within, least) if least else None)
                for stage, least in cuts
            )
            return Ladder(written(text), tuple(steps))

        is_never_dropped = cuts[-1][1] is not None
        label = one_line(f"{head} {text}", 80)
        return Item(f"handoff/{id}", label, written(text), ladder, protected=is_never_dropped)

    def quote(self, number: int, quote: Quote, cuts: Cuts, order: float) -> Item:
        text = quote.text
        if quote.kind == "step":
            about = shorten_middle(self.mask(quote.about), _LONGEST_COMMAND, len)
            outcome = f" ({quote.outcome})" if quote.outcome else ""
            head = f"- {' ⏎ '.join(about.splitlines())}{outcome}"
            text = last_lines(self.mask(text), failed=quote.outcome == "failed")
        elif quote.kind == "interruption":
            head = "**The user interrupted the agent.**"
        else:
            about = " ".join(quote.about.split())
            occasion = (
                f"answering the agent's question “{about}”" if quote.kind == "answer" else about
            )
            head = f"**{_HEADS[quote.kind]}**" + (f" ({occasion}):" if occasion else ":")
        return self.item(str(number), head, text, cuts, order)

    def pins(self, pins: Sequence[Item], work: Work, cuts: Cuts) -> Iterator[Item]:
        for number, pin in enumerate(pins):
            head, text = f"**Pinned by the user** ({pin.label}):", pin.text
            if pin.id in work.outdated:
                head, text = f"{head} the file was edited since, so read it again.", ""
            yield self.item(f"pin-{number}", head, text, cuts, number)


Quoted = tuple[Quote, Item | None]
"""A quote, and its item unless the budget could never hold it."""


def document(
    name: str,
    opening: Sequence[Item],
    conversation: Sequence[Quoted],
    ending: Sequence[Item],
    tokenizer: Tokenizer,
    budget: int,
) -> Context:
    """A context whose conversation shows where something was left out of it."""

    def assemble(renditions: Renditions) -> str:
        def text_of(item: Item | None) -> str:
            return renditions.get(item.id, "") if item else ""

        texts = list(map(text_of, opening))
        for is_kept, run in groupby(conversation, key=lambda one: bool(text_of(one[1]))):
            if is_kept:
                texts += (text_of(item) for _, item in run)
            elif lost := sum(quote.is_the_users for quote, _ in run):
                texts.append(f"[{ELLIPSIS} {counted(lost, 'message')} of the user's]\n\n")
            else:
                texts.append(f"{GAP}\n\n")
        texts += map(text_of, ending)
        return _with_blank_lines(list(filter(None, texts)))

    items = (*opening, *(item for _, item in conversation if item), *ending)
    return Context("text", name, (Component("handoff", items),), tokenizer, assemble, budget=budget)


def last_lines(output: str, *, failed: bool) -> str:
    lines = [line for line in _TERMINAL_CODES.sub("", output[-8000:]).splitlines() if line.strip()]
    kept = lines[-(_LAST_LINES_OF_A_FAILURE if failed else _LAST_LINES) :]
    marker = [GAP] if len(kept) < len(lines) else []
    return "\n".join([*marker, *(one_line(line, _LONGEST_LINE) for line in kept)])


def shorten_message(text: str, room: int, count: Count) -> str:
    """The longest paragraphs lose their middles first, since those are what was pasted."""
    if count(text) <= room:
        return text
    paragraphs = re.split(r"(^```.*?^```$|\n\s*\n)", text, flags=re.M | re.S)

    def capped(extra: int) -> str:
        return "".join(shorten_middle(one, _SHORTEST_PASTE + extra, len) for one in paragraphs)

    extra = largest(len(text), lambda n: count(capped(n)) <= room, guess=room)
    return shorten_middle(capped(extra), room, count)


def _with_blank_lines(texts: Sequence[str]) -> str:
    """Steps follow each other as a list. Markdown would join anything else to the last of them."""
    spaced = (
        text if text.endswith("\n\n") or following.startswith("- ") else f"{text}\n"
        for text, following in zip(texts, [*texts[1:], ""], strict=False)
    )
    return "".join(spaced).rstrip("\n") + "\n"
