"""Local sizes for entries: their text, their images and the framing that is sent with them."""

from collections.abc import Callable
from dataclasses import dataclass, field

from ctxdu.clients.events import Entry
from ctxdu.model import Tokenizer
from ctxdu.tokens import claude
from ctxdu.tokens.images import image_tokens

CountWith = Callable[[Tokenizer, str], int]

CLAUDE_TOKENIZERS = ("claude", "claude-legacy")

# How far a true size may be from a local one. Chosen, not fitted; `make accuracy` shows the errors.
_EXACT_TOLERANCE = 0.08
_CTOK_TOLERANCE = 0.15
LOOSE_TOLERANCE = 0.3
_LENGTH_TOLERANCE = 0.6

# The tokens around a text. Set by hand from real usage, with no command that refits them;
# `make accuracy` shows what a change does.
_FRAMES = {"result": 11, "request": 4, "skill": 0, "call": 14}
_PLAIN_FRAME = 2
_CLAUDE_CALL_FRAME = 34
_CLAUDE_ARGUMENT_FRAME = 14
_CLAUDE_PARALLEL_RESULT_FRAME = 31

# Chosen for speed: ctok counts a longer text from a few slices of it.
_LONGEST_COUNTED_WHOLE = 2000
_SLICES = 8
_SLICE_LENGTH = 150
_LONGEST_WORD = 20


@dataclass(frozen=True, kw_only=True)
class Gauge:
    tokenizer: Tokenizer
    count: CountWith
    family: str
    """The tokenizer that the model uses, which sets the framing and the cost of images."""
    scale: float = 1.0
    extras: dict[str, int] = field(default_factory=dict)
    """By tool, what the client has been adding to results without logging it."""

    @property
    def tolerance(self) -> float:
        """How far a true size may be from a local one before something else must explain it."""
        if self.tokenizer.name == "chars":
            return _LENGTH_TOLERANCE
        if self.tokenizer.name != self.family:
            return LOOSE_TOLERANCE
        if self.tokenizer.exact:
            return _EXACT_TOLERANCE
        return _CTOK_TOLERANCE if self._uses_ctok else LOOSE_TOLERANCE

    @property
    def _uses_ctok(self) -> bool:
        return self.tokenizer.name in CLAUDE_TOKENIZERS and claude.has_ctok()

    def size(self, entry: Entry) -> int:
        if not entry.is_text_sent:
            return _CLAUDE_CALL_FRAME
        return self._whole_size(entry, self.count(self.tokenizer, entry.text))

    def weight(self, entry: Entry) -> int:
        """A size good enough to divide measured growth by. ctok is slow, so it counts a sample."""
        is_long = entry.is_text_sent and len(entry.text) > _LONGEST_COUNTED_WHOLE
        if not (self._uses_ctok and is_long):
            return self.size(entry)
        sample = _slices_of(entry.text)
        text_tokens = self.count(self.tokenizer, sample) * len(entry.text) // len(sample)
        return self._whole_size(entry, text_tokens)

    def estimate(self, entry: Entry) -> int:
        """The size of an entry that no call has measured yet."""
        name = entry.tool.name if entry.tool and entry.kind == "result" else ""
        return max(1, self.size(entry) + self.extras.get(name, 0))

    def _whole_size(self, entry: Entry, text_tokens: int) -> int:
        images = sum(image_tokens(pixels, self.family) for pixels in entry.images)
        return round(text_tokens * self.scale) + self._frame(entry) + images + entry.unlogged

    def _frame(self, entry: Entry) -> int:
        arguments = entry.tool.arguments if entry.tool and entry.kind == "call" else None
        if self.family in CLAUDE_TOKENIZERS and isinstance(arguments, dict):
            return _CLAUDE_CALL_FRAME + _CLAUDE_ARGUMENT_FRAME * len(arguments)
        if self.family in CLAUDE_TOKENIZERS and entry.is_one_of_several:
            return _CLAUDE_PARALLEL_RESULT_FRAME
        return _FRAMES.get(entry.kind, _PLAIN_FRAME)


def _slices_of(text: str) -> str:
    """Evenly spaced, and each starting between words where it can."""
    stride = len(text) // _SLICES
    slices = []
    for position in range(0, stride * _SLICES, stride):
        start = max(position, text.rfind(" ", position, position + _LONGEST_WORD))
        slices.append(text[start : start + _SLICE_LENGTH])
    return "".join(slices)
