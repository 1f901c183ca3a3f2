"""Gathers pieces as the forms find them: gives ids, and ties results to their calls."""

import json
from collections.abc import Iterator
from typing import Any

from ctxdu.clients.tools import ToolUse
from ctxdu.io.parsing import kind_of
from ctxdu.model.context import Tokenizer
from ctxdu.model.errors import InputError
from ctxdu.pruning.ids import Ids, slug
from ctxdu.sources.messages.piece import Piece, PieceKind, Place, Speaker, compact, plain, spell

COMPONENTS = ("system", "tools", "messages")
_SPEAKERS: dict[str, Speaker] = {
    "system": "system",
    "developer": "system",
    "assistant": "assistant",
    "model": "assistant",
    "ai": "assistant",
    "tool": "tool",
    "function": "tool",
}


class Collector:
    def __init__(self, name: str, tokenizer: Tokenizer, model: str) -> None:
        self.name = name
        self.model = model
        self.tokenizer = tokenizer
        self.pieces: list[Piece] = []
        self.message: int | None = None
        self.compacted_at: int | None = None
        """The index of the last piece that replaces all the history before it."""
        self.deferred: dict[str, str] = {}
        """The definition of each deferred tool."""
        self.role: Speaker = "system"
        self._role_as_written = "system"
        self._ids = {component: Ids(component) for component in COMPONENTS}
        self._repeats: dict[str, int] = {}
        self._calls: dict[str, ToolUse] = {}
        self._answering: dict[str, Any] = {}
        self._unanswered: list[tuple[Any, Any]] = []

    def speak_as(self, role: str) -> None:
        """Sets whose the next pieces are."""
        self.role = _SPEAKERS.get(role, "user")
        self._role_as_written = role
        self._answering = {}

    def answer(self, call_id: Any, *, failed: bool = False, role: str = "tool") -> None:
        """The next pieces are the result of this call."""
        self.speak_as(role)
        call_id = str(call_id)
        self._answering = {
            "call_id": call_id,
            "tool_use": self._calls.get(call_id),
            "failed": failed,
        }

    def ask_by_name(self, call_id: Any, tool: Any) -> Any:
        """The id of a call. Where there is none, results answer a tool's calls in order."""
        call_id = call_id or f"{tool}#{len(self.pieces)}"
        self._unanswered.append((call_id, tool))
        return call_id

    def answer_by_name(self, call_id: Any, tool: Any) -> Any:
        """The id of the call that a result answers."""
        for asked_id, asked_tool in self._unanswered:
            if asked_id == call_id or (not call_id and tool in (asked_tool, None)):
                self._unanswered.remove((asked_id, asked_tool))
                return asked_id
        return call_id

    def add(self, kind: PieceKind, text: str, unit: Place, id_word: str = "", **more: Any) -> None:
        component = "system" if self.role == "system" else "messages"
        if kind == "tool":
            component = "tools"
        word = id_word or self._role_as_written
        if component == "messages" and len(unit) > 1:
            id = self._id_in_message(word)
        else:
            id = self._ids[component].next(word)
        more = self._answering | more
        self.pieces.append(
            Piece(
                id=id,
                component=component,
                kind=kind,
                role=self.role,
                text=text,
                message=self.message,
                unit=unit,
                **more,
            )
        )

    def _id_in_message(self, word: str) -> str:
        """What `Ids` would give, without the cost of making a slug of every id."""
        id = f"messages/{self.message}-{word if word.isalpha() else slug(word)}"
        number = self._repeats[id] = self._repeats.get(id, 0) + 1
        return id if number == 1 else f"{id}#{number}"

    def amend(self, **fields: Any) -> None:
        """Changes the piece that was added last."""
        self.pieces[-1] = self.pieces[-1]._replace(**fields)

    def measure_thinking(self, start: int, reported: int) -> None:
        """The provider's own count sizes a reply's hidden thinking, if that is in one piece."""
        indexes = [n for n in range(start, len(self.pieces)) if self.pieces[n].kind == "thinking"]
        if reported and len(indexes) == 1 and not self.pieces[indexes[0]].can_shorten:
            hidden = self.pieces[indexes[0]]
            self.pieces[indexes[0]] = hidden._replace(
                size=reported, basis="measured", is_unsized=False
            )

    def text(self, value: Any, unit: Place, slot: Place, **more: Any) -> None:
        """Words, or a result that may also be data."""
        kind: PieceKind = "result" if self._answering else "text"
        if value in (None, "", []):
            self.add(kind, "[empty]", unit, size=0, **more)
        elif isinstance(value, str):
            self.add(kind, value, unit, slot=slot, **more)
        else:
            self.add(kind, compact(value), unit, slot=slot, is_structured=True, **more)

    def reasoning(self, text: str, unit: Place, slot: Place) -> None:
        """Thinking that is sent as plain text."""
        if text:
            self.add("thinking", text, unit, "thinking", slot=slot, name="reasoning")
        else:
            self.add("thinking", "[reasoning]", unit, "thinking", size=0, name="reasoning")

    def call(self, call_id: Any, tool: Any, arguments: Any, unit: Place, slot: Place) -> None:
        is_text = isinstance(arguments, str)
        use = ToolUse(str(tool), _parsed(arguments) if is_text else arguments)
        self._calls[str(call_id)] = use
        text = arguments if is_text else compact(arguments)
        if not arguments:
            text = "{}"
            slot = ()
        self.add(
            "call",
            text,
            unit,
            slot=slot,
            is_structured=not is_text,
            name=use.name,
            call_id=str(call_id),
            tool_use=use,
        )

    def opaque(self, name: str, text: str, unit: Place, **more: Any) -> None:
        """What is counted, but can only be kept whole or dropped."""
        self.add("opaque", text or f"[{name}]", unit, name=name, basis="estimated", **more)

    def unsized(self, name: str, unit: Place, **more: Any) -> None:
        self.opaque(name, "", unit, size=0, is_unsized=True, **more)

    def entries(
        self, value: Any, at: Place, start: int = 0
    ) -> Iterator[tuple[dict[str, Any], Place]]:
        """Each map in a list, with its place."""
        value = plain(value)
        if value is not None and not isinstance(value, list):
            raise self.error(at, "a list", value)
        for index, entry in enumerate((value or [])[start:], start):
            entry = plain(entry)
            if not isinstance(entry, dict):
                raise self.error((*at, index), "a map", entry)
            yield entry, (*at, index)

    def error(self, at: Place, expected: str, found: Any) -> InputError:
        return InputError(self.name, f"{spell(at)}: expected {expected}, not {kind_of(found)}")


def _parsed(arguments: str) -> Any:
    try:
        return json.loads(arguments)
    except (ValueError, RecursionError):
        return arguments
