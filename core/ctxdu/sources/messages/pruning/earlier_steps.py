"""The note that stands for the turns that were dropped.

It goes at the start of the oldest result or reply that is left. No message is added, so the note
cannot make a request invalid, and the user's own words stay as they were.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass

from ctxdu.model import Count
from ctxdu.model.amounts import counted
from ctxdu.shorten.data import json_in
from ctxdu.shorten.names import is_file_name, names_in, names_within
from ctxdu.sources.messages.piece import Piece

_START = "[cut: "
_NOTE = re.compile(
    r"\[cut: ([\d,]+) earlier turns?"
    r"(?:; they changed: (.*?))?(?:; they read: (.*?))?"
    r"(?:; they called: (.*?))?(?:; they named: (.*?))?\]"
)
# Inside JSON, the note is the first member, so that the JSON stays valid.
_JSON_KEY = '"cut_earlier": '
_SEPARATOR = re.compile(r"[,;] |\n")
# Chosen: a call's own arguments say more about the work than what came back.
_NAMES_FROM_A_TURN = 6
_NAMES_FROM_A_RESULT = 4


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
                returned += names_in(piece.text)[:_NAMES_FROM_A_RESULT]
                continue
            named += names_in(piece.text)[:_NAMES_FROM_A_TURN]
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
