"""The usage that Claude Code logs with each response."""

from collections.abc import Sequence

from ctxdu.clients.events import Call, Record, time_in
from ctxdu.io.values import number, spelled, table, tables, text

TRIMMED_FROM = "ctxduTrimmedFrom"
"""On each record of a lean copy, the logs that it came through, oldest first."""

# From the end of a prompt to its start.
_PROMPT_KEYS = ("input_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_ATTEMPTS = ("message", "fallback_message")
# Rounded from responses whose output is final. No tokenizer is used, so that the table of
# sessions stays quick and agrees with every report.
_BYTES_PER_TOKEN = 3
_SIGNATURE_BYTES_PER_TOKEN = 4
_TOOL_CALL_FRAME = 40


def prompt_size(usage: Record) -> int:
    return sum(map(number, map(usage.get, _PROMPT_KEYS)))


def call_in(record: Record) -> Call | None:
    """Its size is that of the attempt that answered. Every pass was paid for."""
    message = table(record.get("message"))
    usage = table(message.get("usage"))
    call = _call_with(usage, record)
    if passes := tables(usage.get("iterations")):
        attempts = [one for one in passes if one.get("type") in _ATTEMPTS and prompt_size(one)]
        if not attempts and call.prompt:
            attempts = [usage]
            passes = [*(one for one in passes if one.get("type") not in _ATTEMPTS), usage]
        if len(passes) > 1 or not call.prompt:
            call = _call_with((attempts or passes)[-1], record)
            call.billed = [_call_with(one, record) for one in passes]
            # Whether an attempt that was declined before any output is billed depends on why.
            call.is_estimate = any(not number(one.get("output_tokens")) for one in attempts[:-1])
    if not call.prompt:
        return None
    if not message.get("stop_reason"):
        call.billed = call.billed or [_call_with(usage, record)]
        call.output = None
        call.visible_output = {text(record.get("uuid")): _tokens_written(message)}
    return call


def is_same_response(first: Call, later: Call) -> bool:
    """Of two lines with one id. An early line knows only the first of several passes."""
    return first.prompt == later.prompt or not _prompts(first).isdisjoint(_prompts(later))


def merge_usage(first: Call, later: Call) -> None:
    """Adds to `first` what a later line of the same response tells."""
    if _completeness(later) > _completeness(first):
        first.billed = later.billed or [later]
        first.is_estimate = later.is_estimate
        first.model = later.model
        first.prompt = later.prompt
        first.cache_read = later.cache_read
        first.cache_write = later.cache_write
        first.cache_write_hour = later.cache_write_hour
    if later.output is not None:
        first.output = max(first.output or 0, later.output)
        first.reasoning = later.reasoning
    first.visible_output |= later.visible_output
    first.is_fast |= later.is_fast
    first.cache_miss_reason = first.cache_miss_reason or later.cache_miss_reason


def shrink_usage(record: Record, from_prompt: int, from_output: int, lost_thinking: bool) -> None:
    """The prompt gives from its end, so that what was cached of the fixed part still shows."""
    whole = record["message"]["usage"]
    attempts = [one for one in tables(whole.get("iterations")) if one.get("type") in _ATTEMPTS]
    for usage in (whole, *attempts):
        # A prompt of nothing would be taken for no call.
        _take(min(from_prompt, prompt_size(usage) - 1), usage, _PROMPT_KEYS)
        _take(from_output, usage, ["output_tokens"])
        split = table(usage.get("cache_creation"))
        written = number(usage.get("cache_creation_input_tokens"))
        _take(sum(map(number, split.values())) - written, split, list(split))
    details = table(whole.get("output_tokens_details"))
    if lost_thinking and "thinking_tokens" in details:
        details["thinking_tokens"] = 0


def _take(tokens: int, figures: Record, keys: Sequence[str]) -> None:
    for key in keys:
        if (taken := min(tokens, number(figures.get(key)))) > 0:
            figures[key] = number(figures[key]) - taken
            tokens -= taken


def _prompts(call: Call) -> set[int]:
    return {one.prompt for one in call.billed or [call]}


def _completeness(call: Call) -> tuple[int, int]:
    passes = call.billed or [call]
    return len(passes), sum(one.output or 0 for one in passes)


def _tokens_written(message: Record) -> int:
    tokens = 0
    for block in tables(message.get("content")):
        words = text(block.get("text")) or text(block.get("thinking"))
        if "input" in block:
            words = spelled(block["input"])
            tokens += _TOOL_CALL_FRAME
        elif not words:  # Hidden thinking, whose signature grows with it.
            tokens += len(text(block.get("signature"))) // _SIGNATURE_BYTES_PER_TOKEN
        tokens += len(words.encode(errors="replace")) // _BYTES_PER_TOKEN
    return tokens


def _call_with(usage: Record, record: Record) -> Call:
    message = table(record.get("message"))
    whole_usage = table(message.get("usage"))
    thinking = table(whole_usage.get("output_tokens_details")).get("thinking_tokens")
    split = table(usage.get("cache_creation") or whole_usage.get("cache_creation"))
    for_an_hour = split.get("ephemeral_1h_input_tokens")
    cache_miss = table(table(message.get("diagnostics")).get("cache_miss_reason"))
    cache_read = number(usage.get("cache_read_input_tokens"))
    cache_write = number(usage.get("cache_creation_input_tokens"))
    return Call(
        id=text(message.get("id")),
        cache_miss_reason=text(cache_miss.get("type")),
        prompt=number(usage.get("input_tokens")) + cache_read + cache_write,
        output=number(usage.get("output_tokens")),
        model=text(usage.get("model")) or text(message.get("model")),
        reasoning=None if thinking is None else number(thinking),
        time=time_in(record.get("timestamp")),
        cache_read=cache_read,
        cache_write=cache_write,
        cache_write_hour=None if for_an_hour is None else number(for_an_hour),
        is_inherited=TRIMMED_FROM in record,
        is_fast=whole_usage.get("speed") == "fast",
    )
