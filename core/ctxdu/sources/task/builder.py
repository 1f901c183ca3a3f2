"""What a bundle's components are built from, the order of cuts, and the list of what was cut."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial

from ctxdu.model.amounts import counted
from ctxdu.model.context import Component, Count, Item, Ladder, LadderMaker, Level, Rank, Step
from ctxdu.model.text import one_line
from ctxdu.pruning.documents import Document
from ctxdu.pruning.ids import Ids
from ctxdu.pruning.sections import LABEL_WIDTH, document_ladder
from ctxdu.text.markdown import lines_outside_fences

# Chosen so that a list never takes much of a small budget.
_MOST_PATHS = 8
_MOST_TITLES_A_PATH = 12
_MOST_TITLES_IF_CUT = 3
_TITLE_WIDTH = 40
_NOUNS = {"spec": "section", "code": "file", "task": "related task"}


class CutOrder(IntEnum):
    """What is cut first has the lowest number. The task's own criteria are never cut."""

    BACKGROUND = 0
    OLDER_PROGRESS = 1
    CODE_BODIES = 3
    SPEC_EXPLANATIONS = 4
    IMPORTS = 5
    MEMORY = 6
    PROGRESS = 7
    SPEC = 8
    DESCRIPTION = 9


@dataclass
class ComponentBuilder:
    """Collects the items of one component."""

    name: str
    items: list[Item] = field(default_factory=list)

    def __post_init__(self) -> None:
        self._ids = Ids(self.name)

    def add(
        self,
        label: str,
        text: str,
        *,
        ladder: LadderMaker | None,
        origin: str = "",
        note: str = "",
        protected: bool = False,
        id_from: str = "",
    ) -> None:
        label = one_line(label, LABEL_WIDTH * 2)
        self.items.append(
            Item(
                id=self._ids.next(one_line(id_from, LABEL_WIDTH * 2) or label),
                label=label,
                text=text,
                ladder=ladder,
                origin=origin,
                protected=protected,
                note=note,
            )
        )

    def first_id(self, name: str) -> str:
        return Ids(self.name).next(one_line(name, LABEL_WIDTH * 2))

    def fixed(self, label: str, text: str, origin: str = "", *, id_from: str = "") -> None:
        """Never pruned."""
        self.add(label, text, ladder=None, origin=origin, protected=True, id_from=id_from)

    def droppable(
        self,
        label: str,
        text: str,
        *,
        rank: Rank,
        reason: str,
        origin: str = "",
        note: str = "",
        id_from: str = "",
    ) -> None:
        """Kept whole or dropped whole."""
        ladder = Ladder(text, (Step(rank, reason),))
        self.add(
            label,
            text,
            ladder=lambda level, count: ladder,
            origin=origin,
            note=note,
            id_from=id_from,
        )

    def document(
        self,
        label: str,
        text: str,
        *,
        ranks: Sequence[Rank],
        drop: Step | None,
        origin: str = "",
        note: str = "",
    ) -> None:
        """Shortened in steps, which have these `ranks`. Without `drop`, some of it always stays."""
        ladder = partial(_document_ladder, Document(text), ranks, drop)
        self.add(label, text, ladder=ladder, origin=origin, note=note, protected=drop is None)

    def none_if_empty(self, label: str = "none") -> None:
        """A row with no text: the section is not printed, and a stored pin still finds its item."""
        if not self.items:
            self.fixed(label, "")

    def component(self) -> Component:
        return Component(self.name, tuple(self.items))


def _document_ladder(
    document: Document, ranks: Sequence[Rank], drop: Step | None, level: Level, count: Count
) -> Ladder:
    ladder = document_ladder(document, ranks, level if drop else None, count)
    return Ladder(ladder.top, (*ladder.steps, drop) if drop else ladder.steps)


def nested(text: str) -> str:
    """Quoted text with its headings lowered, so that none can pass for one of the bundle's own."""
    lines = (
        re.sub(r"^(#{1,2})(?= )", "###", line) if is_prose else line
        for line, is_prose in lines_outside_fences(text)
    )
    return "\n".join(lines).strip("\n").removesuffix("\n---").rstrip()


def left_out_for_budget(component: Component, dropped: Sequence[Item]) -> str:
    noun = _NOUNS.get(component.name)
    number = counted(len(dropped), noun) if noun else counted(len(dropped), "entry", "entries")
    if component.name == "task":
        return f"({number} left out)"
    paths = [re.sub(r":\d+$", "", item.origin) for item in dropped]
    if component.name == "progress" and len(set(paths)) == 1:  # A file beside the spec.
        places = dropped[0].origin.rpartition("/")[2]
    elif len(dropped) == sum(not item.protected for item in component.items) > _MOST_TITLES_IF_CUT:
        # With no room for any of it, there is none for its titles either.
        places = listed((path, "") for path in paths)
    else:
        places = listed(((item.origin, item.label) for item in dropped), _MOST_TITLES_IF_CUT)
    return f"({number} left out for the budget{': ' if places else ''}{places})"


def listed(entries: Iterable[tuple[str, str]], most: int = _MOST_TITLES_A_PATH) -> str:
    """Places and their titles, with each path once: "design.md:12 Storage, 40 Errors; plan.md"."""
    by_path: dict[str, list[str]] = {}
    for place, title in entries:
        path, _, line = place.rpartition(":")
        if line.isdigit():
            by_path.setdefault(path, []).append(f"{line} {one_line(title, _TITLE_WIDTH)}")
        elif place:
            by_path.setdefault(place, [])
    paths = [
        f"{path}:{_first(lines, most, ', ')}" if lines else path for path, lines in by_path.items()
    ]
    return _first(paths, _MOST_PATHS, "; ")


def _first(texts: Sequence[str], most: int, separator: str) -> str:
    more = f" and {len(texts) - most} more" if len(texts) > most else ""
    return separator.join(texts[:most]) + more
