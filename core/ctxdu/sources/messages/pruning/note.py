"""The note that stands for the turns that were dropped.

It goes at the start of the oldest result or reply that is left. No message is added, so the note
cannot make a request invalid, and the user's own words stay as they were.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ctxdu.io.parsing import json_in
from ctxdu.model.amounts import counted
from ctxdu.model.context import Count, Renditions
from ctxdu.pruning.stubs import names_within
from ctxdu.sources.messages.piece import Piece
from ctxdu.sources.messages.request import ModelRequest
from ctxdu.text.names import is_file_name, names_in

_START = "[cut: "
_NOTE = re.compile(
    r"\[cut: ([\d,]+) earlier turns?"
    r"(?:; they changed: (.*?))?(?:; they read: (.*?))?"
    r"(?:; they called: (.*?))?(?:; they named: (.*?))?\]"
)
# Inside JSON, the note is the first member, so that the JSON stays valid.
_JSON_KEY = '"cut_earlier": '
_SEPARATOR = re.compile(r"[,;] |\n")
# About as many as its stub would have listed.
_NAMES_FROM_A_PIECE = 10

# Tuned with `make replay`: about a tenth of what is kept, at four characters a token.
_KEPT_CHARACTERS_FOR_A_TOKEN = 45
_LARGEST_NOTE = 2000


@dataclass(frozen=True)
class EarlierSteps:
    """Each list is newest first."""

    turns: int = 0
    changed: tuple[str, ...] = ()
    read: tuple[str, ...] = ()
    called: tuple[str, ...] = ()
    """Tools that ctxdu knows nothing about. Any of them may have changed something."""
    named: tuple[str, ...] = ()

    def after_dropping(self, dropped: Sequence[Piece], turns: int) -> "EarlierSteps":
        changed: list[str] = []
        read: list[str] = []
        called: list[str] = []
        named: list[str] = []
        returned: list[str] = []
        failed = {piece.call_id for piece in dropped if piece.failed}
        for piece in reversed(dropped):
            if piece.kind == "result":
                returned += names_in(piece.text)[:_NAMES_FROM_A_PIECE]
                continue
            named += names_in(piece.text)[:_NAMES_FROM_A_PIECE]
            if tool := piece.tool_use:
                paths = [path for path in tool.paths if not _SEPARATOR.search(path)]
                if tool.action == "other" and not _SEPARATOR.search(tool.name):
                    called.append(tool.name)
                elif tool.action == "read":
                    read += paths
                elif piece.call_id not in failed:
                    changed += paths
        names = dict.fromkeys((*named, *returned, *self.named))
        return EarlierSteps(
            turns=self.turns + turns,
            changed=(*changed, *self.changed),
            read=(*read, *self.read),
            called=tuple(dict.fromkeys((*called, *self.called))),
            named=tuple(sorted(names, key=lambda name: not is_file_name(name))),
        )

    def note(self, room: int, count: Count, still_sent: str = "") -> str:
        """Lists what fits in `room`, leaving out names that are in `still_sent`."""
        text = f"{_START}{counted(self.turns, 'earlier turn')}"
        lists = {
            "changed": self.changed,
            "read": self.read,
            "called": self.called,
            "named": self.named,
        }
        for verb, names in lists.items():
            # What was done is news even if it is named elsewhere.
            known = text if verb in ("changed", "called") else text + still_sent
            lead = f"; they {verb}: "
            if listed := names_within(names, room - count(text + lead), count, known):
                text += lead + ", ".join(listed)
        return text + "]"


def read_note(note: str) -> EarlierSteps:
    if (match := _NOTE.fullmatch(note)) is None:
        return EarlierSteps()
    changed, read, called, named = (
        tuple(one.split(", ")) if one else () for one in match.groups()[1:]
    )
    turns = int(match[1].replace(",", ""))
    return EarlierSteps(turns=turns, changed=changed, read=read, called=called, named=named)


def with_note(note: str, text: str) -> str:
    data = json_in(text)
    if not data:
        return f"{note}\n{text}"
    key = _JSON_KEY if isinstance(data, dict) else ""
    bracketed = text.lstrip()
    return f"{bracketed[0]}{key}{json.dumps(note, ensure_ascii=False)}, {bracketed[1:]}"


def split_note(text: str) -> tuple[str, str]:
    """The note that an earlier cut left at the start of this text, if any, and the rest."""
    if _START not in text[: len(_JSON_KEY + _START) + 2]:
        return "", text
    if data := json_in(text):
        return _split_json(text, data)
    line, _, rest = text.partition("\n")
    return (line, rest) if rest and _NOTE.fullmatch(line) else ("", text)


def _split_json(text: str, data: dict[str, object] | list[object]) -> tuple[str, str]:
    first = next(iter(data.values() if isinstance(data, dict) else data))
    if len(data) == 1 or not isinstance(first, str) or not _NOTE.fullmatch(first):
        return "", text
    _, end = json.JSONDecoder().raw_decode(text, text.index(f'"{_START}'))
    return first, text[0] + text[end + 1 :].removeprefix(" ")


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
