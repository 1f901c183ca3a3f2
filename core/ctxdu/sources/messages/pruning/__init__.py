"""Decides what a request can spare, and in which order."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ctxdu.io.spelling import laid_out_json
from ctxdu.model import Component, Context, Item, LadderMaker, Renditions, Step
from ctxdu.sources.messages.collector import COMPONENTS
from ctxdu.sources.messages.piece import Piece
from ctxdu.sources.messages.pruning.fixed_part import system_ladder, tool_ladder
from ctxdu.sources.messages.pruning.ladders import LadderPlan, Phase, drop_step
from ctxdu.sources.messages.pruning.noted import NotedRequest
from ctxdu.sources.messages.pruning.worth import PieceWorth, assess
from ctxdu.sources.messages.request import ModelRequest


def context_of(request: ModelRequest) -> Context:
    return Pruning(request).context()


class Pruning:
    """`room` is what the messages must fit in, where that is known before fitting."""

    def __init__(
        self, request: ModelRequest, room: int | None = None, pinned: frozenset[str] = frozenset()
    ) -> None:
        self._request = request
        self._room = room
        self._noted = NotedRequest(request, pinned)
        self._history = [piece for piece in self._noted.pieces if piece.component == "messages"]
        self.worths = assess(self._history, request.tokenizer.count, room)

    def context(self, last_phase: Phase = Phase.PROTECTED) -> Context:
        """Its ladders have no step beyond `last_phase`."""
        drops = _drop_steps(self._history, self.worths)
        items: dict[str, list[Item]] = {name: [] for name in COMPONENTS}
        for piece in self._noted.pieces:
            ladder = self._ladder(piece, drops.get(piece.group), last_phase)
            items[piece.component].append(_item(piece, ladder))
        return Context(
            kind="request",
            name=self._request.name,
            components=tuple(
                Component(name, tuple(found), needs_a_share_to_cut=name == "tools")
                for name, found in items.items()
            ),
            tokenizer=self._request.tokenizer,
            assemble=self._as_json,
            frame=self._noted.frame,
            spoiled=self._spoiled,
            warnings=self._request.warnings,
            unsized=self._request.unsized,
            how_to_size="To size a file or an earlier response, put its content in the request.",
            with_masks=_with_masks,
        )

    def rebuilt(self, renditions: Renditions) -> Any:
        return self._request.rebuilt(self._noted.with_note(renditions))

    def _spoiled(self, renditions: Renditions) -> dict[str, str]:
        return self._request.spoiled(self._noted.with_note(renditions))

    def _ladder(self, piece: Piece, drop: Step | None, last_phase: Phase) -> LadderMaker:
        if piece.component == "tools":
            return partial(tool_ladder, piece)
        if piece.component == "system":
            return partial(system_ladder, piece)
        worth = self.worths[piece.id]
        plan = LadderPlan(
            piece=piece, worth=worth, drop=drop, room=self._room, last_phase=last_phase
        )
        return plan.ladder

    def _as_json(self, renditions: Renditions) -> str:
        dumped = laid_out_json(self.rebuilt(renditions), indent=2)
        # A lone surrogate can only be written as a JSON escape.
        return dumped.encode("utf-8", "backslashreplace").decode() + "\n"


def _drop_steps(history: Sequence[Piece], worths: dict[str, PieceWorth]) -> dict[str | None, Step]:
    groups: dict[str | None, list[Piece]] = defaultdict(list)
    for piece in history:
        groups[piece.group].append(piece)
    return {
        group: drop_step(pieces, [worths[piece.id] for piece in pieces])
        for group, pieces in groups.items()
        if not pieces[0].protected
    }


def _item(piece: Piece, ladder: LadderMaker) -> Item:
    return Item(
        id=piece.id,
        label=piece.label,
        text=piece.text,
        ladder=ladder,
        origin=piece.origin,
        note=piece.origin,
        protected=piece.protected,
        group=piece.group,
        size=piece.size,
        basis=piece.basis,
    )


def _with_masks(context: Context, hide: Callable[[str], str]) -> Context:
    from ctxdu.sources.messages.masking import masked_request

    return masked_request(context, hide)
