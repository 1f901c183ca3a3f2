"""A request that says what was dropped from it, in a note that later cuts keep up to date."""

from collections.abc import Sequence

from ctxdu.model import Renditions
from ctxdu.sources.messages.piece import Piece
from ctxdu.sources.messages.pruning.earlier_steps import read_note, split_note, with_note
from ctxdu.sources.messages.request import ModelRequest

# Tuned with `make replay`: about a twentieth of what is kept, at four characters a token.
_KEPT_CHARACTERS_FOR_A_TOKEN = 70
_LARGEST_NOTE = 2000


class NotedRequest:
    """`pieces` are the request's, without the note that an earlier cut left."""

    def __init__(self, request: ModelRequest, pinned: frozenset[str]) -> None:
        self._pinned = pinned  # These stay exactly as they are, so they cannot take the note.
        self._request = request
        self._count = request.tokenizer.count
        self._earlier_note = ""
        self._earlier_host = ""
        self.pieces: list[Piece] = []
        for piece in request.pieces:
            if not self._earlier_note and _can_hold_a_note(piece):
                self._earlier_note, rest = split_note(piece.text)
                if self._earlier_note:
                    self._earlier_host = piece.id
                    piece = piece._replace(text=rest)
            self.pieces.append(piece)
        self._history = [piece for piece in self.pieces if piece.component == "messages"]
        self._notes: dict[tuple[object, ...], str] = {}

    def frame(self, renditions: Renditions) -> int:
        noted = self.with_note(renditions)
        tokens = self._request.frame(noted)
        if noted is not renditions and (host := self._host(renditions)):
            tokens += self._count(noted[host]) - self._count(renditions[host])
        return tokens

    def with_note(self, renditions: Renditions) -> Renditions:
        # `fit` leaves dropped pieces out altogether when even a note about them has no room.
        if any(piece.id not in renditions for piece in self._history):
            return renditions
        note = self._note(renditions)
        host = self._host(renditions) if note else None
        if host is None:
            return renditions
        return {**renditions, host: with_note(note, renditions[host])}

    def _host(self, renditions: Renditions) -> str | None:
        if self._earlier_host in self._pinned:
            return self._earlier_host
        for piece in self._history:
            if (
                renditions.get(piece.id)
                and _can_hold_a_note(piece)
                and piece.id not in self._pinned
            ):
                return piece.id
        return None

    def _note(self, renditions: Renditions) -> str:
        dropped = [p for p in self._history if not renditions[p.id] and not p.is_signed]
        if not dropped:
            return self._earlier_note
        kept = [piece for piece in self._history if renditions[piece.id]]
        characters = sum(len(renditions[piece.id]) for piece in kept)
        room = min(characters // _KEPT_CHARACTERS_FOR_A_TOKEN, _LARGEST_NOTE)
        key = (room, *(piece.id for piece in dropped))
        if key not in self._notes:
            self._notes[key] = self._written(dropped, kept, room)
        return self._notes[key]

    def _written(self, dropped: Sequence[Piece], kept: Sequence[Piece], room: int) -> str:
        turns = len({piece.group for piece in dropped})
        steps = read_note(self._earlier_note).after_dropping(dropped, turns)
        calls = "\n".join(piece.text for piece in kept if piece.kind == "call")
        return steps.note(room, self._count, still_sent=calls)


def _can_hold_a_note(piece: Piece) -> bool:
    is_reply = piece.kind == "text" and piece.role == "assistant"
    return (piece.kind == "result" or is_reply) and piece.can_shorten and piece.size is None
