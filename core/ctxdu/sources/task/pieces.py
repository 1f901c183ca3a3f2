"""The order of pruning in a task bundle, and the kinds of item that it is built from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import partial

from ctxdu.items.document import LABEL_WIDTH, document_ladder
from ctxdu.items.ids import Ids
from ctxdu.model import Component, Count, Item, Ladder, LadderMaker, Level, Rank, Step
from ctxdu.model.text import one_line
from ctxdu.shorten.document import Document
from ctxdu.shorten.markdown import lines_outside_fences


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

    def fixed(self, label: str, text: str, origin: str = "", *, id_from: str = "") -> None:
        """Never pruned."""
        self.add(label, text, ladder=None, origin=origin, protected=True, id_from=id_from)

    def droppable(
        self, label: str, text: str, *, rank: Rank, reason: str, origin: str = "", note: str = ""
    ) -> None:
        """Kept whole or dropped whole."""
        ladder = Ladder(text, (Step(rank, reason),))
        self.add(label, text, ladder=lambda level, count: ladder, origin=origin, note=note)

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
