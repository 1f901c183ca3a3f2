"""The steps by which each piece of a conversation gets shorter, ranked by its worth."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum

from ctxdu.items.results import text_at
from ctxdu.model import Count, Ladder, Level, Rank, Step
from ctxdu.shorten.output import standout_lines, without_routine
from ctxdu.sources.messages.piece import Piece
from ctxdu.sources.messages.pruning import renditions
from ctxdu.sources.messages.pruning.lasting import COMPANION_GIST, LASTING_GIST, Claim
from ctxdu.sources.messages.pruning.worth import PieceWorth


class Phase(IntEnum):
    """All the steps of one phase are taken before any of the next."""

    WASTE = 0
    ORDINARY = 1
    LASTING = 2
    NEWEST = 3
    PROTECTED = 4


# Tuned with `make replay`: a stub has room for a few names, and for more if the text was long.
_STUB = 40
_TOKENS_FOR_EACH_MORE = 40
_LARGEST_STUB = 160
LAST_WORDS = 24
_WORTH_OF_LINE_NUMBERS = 0.2
"""Against the text beside them."""
# Chosen: one message may fill this much of the room before it gives way to the others.
_MOST_FOR_THE_NEWEST = 0.75
_MOST_FOR_A_REQUEST = 0.25
_ROOM_IF_UNKNOWN = 2000
# Falling caps, so that the results of parallel calls give way evenly.
_CAPS_FOR_THE_NEWEST = (8000, 4000, 2000, 1000, 500, 250, 150, 100, 60, LAST_WORDS)


@dataclass(frozen=True, kw_only=True)
class LadderPlan:
    piece: Piece
    worth: PieceWorth
    drop: Step | None
    """Shared by the pieces that go together."""
    room: int | None
    last_phase: Phase

    def ladder(self, level: Level, count: Count) -> Ladder:
        piece = self.piece
        steps = list(self._shortenings(count)) if piece.can_shorten else []
        if self.drop:
            steps.append(self.drop)
        top = piece.text
        if level and piece.kind == "result" and piece.can_shorten:
            top = text_at(piece.text, level, count)
        return Ladder(top, tuple(step for step in steps if step.rank[0] <= self.last_phase))

    def _shortenings(self, count: Count) -> Iterator[Step]:
        piece, worth = self.piece, self.worth
        size = count(piece.text)
        ordinary: Rank = (Phase.ORDINARY, worth.per_token)
        room = max(self.room or _ROOM_IF_UNKNOWN, 4 * LASTING_GIST)

        def down_to(least: float) -> Callable[[int], str]:
            return lambda room: self._within(max(room, int(least)), count)

        yield from self._waste_steps(count)
        if self._is_numbered_file:
            rank: Rank = (Phase.ORDINARY, worth.per_token * _WORTH_OF_LINE_NUMBERS)
            yield Step(
                rank, "line numbers", lambda room: renditions.without_line_numbers(piece.text)
            )
        if worth.age == 0:
            yield Step(ordinary, "the newest, but too large", down_to(room * _MOST_FOR_THE_NEWEST))
            # The largest gives way first, and the user's words last.
            rank = (Phase.NEWEST, piece.role == "user")
            for least in _CAPS_FOR_THE_NEWEST:
                yield Step((*rank, -least, -size), "the newest, but no room", down_to(least))
            if piece.kind == "result":
                yield Step((Phase.PROTECTED, -size), "no room left", down_to(0))
        elif piece.protected and piece.role == "user":
            yield Step(ordinary, "a very long request", down_to(room * _MOST_FOR_A_REQUEST))
            yield Step((Phase.NEWEST, 0.5), "a long request", down_to(4 * LASTING_GIST))
            yield Step((Phase.PROTECTED, -size), "no room left", down_to(LAST_WORDS))
        else:
            stub = min(_STUB + size // _TOKENS_FOR_EACH_MORE, _LARGEST_STUB)
            if worth.claim or piece.kind == "text":
                yield Step(ordinary, self._reason(), down_to(LASTING_GIST))
                if not worth.claim:
                    later = (Phase.ORDINARY, max(worth.per_token, worth.of_its_turn), 2)
                    yield Step(later, self._reason(), down_to(COMPANION_GIST))
            else:
                yield Step(ordinary, self._reason(), self._towards_a_stub(stub, count))
            if piece.protected:
                yield Step((Phase.PROTECTED, -size), "no room left", down_to(LAST_WORDS))

    def _waste_steps(self, count: Count) -> Iterator[Step]:
        piece, waste = self.piece, self.worth.waste
        first = (Phase.WASTE, 0)
        if piece.kind == "result" and waste:
            yield Step(first, waste.value, lambda room: self._stub(0, count, why=waste.value))
        elif piece.kind == "result" and self._is_output:
            reason = "routine lines, such as passing tests"
            # The agent has not read the newest result yet, so that loses its routine lines last.
            rank = (Phase.ORDINARY, self.worth.per_token) if self.worth.age == 0 else first
            yield Step(rank, reason, lambda room: without_routine(piece.text))
        elif piece.kind == "call" and waste:
            yield Step(
                first, waste.value, lambda room: renditions.call_within(piece.text, 0, count)
            )
        elif piece.kind == "call" and self.worth.age:
            reason = "text that the edit replaced"
            yield Step(
                first, reason, lambda room: renditions.call_without_replaced_text(piece.text)
            )

    @property
    def _is_numbered_file(self) -> bool:
        return self.piece.kind == "result" and not self._is_output and self.worth.age > 0

    @property
    def _is_output(self) -> bool:
        tool = self.piece.tool_use
        return tool is None or not tool.works_on_files

    def _reason(self) -> str:
        if self.piece.kind == "call":
            return "long arguments of an older call"
        if self.piece.kind == "text":
            return "a long older message; its main points stay"
        if self.worth.claim:
            return "an older result; the lines that matter stay"
        return "an older result that can be fetched again"

    def _within(self, room: int, count: Count) -> str:
        piece = self.piece
        if count(piece.text) <= room:
            return piece.text
        if piece.kind == "call":
            return renditions.call_within(piece.text, room, count)
        if piece.kind == "result":
            if room < renditions.LEAST_ROOM_FOR_LINES:
                return self._stub(room, count)
            text = piece.text if self._is_output else renditions.without_line_numbers(piece.text)
            return renditions.result_within(text, piece.tool_use, room, count)
        return renditions.message_within(piece.text, room, count)

    def _towards_a_stub(self, stub_size: int, count: Count) -> Callable[[int], str]:
        def shorten(room: int) -> str:
            is_long_result = self.piece.kind == "result" and count(self.piece.text) > stub_size
            if is_long_result and room <= 2 * stub_size:
                return self._stub(stub_size, count)
            return self._within(max(room, stub_size), count)

        return shorten

    def _stub(self, room: int, count: Count, why: str = "") -> str:
        if not why and self.piece.failed:
            why = "which failed"
        elif not why and self._is_output and standout_lines(self.piece.text):
            why = "which reported errors"
        return renditions.result_stub(self.piece.text, self.piece.tool_use, room, count, why)


def drop_step(pieces: list[Piece], worths: list[PieceWorth]) -> Step:
    """For pieces that go together: as late as the most valuable of them needs."""
    if all(piece.is_signed for piece in pieces):
        return Step((Phase.WASTE, -1), "signed thinking, which any other cut would make invalid")
    age = min(worth.age for worth in worths)
    if age == 0:
        return Step((Phase.PROTECTED, 0), "no room left")
    if (claim := max(worth.claim for worth in worths)) is not Claim.NONE:
        return Step((Phase.LASTING, claim, -age), "important, but there was no room left")
    rank = max(worth.of_its_turn for worth in worths)
    # A turn must not go while one of its pieces is still worth keeping whole.
    for worth in worths:
        if worth.is_bulky and not worth.waste:
            rank = max(rank, worth.per_token)
    return Step((Phase.ORDINARY, rank, 1), "an older turn; a note names its files")
