"""Sizes every entry of a window from the provider's own usage.

The growth from one call to the next is the true cost of what entered between them. Local counts
only divide it, and what they cannot explain is set apart. After every call, the lines sum to its
prompt size exactly.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from ctxdu.clients.events import Call, Compaction, Entry, Event
from ctxdu.clients.models import tokenizer_for_model
from ctxdu.model.amounts import apportion, within
from ctxdu.sources.transcript.gauge import Gauge

Change = Literal["", "fixed_part", "vocabulary"]

_SHORTEST_CACHE_LIFE = 300  # Seconds, as Anthropic publishes it.
_FIXED_PART_MISSES = ("tools_changed", "system_changed")

# All chosen, not fitted. `make accuracy` shows what a change to one does on real transcripts.
_LARGEST_HIDDEN_THINKING = 32_000
_FRAMING_SLACK = 24  # How far the wrapping of one message may be from the guess at it.
_CLEARED_SIZE = 15  # The placeholder that a client leaves for a cleared result.
_SMALL_SHRINKAGE = 500  # No more than a reminder that was sent once and then withdrawn.
_RECENT_CALLS = 4  # Some providers overstate a prompt, and take it back over the next few calls.
_LARGEST_VOCABULARY_CHANGE = 0.5  # As a share of the prompt. Claude's two differ by about 0.3.
_NOTICEABLE_THINKING = 200  # With less, its going cannot be told from a counting error.

# Chosen, not fitted: output of over twice the visible size, plus this, is no counting error.
_HIDDEN_THINKING_MARGIN = 100


@dataclass(slots=True, kw_only=True)
class LedgerLine:
    entry: Entry
    tokens: int
    call: int
    """How many calls of this window came before it."""
    measured: bool = False
    is_inferred: bool = False
    """The log shows only the occasion for it, so it has no size until growth gives it one."""
    note: str = ""
    """Set once the client has cleared it."""


def total(lines: Iterable[LedgerLine]) -> int:
    return sum(line.tokens for line in lines)


def divide(tokens: int, lines: Sequence[LedgerLine]) -> None:
    """Resizes the lines in proportion, so that they sum to `tokens`."""
    parts = apportion(tokens, [line.tokens for line in lines]) if lines else []
    for line, part in zip(lines, parts, strict=True):
        line.tokens = part


def take(tokens: int, lines: Sequence[LedgerLine], note: str = "") -> int:
    """Takes tokens from these lines in order, and returns what they could not give.

    A line that loses more than half gets the note.
    """
    for line in lines:
        taken = min(tokens, line.tokens)
        if taken <= 0:
            continue
        if taken > line.tokens // 2:
            line.note = note
        line.tokens -= taken
        tokens -= taken
    return tokens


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


class FixedPart(NamedTuple):
    """What is known of the system prompt and tool schemas before a window's first call."""

    known: int | None
    """As an earlier window measured it."""
    typical: int
    largest: int


@dataclass
class Ledger:
    gauge: Gauge
    lines: list[LedgerLine] = field(default_factory=list)
    fixed: int = 0
    fixed_is_measured: bool = False
    earlier: int = 0
    """History from before the log begins."""
    unattributed: list[LedgerLine] = field(default_factory=list)
    calls: int = 0
    _settled: int = 0
    """How many lines the last call was sent."""
    _prompt: int = 0
    _drops_thinking: bool = False
    _inferences: Inferences = field(default_factory=Inferences)

    def add(self, entry: Entry) -> None:
        self.lines.append(LedgerLine(entry=entry, tokens=self.gauge.weight(entry), call=self.calls))
        for unlogged in entry.brings:
            self.lines.append(
                LedgerLine(entry=unlogged, tokens=0, call=self.calls, is_inferred=True)
            )

    def respond(self, call: Call) -> None:
        self.lines += response_lines(call, self.calls, self.gauge)

    def clear(self, ids: frozenset[str]) -> None:
        for index, line in enumerate(self.lines):
            if line.entry.id in ids and line.entry.kind != "call" and line.tokens > _CLEARED_SIZE:
                if index < self._settled:
                    self._prompt -= line.tokens - _CLEARED_SIZE
                line.tokens = _CLEARED_SIZE
                line.note = "cleared by the client"

    def remove(self, entries: frozenset[Entry]) -> None:
        for index, line in enumerate(self.lines):
            if line.entry in entries:
                if index < self._settled:
                    self._prompt -= line.tokens
                line.tokens = 0
                line.note = "removed by the client"

    def open(self, prompt: int, fixed_part: FixedPart) -> None:
        """The first call of a window. What the log does not show of it is the fixed part."""
        unlogged = max(0, prompt - total(self.lines))
        self.fixed_is_measured = True
        if fixed_part.known is not None:
            self.fixed = min(fixed_part.known, unlogged)
        elif unlogged <= fixed_part.largest:
            self.fixed = unlogged
        else:
            self.fixed = fixed_part.typical
            self.fixed_is_measured = False
            self.earlier = unlogged - fixed_part.typical
        self._prompt = self.fixed + self.earlier
        self.settle(prompt)

    def settle(self, prompt: int, change: Change = "") -> None:
        """Makes everything so far sum to this prompt size."""
        new = self.lines[self._settled :]
        inferred = [line for line in new if line.is_inferred]
        guessed = [line for line in new if not line.measured and not line.is_inferred]
        gap = self._inferences.confirm(prompt - self._prompt - total(new), inferred)
        slack = round(total(guessed) * self.gauge.tolerance) + _FRAMING_SLACK * len(guessed)
        if change == "vocabulary" and slack < abs(gap) < self._prompt * _LARGEST_VOCABULARY_CHANGE:
            self._recount_history(gap)
        elif gap > slack:
            self._explain_growth(gap, new, change)
        elif gap > 0:
            divide(total(guessed) + gap, guessed)
        elif gap < 0:
            self._explain_shrinkage(-gap, new, guessed, slack)
        for line in new:
            line.measured = not line.is_inferred
        self._inferences.remember(inferred)
        self._settled = len(self.lines)
        self._prompt = prompt
        self.calls += 1

    def estimate_unmeasured(self) -> None:
        """Sizes what no call has been sent yet."""
        new = self.lines[self._settled :]
        for line in new:
            if line.is_inferred:
                line.tokens = self._inferences.expected(line.entry)
            elif not line.measured and not line.note:
                line.tokens = self.gauge.estimate(line.entry)
        if self._drops_thinking and _begins_a_turn(new):
            take(total(self._thinking()), self._thinking())

    def call_all_estimates(self) -> None:
        """For a ledger divided by length alone: its total is true, but no line is yet."""
        self.fixed_is_measured = False
        for line in (*self.lines, *self.unattributed):
            line.measured = False

    def call_estimates(self, calls: int) -> None:
        """For a trimmed copy, in which ctxdu wrote the usage of this many calls."""
        for line in (*self.lines, *self.unattributed):
            if calls and line.call <= calls:
                line.measured = False

    def _recount_history(self, gap: int) -> None:
        """Another vocabulary counts the same text differently, so all of it changes in step."""
        old = [*self.lines[: self._settled], *self.unattributed]
        sizes = [self.fixed, self.earlier, total(old)]
        self.fixed, self.earlier, for_old = apportion(sum(sizes) + gap, sizes)
        divide(for_old, old)

    def _explain_growth(self, gap: int, new: list[LedgerLine], change: Change) -> None:
        claims = within(gap, [_largest_claim(line) for line in new])
        for line, claim in zip(new, claims, strict=True):
            line.tokens += claim
        rest = gap - sum(claims)
        number = self.calls + 1
        if rest and change == "fixed_part":
            self.lines.append(fixed_part_growth(rest, self.calls))
        elif rest:
            label = f"Unexplained growth before call {number} of this window"
            entry = Entry(id=f"call-{number}", kind="notice", text="", label=label)
            line = LedgerLine(entry=entry, tokens=rest, call=self.calls, measured=True)
            self.unattributed.append(line)

    def _explain_shrinkage(
        self, gap: int, new: list[LedgerLine], guessed: list[LedgerLine], slack: int
    ) -> None:
        """Tries the likeliest cause first. Each takes what it can of the gap."""
        is_beyond_error = gap > min(slack, total(guessed) // 2)
        if is_beyond_error and _begins_a_turn(new):
            gap = self._drop_last_turns_thinking(gap)
        elif is_beyond_error and total(guessed) < gap <= total(self._thinking()):
            gap = take(gap, self._thinking())
        if slack < gap <= _SMALL_SHRINKAGE:
            gap = take(gap, self.unattributed[::-1])
        elif gap > max(slack, total(guessed)):
            recent = [line for line in self.unattributed if self.calls - line.call <= _RECENT_CALLS]
            gap = take(gap, recent[::-1])
        if gap < total(guessed) or gap == 0:
            # Less was sent than was logged, as when a client truncates a long result.
            divide(total(guessed) - gap, guessed)
        else:
            gap = self._shrink_history(gap)
            take(gap, new)

    def _drop_last_turns_thinking(self, gap: int) -> int:
        thinking = self._thinking()
        if total(thinking) > _NOTICEABLE_THINKING:
            self._drops_thinking = gap > total(thinking) // 2
        return take(gap, thinking)

    def _shrink_history(self, gap: int) -> int:
        """Takes the gap from what earlier calls were sent, and returns what is left of it."""
        old = self.lines[: self._settled]
        if gap <= max(_SMALL_SHRINKAGE, total(self.unattributed)):
            gap = take(gap, self.unattributed[::-1])
        else:
            results = [line for line in old if line.entry.kind == "result"]
            gap = take(gap, results, "probably cleared by the client")
        gap = take(gap, self.unattributed)
        from_earlier = min(gap, self.earlier)
        self.earlier -= from_earlier
        gap -= from_earlier

        # Nothing says what left, so all that was there before gives in proportion.
        from_fixed = min(self.fixed, gap * self.fixed // max(1, self.fixed + total(old)))
        self.fixed -= from_fixed
        gap -= from_fixed
        from_old = min(gap, total(old))
        divide(total(old) - from_old, old)
        return gap - from_old

    def _thinking(self) -> list[LedgerLine]:
        return [line for line in self.lines if line.entry.kind == "thinking" and line.tokens]


def _begins_a_turn(lines: Sequence[LedgerLine]) -> bool:
    return any(line.entry.kind == "request" for line in lines)


def _largest_claim(line: LedgerLine) -> int:
    """How much growth can be due to what this entry is known not to log."""
    if line.entry.kind == "thinking" and not line.measured:
        # Logged thinking may be only a summary of what was sent.
        return line.tokens * 2 if line.entry.text else _LARGEST_HIDDEN_THINKING
    for_images = line.tokens // 2 if line.entry.images else 0
    return line.entry.stretch + for_images


def window_start(events: Sequence[Event], back: int = 1) -> int:
    """Where the last window begins, or the one `back` windows from the end."""
    starts = [index for index, event in enumerate(events) if isinstance(event, Compaction)]
    return starts[-back] if len(starts) >= back else 0


def response_lines(call: Call, number: int, gauge: Gauge) -> list[LedgerLine]:
    """`number` is the call's place in its window."""
    hidden_thinking = Entry(id=f"thinking-{number}", kind="thinking", text="")
    entries = call.response
    if call.reasoning and not any(entry.kind == "thinking" for entry in entries):
        entries = [hidden_thinking, *entries]
    lines = [LedgerLine(entry=entry, tokens=gauge.weight(entry), call=number) for entry in entries]
    if call.output is None or not lines:
        return lines

    thinking = [line for line in lines if line.entry.kind == "thinking"]
    visible = [line for line in lines if line.entry.kind != "thinking"]
    if not thinking and call.output > 2 * total(visible) + _HIDDEN_THINKING_MARGIN:
        thinking = [LedgerLine(entry=hidden_thinking, tokens=0, call=number)]
        lines += thinking
    # A client may log 0 where the provider gave no figure.
    is_false_zero = call.reasoning == 0 and any(line.entry.text for line in thinking)
    reported = None if is_false_zero else call.reasoning
    thought = _thinking_tokens(call.output, reported, visible) if thinking else 0
    divide(thought, thinking)
    divide(call.output - thought, visible)
    for line in lines:
        line.measured = True
    return lines


def _thinking_tokens(output: int, reported: int | None, visible: list[LedgerLine]) -> int:
    if not visible:
        return output
    if reported is None:
        return max(0, output - total(visible))
    return min(output, reported)
