"""The section of a handoff that tells how far an unfinished turn has come."""

import re
from collections.abc import Callable, Collection, Sequence

from ctxdu.compaction import handoff_order
from ctxdu.compaction.handoff_items import ItemMaker, bullet
from ctxdu.compaction.standing import ending_in_words
from ctxdu.model import Item
from ctxdu.model.work import Move, Work
from ctxdu.shorten.text import shorten_text
from ctxdu.sources.transcript.shell import names_of_deeds
from ctxdu.sources.transcript.work.replies import finding_in

# Chosen: more than these is a log, and no longer a help.
_MOST_MOVES = 14
_MOST_DEEDS = 6
# In tokens. Chosen: a few sentences, and about a page.
_MOST_OF_A_NOTE = 110
_MOST_OF_A_REPORT = 600
_SHORTEST_FINDING = 40  # Characters. "I have enough context." reports nothing.
_SHORTEST_REPORT = 300
_LISTS_THINGS = re.compile(r"\n *(?:[-*+|] |\d+[.)] )")


def earlier_moves(work: Work, dropped: Collection[str], make: ItemMaker) -> list[Item]:
    """All but the last move, which the handoff quotes in full."""
    moves = [one for one in work.journal[:-1] if not (one.said and one.said.item in dropped)]
    telling = [one for number, one in enumerate(moves) if number == 0 or _tells_something(one)]
    reports = [one for one in telling if _is_a_report(one)][-1:]
    conclusions = [one for one in telling if is_the_conclusion(one, work)]
    essential = [*telling[:1], *reports, *conclusions]
    items = []
    for index, move in enumerate(telling):
        if move not in essential and len(telling) - index > _MOST_MOVES:
            continue
        cuts = handoff_order.LAST_WORDS if move in conclusions else handoff_order.NOTE
        most = _MOST_OF_A_REPORT if move in (*reports, *conclusions) else _MOST_OF_A_NOTE
        deeds = deeds_of(move, make.mask)
        said = move.said.text if move.said else ""
        if said or move.edited or move.other_deeds:
            frame = _followed_by(make.mask(deeds))
            order = index - len(telling)
            items.append(
                make.one(said, cuts, order=order, shorten=shorten_text, frame=frame, most=most)
            )
    return items


def is_the_conclusion(move: Move, work: Work) -> bool:
    return bool(move.said and work.conclusion and move.said.item == work.conclusion.item)


def deeds_of(move: Move, mask: Callable[[str], str]) -> str:
    """Empty if it only looked around."""
    deeds = [f"edited {_listed(move.edited, ', ')}"] if move.edited else []
    # Of several runs of one program, the last says how things stand.
    runs = {_listed(names_of_deeds(mask(one.command)), ", "): one for one in move.commands}
    deeds += (f"`{name}` {ending_in_words(one)}" for name, one in runs.items() if name)
    deeds += move.other_deeds
    return _listed(deeds, "; ")


def _listed(names: Sequence[str], separator: str) -> str:
    more = [f"and {len(names) - _MOST_DEEDS} more"] if len(names) > _MOST_DEEDS else []
    return separator.join([*names[:_MOST_DEEDS], *more])


def _followed_by(deeds: str) -> Callable[[str], str]:
    def framed(said: str) -> str:
        return bullet(f"{said}\nThen: {deeds}" if deeds else said)

    return framed


def _tells_something(move: Move) -> bool:
    has_finding = move.said is not None and bool(finding_in(move.said.text, _SHORTEST_FINDING))
    return bool(move.edited or move.commands or move.other_deeds) or has_finding


def _is_a_report(move: Move) -> bool:
    """A list in mid-turn tends to say what is done and what is left."""
    said = move.said.text if move.said else ""
    return len(said) >= _SHORTEST_REPORT and _LISTS_THINGS.search(said) is not None
