"""One thing that a model sees in a request, and where it is."""

from typing import Literal, NamedTuple

from ctxdu.clients.tools import ToolUse
from ctxdu.model import Basis
from ctxdu.model.text import one_line
from ctxdu.sources.messages.places import Place, spell

PieceKind = Literal["text", "call", "result", "tool", "thinking", "media", "opaque"]
Speaker = Literal["system", "user", "assistant", "tool"]
_LABEL_WIDTH = 60


class Piece(NamedTuple):
    """A tuple, because a long history has thousands and is read before every call."""

    id: str
    component: str
    kind: PieceKind
    role: Speaker
    text: str
    """Never empty. A call's arguments are JSON. What is not text is named in brackets."""
    message: int | None
    """Its message's index in the list. None for what stands outside the list."""
    unit: Place
    """What is removed to drop it, if the rest of its message stays."""
    slot: Place = ()
    """Where its value is, if that may be replaced."""
    copies: tuple[Place, ...] = ()
    """Where a framework repeats that value. It is sent once."""
    is_structured: bool = False
    """Its value is a map or a list, which `text` spells in JSON."""
    size: int | None = None
    """None if it is the count of `text`."""
    basis: Basis | None = None
    name: str = ""
    """A tool's name, or the word for what is not text."""
    call_id: str | None = None
    tool_use: ToolUse | None = None
    failed: bool = False
    is_signed: bool = False
    """Claude's thinking, which the provider checks against its signature."""
    is_unsized: bool = False
    """Its size is a guess or leaves something out: the request does not hold enough to tell."""
    is_deferred: bool = False
    """A tool that costs nothing until a reference loads it."""
    loads: str = ""
    """The deferred tool that it refers to."""
    is_sent: bool = True
    """False for history that a compaction block has replaced."""
    group: str | None = None
    """Pieces of one group are dropped together or not at all."""
    protected: bool = False

    def __hash__(self) -> int:
        return hash(self.id)

    @property
    def can_shorten(self) -> bool:
        return bool(self.slot)

    @property
    def origin(self) -> str:
        return spell(self.unit[:2])

    @property
    def label(self) -> str:
        if self.kind == "tool":
            return self.name
        if self.kind == "call" and self.tool_use:
            return f"call: {self.tool_use.label}"
        if self.role == "tool":
            return f"result: {self.tool_use.label if self.tool_use else 'unknown call'}"
        what = self.name.replace("_", " ") or one_line(self.text, _LABEL_WIDTH)
        return f"{self.role}: {what}"
