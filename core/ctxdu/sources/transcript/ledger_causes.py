"""Causes of growth that a log shows only indirectly."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Literal

from ctxdu.clients.events import Call, Entry
from ctxdu.clients.models import tokenizer_for_model
from ctxdu.model.amounts import within
from ctxdu.sources.transcript.ledger_lines import LedgerLine

Change = Literal["", "fixed_part", "vocabulary"]

_SHORTEST_CACHE_LIFE = 300  # Seconds, as Anthropic publishes it.
_FIXED_PART_MISSES = ("tools_changed", "system_changed")


def change_between(earlier: Call, later: Call, fixed: int) -> Change:
    """What the usage shows to have changed in the part of the prompt that both calls were sent."""
    if earlier.model and later.model and earlier.model != later.model:
        vocabularies = {tokenizer_for_model(call.model).name for call in (earlier, later)}
        return "vocabulary" if len(vocabularies) > 1 else "fixed_part"
    if later.cache_miss_reason:
        return "fixed_part" if later.cache_miss_reason in _FIXED_PART_MISSES else ""
    return "fixed_part" if _rewrote_live_cache(earlier, later, fixed) else ""


def _rewrote_live_cache(earlier: Call, later: Call, fixed: int) -> bool:
    """A cache holds up to the first token that differs, here one early in the fixed part."""
    if earlier.time is None or later.time is None:
        return False
    is_live = 0 <= later.time - earlier.time < _SHORTEST_CACHE_LIFE
    return is_live and later.cache_write > 0 and later.cache_read < fixed // 2 < earlier.cache_read


def fixed_part_growth(tokens: int, calls: int) -> LedgerLine:
    entry = Entry(
        id=f"grew-{calls + 1}",
        kind="tools",
        text="",
        label=f"Growth of the system prompt or tools before call {calls + 1}",
        note="not logged; inferred from a change of model or a cache miss",
    )
    return LedgerLine(entry=entry, tokens=tokens, call=calls, is_inferred=True)


@dataclass
class Inferences:
    """Sizes what a client sends without logging it."""

    _sizes: dict[str, list[int]] = field(default_factory=dict)
    """By label, what each has cost so far."""

    def expected(self, entry: Entry) -> int:
        """Its usual size. Without one, what it cost on both of its last two occasions."""
        latest = self._sizes.get(entry.label, [])[-2:]
        return entry.unlogged or (min(latest) if len(latest) > 1 else 0)

    def confirm(self, gap: int, lines: Sequence[LedgerLine]) -> int:
        """Gives the lines their expected sizes as far as the gap goes, and returns what is left."""
        sizes = within(max(0, gap), [self.expected(line.entry) for line in lines])
        for line, size in zip(lines, sizes, strict=True):
            line.tokens = size
        return gap - sum(sizes)

    def remember(self, lines: Sequence[LedgerLine]) -> None:
        for line in lines:
            self._sizes.setdefault(line.entry.label, []).append(line.tokens)
