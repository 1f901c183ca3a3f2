"""Makes the items of a handoff, each with the cuts that a small budget may make in it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from ctxdu.items.ids import Ids
from ctxdu.model import Context, Count, Item, Ladder, Level, Step
from ctxdu.model.text import one_line
from ctxdu.model.work import Work
from ctxdu.shorten.document import shorten_markdown
from ctxdu.shorten.text import fenced, shorten_middle

Shortener = Callable[[str, int, Count], str]


class Trim(NamedTuple):
    rank: int
    """Lower ranks are cut first."""
    tokens: int | None = None
    """What to shorten the text to. None drops it."""


class ItemMaker:
    def __init__(self, mask: Callable[[str], str], budget: int) -> None:
        self.mask = mask
        self._ids = Ids("handoff")
        self._largest = budget // 2

    def one(
        self,
        text: str,
        cuts: Sequence[Trim],
        *,
        order: int = 0,
        head: str = "",
        shorten: Shortener = shorten_middle,
        frame: Callable[[str], str] = str,
        most: int | None = None,
    ) -> Item:
        """Among equal ranks, the lower `order` is cut first. `head` is never shortened.

        The text gets at most `most` tokens, even where the budget has room for more.
        """
        largest = min(most or self._largest, self._largest)
        text = self.mask(text)
        head = self.mask(head)

        def ladder(level: Level, count: Count) -> Ladder:
            def within(least: int, room: int) -> str:
                room_for_text = max(least, room - count(head + frame("")))
                return head + frame(shorten(text, room_for_text, count))

            def step(cut: Trim) -> Step:
                shortened = None if cut.tokens is None else partial(within, cut.tokens)
                return Step((cut.rank, order), "handoff budget", shortened)

            return Ladder(within(largest, 0), tuple(map(step, cuts)))

        label = one_line(head + text, 80)
        is_never_dropped = cuts[-1].tokens is not None
        whole = head + frame(text)
        return Item(self._ids.next(label), label, whole, ladder, protected=is_never_dropped)

    def said(
        self, head: str, text: str, cuts: Sequence[Trim], order: int = 0, most: int | None = None
    ) -> Item:
        return self.one(text, cuts, order=order, head=f"{head}\n", frame=_set_apart, most=most)

    def document(
        self, head: str, text: str, cuts: Sequence[Trim], order: int = 0, most: int | None = None
    ) -> Item:
        head += "\n"
        return self.one(
            text, cuts, order=order, head=head, shorten=shorten_markdown, frame=fenced, most=most
        )

    def listed(self, lines: Iterable[str], cuts: Sequence[Trim]) -> list[Item]:
        """A list whose end is cut first."""
        return [self.one(bullet(line), cuts, order=-index) for index, line in enumerate(lines)]


@dataclass(frozen=True, kw_only=True)
class SectionWriter:
    """What the sections of a handoff are written from."""

    window: Context
    dropped: Collection[str]
    """The ids of the transcript's items that the user dropped."""
    make: ItemMaker

    @property
    def _work(self) -> Work:
        return self.window.facts.work


def bullet(text: str) -> str:
    return "- " + text.strip().replace("\n", "\n  ")


def quoted(text: str) -> str:
    """Keeps the headings in what someone said apart from those of the handoff."""
    said = text.strip()
    return f"{fenced(said)}\n" if "\n" in said else f"> {said}\n"


def _set_apart(text: str) -> str:
    """Without a blank line after a quotation, Markdown joins the next line to it."""
    return quoted(text) + "\n"
