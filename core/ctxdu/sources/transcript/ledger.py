"""Sizes every entry of a window from the provider's own usage.

The growth from one call to the next is the true cost of what entered between them. Local counts
only divide it, and what they cannot explain is set apart. After every call, the lines sum to its
prompt size exactly.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field

from ctxdu.clients import client_named
from ctxdu.clients.events import Call, Clearing, Compaction, Entry, Event, Thread
from ctxdu.model.amounts import apportion, within
from ctxdu.sources.transcript.gauge import Gauge

_LARGEST_FIXED_PART, _LARGEST_IF_MIDWAY = 110_000, 70_000
_LARGEST_HIDDEN_THINKING = 32_000
_FRAMING_SLACK, _CLEARED_SIZE, _SMALL_SHRINKAGE = 24, 15, 500


@dataclass(slots=True)
class LedgerLine:
    entry: Entry
    tokens: int
    call: int
    """How many calls of this window came before it."""
    measured: bool = False
    note: str = ""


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
    _prompt: int = 0
    _drops_thinking: bool = False

    def add(self, entry: Entry) -> None:
        self.lines.append(LedgerLine(entry=entry, tokens=self.gauge.weight(entry), call=self.calls))

    def clear(self, ids: frozenset[str]) -> None:
        for index, line in enumerate(self.lines):
            if line.entry.id in ids and line.entry.kind != "call" and line.tokens > _CLEARED_SIZE:
                self._prompt -= line.tokens - _CLEARED_SIZE if index < self._settled else 0
                line.tokens, line.note = _CLEARED_SIZE, "cleared by the client"

    def settle(self, prompt: int) -> None:
        """Makes everything so far sum to this prompt size."""
        new = self.lines[self._settled :]
        flexible = [line for line in new if not line.measured]
        expected = sum(line.tokens for line in flexible)
        gap = prompt - self._prompt - sum(line.tokens for line in new)
        slack = round(expected * self.gauge.tolerance) + _FRAMING_SLACK * len(flexible)
        if gap > 0:
            self._explain_growth(gap, new, flexible, slack)
        elif gap < 0:
            self._explain_shrinkage(-gap, new, flexible, slack)
        for line in new:
            line.measured = True
        self._settled, self._prompt = len(self.lines), prompt
        self.calls += 1

    def open(self, prompt: int, fixed: int | None, largest: int, typical: int) -> None:
        """The first call of a window. `fixed` is given where an earlier window showed it."""
        rest = max(0, prompt - sum(line.tokens for line in self.lines))
        self.fixed, self.fixed_is_measured = rest if fixed is None else min(fixed, rest), True
        if fixed is None and rest > largest:
            self.fixed, self.earlier, self.fixed_is_measured = typical, rest - typical, False
        self._prompt = self.fixed + self.earlier
        self.settle(prompt)

    def respond(self, call: Call) -> None:
        """Adds a response. Its size is reported; thinking is what its visible text leaves."""
        entries = call.response
        if call.reasoning and not any(entry.kind == "thinking" for entry in entries):
            entries = [Entry(id=f"thinking-{self.calls}", kind="thinking", text=""), *entries]
        lines = [
            LedgerLine(entry=entry, tokens=self.gauge.weight(entry), call=self.calls)
            for entry in entries
        ]
        self.lines += lines
        if call.output is None or not lines:
            return
        thinking = [line for line in lines if line.entry.kind == "thinking"]
        visible = [line for line in lines if line.entry.kind != "thinking"]
        spoken = sum(line.tokens for line in visible)
        if not thinking and call.output > 2 * spoken + 100:
            thinking = [
                LedgerLine(
                    entry=Entry(id=f"thinking-{self.calls}", kind="thinking", text=""),
                    tokens=0,
                    call=self.calls,
                )
            ]
            self.lines += thinking
        thought = call.output - spoken if call.reasoning is None else call.reasoning
        thought = (
            call.output if not visible else max(0, min(call.output, thought)) if thinking else 0
        )
        _divide(thought, thinking)
        _divide(call.output - thought, visible)
        for line in (*thinking, *visible):
            line.measured = True

    def forecast(self) -> None:
        """Sizes what no call has measured yet."""
        new = self.lines[self._settled :]
        for line in new:
            if not line.measured and not line.note:
                line.tokens = self.gauge.forecast(line.entry)
        if self._drops_thinking and any(line.entry.kind == "request" for line in new):
            _take(self._thinking(), sum(line.tokens for line in self._thinking()))

    def call_all_estimates(self) -> None:
        """For a ledger divided by length alone: its total is true, but no line is yet."""
        self.fixed_is_measured = False
        for line in (*self.lines, *self.unattributed):
            line.measured = False

    def _explain_growth(
        self, gap: int, new: list[LedgerLine], flexible: list[LedgerLine], slack: int
    ) -> None:
        if gap <= slack:
            _divide(sum(line.tokens for line in flexible) + gap, flexible)
            return
        claims = within(gap, [self._claim(line) for line in new])
        for line, claim in zip(new, claims, strict=True):
            line.tokens += claim
        if rest := gap - sum(claims):
            label = f"Unexplained growth before call {self.calls + 1} of this window"
            entry = Entry(id=f"call-{self.calls + 1}", kind="notice", text="", label=label)
            self.unattributed.append(
                LedgerLine(entry=entry, tokens=rest, call=self.calls, measured=True)
            )

    def _claim(self, line: LedgerLine) -> int:
        """How much of a gap can be due to what this entry is known not to log."""
        if line.entry.kind == "thinking" and not line.measured:
            return _LARGEST_HIDDEN_THINKING if not line.entry.text else line.tokens * 2
        return line.entry.stretch + (line.tokens // 2 if line.entry.images else 0)

    def _explain_shrinkage(
        self, gap: int, new: list[LedgerLine], flexible: list[LedgerLine], slack: int
    ) -> None:
        expected = sum(line.tokens for line in flexible)
        is_new_turn = any(line.entry.kind == "request" for line in new)
        if gap > min(slack, expected // 2) and (is_new_turn or gap > expected):
            thinking = self._thinking()
            if is_new_turn and (before := sum(line.tokens for line in thinking)) > 200:
                self._drops_thinking = gap > before // 2
            gap = (
                _take(thinking, gap)
                if is_new_turn or gap <= sum(t.tokens for t in thinking)
                else gap
            )
        if slack < gap <= _SMALL_SHRINKAGE:
            gap = _take(self.unattributed[::-1], gap)
        expected = sum(line.tokens for line in flexible)
        if gap < expected or gap == 0:
            # Less was sent than was logged, as when a client truncates a long result.
            _divide(expected - gap, flexible)
            return
        old = self.lines[: self._settled]
        if gap <= max(_SMALL_SHRINKAGE, sum(line.tokens for line in self.unattributed)):
            gap = _take(self.unattributed[::-1], gap)
        else:
            results = [line for line in old if line.entry.kind == "result"]
            gap = _take(results, gap, "probably cleared by the client")
        gap = _take(self.unattributed, gap)
        gap, self.earlier = max(0, gap - self.earlier), max(0, self.earlier - gap)
        # Nothing says what left, so all that was there before gives in proportion.
        total = sum(line.tokens for line in old)
        from_fixed = min(self.fixed, gap * self.fixed // max(1, self.fixed + total))
        self.fixed, gap = self.fixed - from_fixed, gap - from_fixed
        _divide(max(0, total - gap), old)
        _take(new, gap - total)

    def _thinking(self) -> list[LedgerLine]:
        return [line for line in self.lines if line.entry.kind == "thinking" and line.tokens]


def _divide(total: int, lines: Sequence[LedgerLine]) -> None:
    parts = apportion(total, [line.tokens for line in lines]) if lines else []
    for line, part in zip(lines, parts, strict=True):
        line.tokens = part


def _take(lines: Sequence[LedgerLine], tokens: int, note: str = "") -> int:
    """Takes tokens from these lines in order, and returns what they could not give."""
    for line in lines:
        if (taken := min(tokens, line.tokens)) > 0:
            line.note = note if taken > line.tokens // 2 else line.note
            line.tokens, tokens = line.tokens - taken, tokens - taken
    return tokens


def window_start(events: Sequence[Event], back: int = 1) -> int:
    """Where the last window begins, or the one `back` windows from the end."""
    for index in range(len(events) - 1, -1, -1):
        if isinstance(events[index], Compaction) and not (back := back - 1):
            return index
    return 0


def keep_ledger(thread: Thread, events: Sequence[Event], gauge: Gauge) -> Ledger:
    """The ledger of the last window in `events`."""
    typical = client_named(thread.client).typical_fixed_part
    largest = _LARGEST_IF_MIDWAY if thread.begins_midway else _LARGEST_FIXED_PART
    opening = _replay(thread.opening, gauge, None, largest, typical)
    known = opening.fixed if opening.fixed_is_measured else None
    window = events[window_start(events) :]
    is_opening = bool(thread.opening) and _first_prompt(window) == _first_prompt(thread.opening)
    ledger = _replay(window, gauge, None if is_opening else known, largest, typical)
    if not ledger.calls:
        ledger.fixed = typical if known is None else known
    ledger.forecast()
    return ledger


def _first_prompt(events: Sequence[Event]) -> int | None:
    return next((event.prompt for event in events if isinstance(event, Call)), None)


def _replay(
    events: Sequence[Event], gauge: Gauge, fixed: int | None, largest: int, typical: int
) -> Ledger:
    ledger = Ledger(gauge)
    for event in events:
        if isinstance(event, Entry):
            ledger.add(event)
        elif isinstance(event, Clearing):
            ledger.clear(event.ids)
        elif isinstance(event, Call):
            if ledger.calls:
                ledger.settle(event.prompt)
            else:
                ledger.open(event.prompt, fixed, largest, typical)
            ledger.respond(event)
    return ledger
