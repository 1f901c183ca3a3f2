"""Divides a response's reported size between its thinking and what can be seen of it."""

from ctxdu.clients.events import Call, Entry
from ctxdu.sources.transcript.gauge import Gauge
from ctxdu.sources.transcript.ledger_lines import LedgerLine, divide, total

# Chosen, not fitted: output of over twice the visible size, plus this, is no counting error.
_HIDDEN_THINKING_MARGIN = 100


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
    thought = _thinking_tokens(call.output, call.reasoning, visible) if thinking else 0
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
