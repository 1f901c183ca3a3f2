"""Gives the same cuts for the same history, so that a longer history only extends them.

The history is replayed from its start. Wherever the agent could have made a call, and the list
so far is over the budget, it is cut deeply, using only what was known at that point. Most calls
only add a few messages to the last result and still fit. Those read nothing but the new messages.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple

from ctxdu.api import checkpoints
from ctxdu.api.checkpoints import Checkpoint, Sizes, record_of
from ctxdu.api.cuts import Cut, cut_of
from ctxdu.fit import fit
from ctxdu.model.context import Choices, Tokenizer
from ctxdu.model.fitted import Fit
from ctxdu.pruning.ids import slug
from ctxdu.pruning.worth import Worth
from ctxdu.sources.messages.piece import Piece
from ctxdu.sources.messages.pruning import Pruning
from ctxdu.sources.messages.request import ModelRequest, unsized_warnings

_LARGEST_TO_NAME = 5

# Tuned with `make replay`. Cutting deeper breaks the cache less often, but keeps less.
_SHARE_KEPT = 0.68


@dataclass(frozen=True, kw_only=True)
class Pruned:
    messages: list[Any]
    tokens: int
    given_tokens: int
    cuts: list[Cut]
    newest_cuts: list[Cut]
    """Those made because of the very last messages."""
    warnings: list[str]


@dataclass(frozen=True, kw_only=True)
class HistoryReplay:
    history: list[Any]
    settings: dict[str, Any]
    """The keys of a request body other than its messages."""
    budget: int
    tokenizer: Tokenizer
    pin: Callable[[Any], bool] | None

    def run(self) -> Pruned:
        last = next(
            (one for one in checkpoints.furthest_first() if one.sizes and self._follows(one)), None
        )
        return (last and self._extended(last)) or self._replayed(last)

    def _extended(self, last: Checkpoint) -> Pruned | None:
        """The last result with the new messages, unless they need a cut or bear on older ones."""
        assert last.sizes is not None
        messages = self._messages_at(last, len(self.history))
        new = self._request(messages, start=len(last.kept))
        added = sum(new.message_sizes())
        tokens = last.sizes.tokens + added
        answers_an_older_call = any(piece.call_id and not piece.tool_use for piece in new.pieces)
        if tokens > self.budget or new.fixed_size != last.sizes.fixed:
            return None
        if new.is_compacted or answers_an_older_call:
            return None
        named_already = sum(piece.is_unsized for piece in new.pieces if piece.message is None)
        unsized = last.sizes.unsized + new.unsized[named_already:]
        given = last.given_tokens + added
        sizes = replace(last.sizes, tokens=tokens, unsized=unsized)
        checkpoints.remember(self._at_the_end(last, given, sizes), instead_of=last)
        return Pruned(
            messages=messages,
            tokens=tokens,
            given_tokens=new.fixed_size + given,
            cuts=list(last.cuts.values()),
            newest_cuts=[],
            warnings=list(unsized_warnings(unsized)),
        )

    def _at_the_end(self, before: Checkpoint, given_tokens: int, sizes: Sizes) -> Checkpoint:
        return Checkpoint(
            settings=record_of(self._all_settings),
            covered=before.covered + record_of(self.history[before.position :]),
            pins=self._pins,
            kept=(*before.kept, *range(before.position, len(self.history))),
            given_tokens=given_tokens,
            cuts=before.cuts,
            sizes=sizes,
        )

    def _replayed(self, last: Checkpoint | None) -> Pruned:
        start, request = self._resume()
        sizes = request.message_sizes()
        sizes += [0] * (len(start.kept) + len(self.history) - start.position - len(sizes))
        # Indexes in `request` differ from those in the history by what has been dropped.
        shift = start.position - len(start.kept)
        new_sizes = dict(enumerate(sizes, start=shift))
        given = start.given_tokens + sum(sizes[len(start.kept) :])

        earlier = state = start
        tokens = request.fixed_size + sum(sizes[: len(start.kept)])
        so_far = start.given_tokens
        counted_to = start.position
        for point in sorted({*(n + shift for n in request.call_points()), len(self.history)}):
            if point <= start.position:
                continue
            added = sum(new_sizes[index] for index in range(counted_to, point))
            tokens += added
            so_far += added
            counted_to = point
            if tokens > self.budget:
                is_all_read = state is start and point == len(self.history)
                over = request if is_all_read else self._request(self._messages_at(state, point))
                earlier = state
                state, tokens = self._cut(over, state, point, so_far)
        # The last cut may prove to be in the middle of a turn. More than these two would push
        # out the checkpoints of other histories.
        for checkpoint in (earlier, state):
            if checkpoint.position:
                checkpoints.remember(checkpoint)

        messages = self._messages_at(state, len(self.history))
        final = request if state is start else self._request(messages)
        tokens = final.fixed_size + sum(final.message_sizes())
        if state.position < len(self.history):
            totals = Sizes(tokens=tokens, fixed=final.fixed_size, unsized=final.unsized)
            checkpoints.remember(self._at_the_end(state, given, totals), instead_of=last)
        return Pruned(
            messages=messages,
            tokens=tokens,
            given_tokens=request.fixed_size + given,
            cuts=list(state.cuts.values()),
            newest_cuts=list(state.last_cuts) if state.position == len(self.history) else [],
            warnings=[*final.warnings, *self._shortfall_warnings(final, tokens)],
        )

    @cached_property
    def _pins(self) -> list[bool]:
        return [bool(self.pin(message)) for message in self.history] if self.pin else []

    @cached_property
    def _all_settings(self) -> object:
        """A system prompt bears on the cuts only by its size, so a clock in it costs no replay."""
        fixed = self._request([])
        others = {key: value for key, value in self.settings.items() if key != "system"}
        return (self.budget, self.tokenizer.name, fixed.fixed_size, fixed.unsized, others)

    def _follows(self, checkpoint: Checkpoint) -> bool:
        return checkpoint.leads_to(self.history, self._pins, self._all_settings)

    def _resume(self) -> tuple[Checkpoint, ModelRequest]:
        """The latest cut of this history that is remembered, and all that follows it."""
        for checkpoint in checkpoints.furthest_first():
            if checkpoint.sizes or not self._follows(checkpoint):
                continue
            request = self._request(self._messages_at(checkpoint, len(self.history)))
            # What was the end of the history then may since have become the middle of a turn.
            is_at_the_end = checkpoint.position == len(self.history)
            if is_at_the_end or len(checkpoint.kept) in request.call_points():
                return checkpoint, request
        return Checkpoint(), self._request(self.history)

    def _cut(
        self, request: ModelRequest, before: Checkpoint, point: int, given_tokens: int
    ) -> tuple[Checkpoint, int]:
        """`request` holds what `before` kept, and the history from there up to `point`."""
        messages = self._messages_at(before, point)

        def is_pinned(index: int) -> bool:
            return self.pin is not None and bool(self.pin(messages[index]))

        result = cut_deeply(request, is_pinned, self.budget)
        cuts = dict(before.cuts)
        for cut in result.cuts:
            earlier = cuts.get(cut.id)
            cuts[cut.id] = replace(cut, saving=cut.saving + earlier.saving) if earlier else cut
        after = Checkpoint(
            settings=record_of(self._all_settings),
            covered=before.covered + record_of(self.history[before.position : point]),
            pins=self._pins[:point],
            kept=checkpoints.stored(result.messages, self.history[:point]),
            given_tokens=given_tokens,
            cuts=cuts,
            last_cuts=tuple(result.cuts),
        )
        return after, result.tokens

    def _messages_at(self, checkpoint: Checkpoint, point: int) -> list[Any]:
        kept = checkpoints.restored(checkpoint, self.history)
        return kept + self.history[checkpoint.position : point]

    def _request(self, messages: list[Any], start: int = 0) -> ModelRequest:
        body = self.settings | {"messages": messages}
        return ModelRequest(body, "fit_messages", self.tokenizer, start)

    def _shortfall_warnings(self, request: ModelRequest, tokens: int) -> list[str]:
        excess = tokens - self.budget
        if excess <= 0:
            return []
        largest = sorted(request.pieces, key=request.size_of, reverse=True)[:_LARGEST_TO_NAME]
        names = ", ".join(f"{piece.label} ({request.size_of(piece):,})" for piece in largest)
        return [
            f"{excess:,} tokens over the budget of {self.budget:,}, because the rest may not be "
            f"cut. The largest parts are: {names}"
        ]


class _CutMessages(NamedTuple):
    messages: list[Any]
    tokens: int
    cuts: list[Cut]


def cut_deeply(
    request: ModelRequest, is_pinned: Callable[[int], bool], budget: int
) -> _CutMessages:
    """`is_pinned` is asked about a message's index."""
    pinned = [piece for piece in request.pieces if _stays_whole(piece, is_pinned)]
    pins = frozenset(piece.id for piece in pinned)
    untouchable = sum(map(request.size_of, pinned))
    room = max(1, budget - untouchable)
    pruning = Pruning(request, room, pins)

    # Nothing of lasting worth goes to make room for later calls.
    target = untouchable + int(room * _SHARE_KEPT)
    result = fit(pruning.context(Worth.IN_USE), Choices(budget=min(target, budget), pins=pins))
    if result.fitted > budget:
        result = fit(pruning.context(), Choices(budget=budget, pins=pins))
    messages = pruning.rebuilt(result.renditions)["messages"]
    return _CutMessages(list(messages), result.fitted, _cuts(result, request))


def _stays_whole(piece: Piece, is_pinned: Callable[[int], bool]) -> bool:
    if piece.component != "messages" or piece.message is None:
        return True
    return is_pinned(piece.message) and not piece.is_signed


def _cuts(result: Fit, request: ModelRequest) -> list[Cut]:
    pieces = {piece.id: piece for piece in request.pieces}
    return [cut_of(row, _lasting_id(pieces[row.item.id])) for row in result.cuts]


def _lasting_id(piece: Piece) -> str:
    """Unlike its place in the list, this stays the same when earlier messages go."""
    return f"{piece.kind}/{piece.call_id or slug(piece.label)}"
